//! `train`: a translator from the user's corpus, or a language model from their text. `tune.rs` has `--from`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use transformer_steps::generate::Writer;
use transformer_steps::limits::{MAX_BLOCKS, MAX_RANK, MAX_SUBWORDS, MAX_TOKENS, MAX_WIDTH};
use transformer_steps::prelude::{Length, Parameters, Part, Trainer, Training, plot};
use transformer_steps::train::{Task, Trainable, Turn};

use super::training_data::{Data, Texts};
use super::{Threads, conflict, from_one_to, progress, say, tune};

/// Without a stated length, a small corpus is repeated until the run has this many steps.
const FEWEST_STEPS: usize = 300;

/// Train a translator or a language model on your own data, or teach a pretrained model your labels, text or answers
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("task").args(["language_model", "classifier", "chat"]))]
pub struct Arguments {
    #[command(flatten)]
    pub data: Data,
    /// The folder to save the model in
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Train a GPT to go on with FILE, which is plain text. Its tokens are characters, unless --subwords is given
    #[arg(long)]
    language_model: bool,
    /// With --from: learn labels. Each row of FILE has a text and its label
    #[arg(long)]
    classifier: bool,
    /// With --from: learn to answer. FILE has questions with their answers, or conversations
    #[arg(long)]
    chat: bool,
    /// Start from this GPT-2, Llama, BERT or GPT of your own, and not from random weights
    #[arg(long, value_name = "DIR|HUB_ID")]
    from: Option<PathBuf>,
    /// With --from: the rank of LoRA; 0 trains every weight [default: 8; 0 for a GPT of your own]
    #[arg(long, value_name = "RANK", value_parser = clap::builder::RangedU64ValueParser::<usize>::from(0..=MAX_RANK as u64))]
    lora: Option<usize>,
    /// With --chat and under 100 conversations: do not add the model's own answers to everyday questions
    #[arg(long)]
    pub no_reminders: bool,
    /// The most tokens that a language model reads at once [default: 64; with --from 512, or 256 of plain text]
    #[arg(long, value_name = "TOKENS", value_parser = from_one_to(MAX_TOKENS))]
    context: Option<usize>,
    /// Learn a byte-pair vocabulary of this many tokens, for each side [default: words, or characters]
    #[arg(long, value_name = "N", value_parser = clap::builder::RangedU64ValueParser::<usize>::from(258..=MAX_SUBWORDS as u64))]
    subwords: Option<usize>,
    /// Train for this many minutes in all
    #[arg(long, value_name = "N", conflicts_with = "epochs", value_parser = above_zero)]
    minutes: Option<f64>,
    /// Go through the corpus this many times in all [default: 20, or more for a small corpus; 2,000 steps of a language model; with --from 2 or 3, within 8 minutes]
    #[arg(long, value_name = "N", value_parser = from_one_to(1_000_000))]
    epochs: Option<usize>,
    /// Rows of each token's vector [default: 128]
    #[arg(long, value_name = "N", value_parser = from_one_to(MAX_WIDTH))]
    width: Option<usize>,
    /// Attention heads; they must divide the width [default: 4]
    #[arg(long, value_name = "N", value_parser = from_one_to(MAX_WIDTH))]
    heads: Option<usize>,
    /// Blocks in the encoder, and in the decoder [default: 2; 4 in a language model]
    #[arg(long, value_name = "N", value_parser = from_one_to(MAX_BLOCKS))]
    blocks: Option<usize>,
    /// Rows inside each dense layer [default: 4 times the width]
    #[arg(long, value_name = "N", value_parser = from_one_to(MAX_WIDTH))]
    hidden: Option<usize>,
    /// Sentences in each step [default: 128], or stretches of text [default: 12]; with --from, 8 texts, 16 conversations or 4 stretches
    #[arg(long, value_name = "SENTENCES", value_parser = from_one_to(1_000_000))]
    batch: Option<usize>,
    /// The learning rate at its peak [default: 0.006, or 0.002 in a language model, and less in a larger model; with --from, see docs/tuning.md]
    #[arg(long, value_name = "X", value_parser = above_zero)]
    learning_rate: Option<f64>,
    /// The share of numbers that dropout zeroes [default: 0.1; 0 in a language model]
    #[arg(long, value_name = "X")]
    dropout: Option<f32>,
    /// Leave out scale, positions, mask, w-o, residuals, norm, two-layer-dense, biases or dropout
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    without: Vec<Part>,
    /// Decides the first weights, the order of the sentences and the dropout [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    threads: Threads,
    /// Go on with the run in DIR. Settings that you leave out stay as they were
    #[arg(long)]
    pub resume: bool,
    /// Replace the model in DIR, once the run has ended well
    #[arg(long)]
    overwrite: bool,
    /// Keep the last weights even if the held-out loss has turned upwards, as when a text is to be learned by heart
    #[arg(long)]
    keep_last: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
}

fn above_zero(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| *number > 0.0 && number.is_finite()).ok_or("expected a number above 0")
}

impl Arguments {
    /// Those that the kind of run has, or had.
    fn usual_settings(&self) -> Result<Training> {
        let flags =
            [(self.classifier, Task::Classifier), (self.language_model, Task::LanguageModel), (self.chat, Task::Chat)];
        let task = flags.into_iter().find_map(|(is_given, task)| is_given.then_some(task));
        let needs_a_start = self.classifier || self.chat || self.lora.is_some();
        let mut settings = match (&self.from, task) {
            _ if self.resume => Training::saved_in(&self.out)?,
            (Some(from), Some(task)) => Training::tuning(from, task, self.lora),
            (Some(_), None) => conflict("say what --from is to learn: --classifier, --language-model or --chat"),
            _ if needs_a_start => conflict(
                "--classifier, --chat and --lora need a model to start from, as in --from bert-base-chinese or --from SmolLM2-135M-Instruct",
            ),
            (None, Some(_)) => Training::language_model(),
            (None, None) => Training::default(),
        };
        let Some(tuning) = &mut settings.tuning else {
            let problem = "did not start from a pretrained model; --overwrite starts a new one";
            ensure!(!needs_a_start && self.from.is_none(), "the run in {} {problem}", self.out.display());
            return Ok(settings);
        };
        let sizes = [self.width, self.heads, self.blocks, self.hidden, self.subwords];
        if sizes.iter().any(Option::is_some) || self.dropout.is_some() || !self.without.is_empty() {
            conflict(
                "a model that there is keeps its design and its tokens, and is tuned without dropout; leave out --width, --heads, --blocks, --hidden, --subwords, --dropout and --without",
            );
        }
        // Resuming refuses any of these that has changed.
        (tuning.task, tuning.lora) = (task.unwrap_or(tuning.task), self.lora.unwrap_or(tuning.lora));
        self.from.iter().for_each(|from| tuning.from = from.canonicalize().unwrap_or(from.clone()));
        Ok(settings)
    }

    fn settings(&self) -> Result<Training> {
        let mut settings = self.usual_settings()?;
        let config = &mut settings.config;
        if config.encoder_blocks > 0 {
            ensure!(
                !self.language_model,
                "the run in {} is a translator's; leave out --language-model",
                self.out.display()
            );
            self.context.inspect(|_| conflict("--context is for --language-model"));
        }
        config.context = self.context.unwrap_or(config.context);
        if let Some(width) = self.width.filter(|&width| width != config.width) {
            (config.width, config.hidden) = (width, (4 * width).min(MAX_WIDTH));
        }
        config.heads = self.heads.unwrap_or(config.heads);
        config.hidden = self.hidden.unwrap_or(config.hidden);
        config.dropout = self.dropout.unwrap_or(config.dropout);
        if let Some(blocks) = self.blocks {
            (config.encoder_blocks, config.decoder_blocks) = (config.encoder_blocks.min(1) * blocks, blocks);
        }
        *config = self.without.iter().fold(config.clone(), |config, &part| config.without(part));
        config.validate()?;
        settings.length =
            self.minutes.map(Length::Minutes).or(self.epochs.map(Length::Epochs)).unwrap_or(settings.length);
        settings.batch = self.batch.unwrap_or(settings.batch);
        let is_new = !self.resume && settings.tuning.is_none();
        let usual = if is_new { settings.usual_rate() } else { settings.learning_rate };
        settings.learning_rate = self.learning_rate.map_or(usual, |rate| rate as f32);
        settings.seed = self.seed.unwrap_or(settings.seed);
        settings.subwords = self.subwords.or(settings.subwords);
        settings.keep_last |= self.keep_last;
        settings.memory = free_memory().unwrap_or(settings.memory);
        Ok(settings)
    }
}

fn free_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    Some(system.available_memory()).filter(|&bytes| bytes > 0)
}

pub fn run(arguments: Arguments) -> Result<()> {
    arguments.threads.run(|| {
        let settings = arguments.settings()?;
        if let Some(tuning) = &settings.tuning {
            tune::run(&arguments, &settings, tuning)
        } else if settings.config.encoder_blocks == 0 {
            language_model(&arguments, &settings)
        } else {
            translator(&arguments, &settings)
        }
    })
}

fn translator(arguments: &Arguments, settings: &Training) -> Result<()> {
    let (trainer, [pairs, held_out]) = arguments.data.pairs(settings, arguments.resume, |corpus, mut settings| {
        if arguments.resume {
            return Ok(Trainer::resume(&arguments.out, corpus, &settings)?);
        }
        if let (Length::Epochs(epochs), None) = (settings.length, arguments.epochs) {
            let steps_per_epoch = corpus.pairs.len().div_ceil(settings.batch);
            settings.length = Length::Epochs(epochs.max(FEWEST_STEPS.div_ceil(steps_per_epoch)));
        }
        Ok(Trainer::new(corpus, &settings)?)
    })?;
    let mut trainer = arguments.claim(trainer)?;
    let parameters = trainer.translator().model.parameter_count();
    let (sources, targets) = (trainer.translator().source.size(), trainer.translator().target.size());
    tell!(
        "training {parameters} parameters on {pairs} pairs, with {held_out} held out; vocabularies of {sources} and {targets} tokens"
    );
    arguments.train(&mut trainer)?;
    let loss = trainer.turn().filter(|turn| turn.keeps_best).map(|turn| turn.lowest).or(trainer.progress().dev_loss);
    arguments.report(
        &trainer,
        json!({"parameters": parameters, "dev_loss": loss, "vocabularies": [sources, targets]}),
        "",
    )
}

fn language_model(arguments: &Arguments, settings: &Training) -> Result<()> {
    let (trainer, Texts { text, dev, is_held_out }) = arguments.text(settings)?;
    let mut trainer = arguments.claim(trainer)?;
    let (parameters, tokens) = (trainer.writer().model.parameter_count(), trainer.writer().tokenizer.size());
    let (characters, held_out) = (text.chars().count(), if is_held_out { dev.chars().count() } else { 0 });
    tell!(
        "training {parameters} parameters on {characters} characters, with {held_out} held out; a vocabulary of {tokens} tokens"
    );
    arguments.train(&mut trainer)?;
    let loss = (!dev.is_empty()).then(|| Writer::load(&arguments.out)?.loss(&dev)).transpose()?;
    let result = json!({
        "parameters": parameters,
        "dev_loss": loss.map(|loss| loss.per_token),
        "dev_bits_per_byte": loss.map(|loss| loss.bits_per_byte),
        "vocabularies": [tokens],
    });
    let name = if is_held_out { "held-out loss" } else { "loss on --dev" };
    let measured = loss.map(|loss| format!(", {name} {:.3} ({:.3} bits a byte)", loss.per_token, loss.bits_per_byte));
    arguments.report(&trainer, result, &measured.unwrap_or_default())
}

impl Arguments {
    pub fn text(&self, settings: &Training) -> Result<(Trainer<Writer>, Texts)> {
        self.data.text(settings, |text, settings| {
            Ok(match self.resume {
                true => Trainer::resume_language_model(&self.out, text, &settings)?,
                false => Trainer::language_model(text, &settings)?,
            })
        })
    }

    pub fn claim<T: Trainable>(&self, trainer: Trainer<T>) -> Result<Trainer<T>> {
        let mut trainer = match (self.resume, self.overwrite) {
            (true, _) => trainer,
            (_, true) => trainer.overwriting(&self.out)?,
            _ => trainer.saving_to(&self.out)?,
        };
        progress::begin(&mut trainer, &self.out).map(|()| trainer)
    }

    pub fn train(&self, trainer: &mut Trainer<impl Trainable>) -> Result<()> {
        let saved_in = trainer.folder().unwrap_or(&self.out).to_owned();
        if trainer.progress().done >= 1.0 {
            tell!("this run is already finished; a larger --epochs or --minutes trains it further");
            if self.keep_last || saved_in != self.out {
                trainer.save()?;
            }
        }
        if !progress::train_until(trainer, 1.0)? {
            trainer.save()?;
            bail!(
                "interrupted; the run is saved in {}, and the same command with --resume goes on",
                saved_in.display()
            );
        }
        if let Some(Turn { epochs, lowest, last, keeps_best, .. }) = trainer.turn() {
            let kept = match (keeps_best, Training::saved_in(&self.out)?.keep_last) {
                (true, _) => "that epoch's weights, the best, are kept",
                (_, true) => "the last weights are kept, as asked",
                _ if trainer.progress().tokens > 0 => {
                    "that epoch's weights are not clearly more often right, so the last are kept"
                }
                _ => "that epoch's weights do not translate clearly better, so the last are kept",
            };
            tell!("the held-out loss rose from {lowest:.3} at epoch {epochs:.1} to {last:.3}; {kept}");
        }
        progress::end(trainer)?;
        Ok(plot::loss(trainer.history())?.save(self.out.join("loss.svg"))?)
    }

    pub fn report(&self, trainer: &Trainer<impl Trainable>, mut result: Value, held_out: &str) -> Result<()> {
        let (end, out) = (trainer.progress(), self.out.display());
        if !self.json {
            let run = format!("{:.1} epochs in {:.0} s, loss {:.3}{held_out}", end.epochs, end.seconds, end.loss);
            return say(format!("{run}; the model and loss.svg are in {out}"));
        }
        result["epochs"] = end.epochs.into();
        result["target_tokens_per_second"] = end.target_tokens_per_second().into();
        result["loss"] = end.loss.into();
        result["seconds"] = end.seconds.into();
        say(result)
    }
}
