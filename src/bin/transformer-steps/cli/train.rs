//! `train`: a translator from the user's corpus, or a language model from their text.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use transformer_steps::internal::{is_blank, no_language};
use transformer_steps::limits::{MAX_BLOCKS, MAX_SUBWORDS, MAX_TOKENS, MAX_WIDTH};
use transformer_steps::prelude::{Corpus, Length, Parameters, Part, Trainer, Training, plot};
use transformer_steps::train::Trainable;

use super::corpus::{Files, report};
use super::{Threads, conflict, from_one_to, progress, say};

/// Without a stated length, a small corpus is repeated until the run has this many steps.
const FEWEST_STEPS: usize = 300;
/// The most of a text that is held out when there is no --dev.
const MOST_HELD_OUT_BYTES: usize = 100_000;

/// Train a translator on your own sentence pairs, or a language model on your own text
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    files: Files,
    /// The folder to save the model in
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Train a GPT to go on with FILE, which is plain text. Its tokens are characters, unless --subwords is given
    #[arg(long)]
    language_model: bool,
    /// The most tokens that a language model reads at once [default: 64]
    #[arg(long, value_name = "TOKENS", value_parser = from_one_to(MAX_TOKENS))]
    context: Option<usize>,
    /// Learn a byte-pair vocabulary of this many tokens, for each side [default: words, or characters]
    #[arg(long, value_name = "N", value_parser = clap::builder::RangedU64ValueParser::<usize>::from(258..=MAX_SUBWORDS as u64))]
    subwords: Option<usize>,
    /// Pairs or text to measure the loss on, read with the same options [default: 5%, at most 250 pairs or 100 KB]
    #[arg(long, value_name = "FILE")]
    dev: Option<PathBuf>,
    /// Train for this many minutes in all
    #[arg(long, value_name = "N", conflicts_with = "epochs", value_parser = above_zero)]
    minutes: Option<f64>,
    /// Go through the corpus this many times in all [default: 20, or more for a small corpus; 2,000 steps of a language model]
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
    /// Sentences in each step [default: 128], or stretches of text [default: 12]
    #[arg(long, value_name = "SENTENCES", value_parser = from_one_to(1_000_000))]
    batch: Option<usize>,
    /// The learning rate at its peak [default: 0.003; 0.002 in a language model]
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
    resume: bool,
    /// Replace the model in DIR
    #[arg(long, conflicts_with = "resume")]
    overwrite: bool,
    /// Train even if a side is all numbers or one repeated code
    #[arg(long)]
    any_text: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

fn above_zero(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| *number > 0.0 && number.is_finite()).ok_or("expected a number above 0")
}

impl Arguments {
    fn settings(&self) -> Result<Training> {
        let mut settings = match (self.resume, self.language_model) {
            (true, _) => Training::saved_in(&self.out)?,
            (_, true) => Training::language_model(),
            _ => Training::default(),
        };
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
        settings.learning_rate = self.learning_rate.map_or(settings.learning_rate, |rate| rate as f32);
        settings.seed = self.seed.unwrap_or(settings.seed);
        settings.subwords = self.subwords.or(settings.subwords);
        settings.memory = free_memory().unwrap_or(settings.memory);
        Ok(settings)
    }

    fn corpora(&self) -> Result<(Corpus, Corpus)> {
        let corpus = self.checked(self.files.read().map_err(with_plain_text_hint)?, "")?;
        let Some(path) = &self.dev else { return Ok(corpus.split((corpus.pairs.len() / 20).min(250), 0)) };
        Ok((corpus, self.checked(self.files.read_alike(path)?, "in --dev, ")?))
    }

    fn texts(&self) -> Result<(String, String)> {
        let mut text = self.files.text(None)?;
        ensure!(!is_blank(&text), "the file has no text to train on");
        let Some(path) = &self.dev else {
            let dev = text.split_off(text.ceil_char_boundary(text.len() - (text.len() / 20).min(MOST_HELD_OUT_BYTES)));
            return Ok((text, dev));
        };
        let dev = self.files.text(Some(path))?;
        ensure!(!is_blank(&dev), "{} has no text to measure the loss on", path.display());
        Ok((text, dev))
    }

    fn checked(&self, corpus: Corpus, place: &str) -> Result<Corpus> {
        tell!("{}", report(&corpus, 10));
        if let Some(fault) = no_language(&corpus).filter(|_| !self.any_text && !self.resume) {
            bail!(
                "{place}{fault}. Choose the sentences with --columns SOURCE,TARGET, or train on this with --any-text"
            );
        }
        Ok(corpus)
    }
}

/// A book that is read as pairs fails in many ways, none of which names the flag that was left out.
fn with_plain_text_hint(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(transformer_steps::Error::File { .. }) => {
            anyhow::anyhow!("{error}\n(For plain text and not pairs, add --language-model.)")
        }
        _ => error,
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
        if settings.config.encoder_blocks == 0 {
            language_model(&arguments, &settings)
        } else {
            translator(&arguments, settings)
        }
    })
}

fn translator(arguments: &Arguments, mut settings: Training) -> Result<()> {
    let (corpus, dev) = arguments.corpora()?;
    if let (Length::Epochs(epochs), None, false) = (settings.length, arguments.epochs, arguments.resume) {
        settings.length =
            Length::Epochs(epochs.max(FEWEST_STEPS.div_ceil(corpus.pairs.len().div_ceil(settings.batch))));
    }
    let trainer = match arguments.resume {
        true => Trainer::resume(&arguments.out, &corpus, &settings)?,
        false => arguments.claim(Trainer::new(&corpus, &settings)?)?,
    };
    let mut trainer = trainer.with_dev(&dev)?;
    let parameters = trainer.translator().model.parameter_count();
    let (sources, targets) = (trainer.translator().source.size(), trainer.translator().target.size());
    progress::catch_interrupts()?;
    tell!(
        "training {parameters} parameters on {} pairs, with {} held out; vocabularies of {sources} and {targets} tokens",
        corpus.pairs.len(),
        dev.pairs.len()
    );
    arguments.train(&mut trainer)?;
    let result =
        json!({"parameters": parameters, "dev_loss": trainer.progress().dev_loss, "vocabularies": [sources, targets]});
    arguments.report(&trainer, result, "")
}

fn language_model(arguments: &Arguments, settings: &Training) -> Result<()> {
    let (text, dev) = arguments.texts()?;
    let trainer = match arguments.resume {
        true => Trainer::resume_language_model(&arguments.out, &text, settings)?,
        false => Trainer::language_model(&text, settings)?,
    };
    let trainer = if dev.is_empty() { trainer } else { trainer.with_dev_text(&dev)? };
    let mut trainer = if arguments.resume { trainer } else { arguments.claim(trainer)? };
    let (parameters, tokens) = (trainer.writer().model.parameter_count(), trainer.writer().tokenizer.size());
    progress::catch_interrupts()?;
    let [characters, held_out] = [&text, &dev].map(|text| text.chars().count());
    tell!(
        "training {parameters} parameters on {characters} characters, with {held_out} held out; a vocabulary of {tokens} tokens"
    );
    arguments.train(&mut trainer)?;
    let loss = (!dev.is_empty()).then(|| trainer.writer().loss(&dev)).transpose()?;
    let result = json!({
        "parameters": parameters,
        "dev_loss": loss.map(|loss| loss.per_token),
        "dev_bits_per_byte": loss.map(|loss| loss.bits_per_byte),
        "vocabularies": [tokens],
    });
    let held_out =
        loss.map(|loss| format!(", held-out loss {:.3} ({:.3} bits a byte)", loss.per_token, loss.bits_per_byte));
    arguments.report(&trainer, result, &held_out.unwrap_or_default())
}

impl Arguments {
    fn claim<T: Trainable>(&self, trainer: Trainer<T>) -> Result<Trainer<T>> {
        Ok(if self.overwrite { trainer.overwriting(&self.out)? } else { trainer.saving_to(&self.out)? })
    }

    fn train(&self, trainer: &mut Trainer<impl Trainable>) -> Result<()> {
        if trainer.progress().done >= 1.0 {
            tell!("this run is already finished; a larger --epochs or --minutes trains it further");
        }
        if !progress::train_until(trainer, 1.0)? {
            trainer.save()?;
            bail!(
                "interrupted; the run is saved in {}, and the same command with --resume goes on",
                self.out.display()
            );
        }
        Ok(plot::loss(trainer.history())?.save(self.out.join("loss.svg"))?)
    }

    fn report(&self, trainer: &Trainer<impl Trainable>, mut result: Value, held_out: &str) -> Result<()> {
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
