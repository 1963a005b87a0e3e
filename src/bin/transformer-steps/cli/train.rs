//! `train`: a translator from the user's corpus.

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::json;
use transformer_steps::internal::no_language;
use transformer_steps::limits::{MAX_BLOCKS, MAX_WIDTH};
use transformer_steps::prelude::{Corpus, Length, Parameters, Part, Trainer, Training, plot};

use super::corpus::{Files, report};
use super::{Threads, from_one_to, progress, say};

/// Without a stated length, a small corpus is repeated until the run has this many steps.
const FEWEST_STEPS: usize = 300;

/// Train a translator on your own sentence pairs
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    files: Files,
    /// The folder to save the model in
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Pairs to measure the loss on, read with the same options [default: 5% of the corpus, at most 250 pairs]
    #[arg(long, value_name = "FILE")]
    dev: Option<PathBuf>,
    /// Train for this many minutes in all
    #[arg(long, value_name = "N", conflicts_with = "epochs", value_parser = above_zero)]
    minutes: Option<f64>,
    /// Go through the corpus this many times in all [default: 20, or more for a small corpus]
    #[arg(long, value_name = "N", value_parser = from_one_to(1_000_000))]
    epochs: Option<usize>,
    /// Rows of each token's vector [default: 128]
    #[arg(long, value_name = "N", value_parser = from_one_to(MAX_WIDTH))]
    width: Option<usize>,
    /// Attention heads; they must divide the width [default: 4]
    #[arg(long, value_name = "N", value_parser = from_one_to(MAX_WIDTH))]
    heads: Option<usize>,
    /// Blocks in the encoder, and in the decoder [default: 2]
    #[arg(long, value_name = "N", value_parser = from_one_to(MAX_BLOCKS))]
    blocks: Option<usize>,
    /// Rows inside each dense layer [default: 4 times the width]
    #[arg(long, value_name = "N", value_parser = from_one_to(MAX_WIDTH))]
    hidden: Option<usize>,
    /// Sentences in each step [default: 128]
    #[arg(long, value_name = "SENTENCES", value_parser = from_one_to(1_000_000))]
    batch: Option<usize>,
    /// The learning rate at its peak [default: 0.003]
    #[arg(long, value_name = "X", value_parser = above_zero)]
    learning_rate: Option<f64>,
    /// The share of numbers that dropout zeroes [default: 0.1]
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
        let mut settings = if self.resume { Training::saved_in(&self.out)? } else { Training::default() };
        let config = &mut settings.config;
        if let Some(width) = self.width.filter(|&width| width != config.width) {
            (config.width, config.hidden) = (width, (4 * width).min(MAX_WIDTH));
        }
        config.heads = self.heads.unwrap_or(config.heads);
        config.hidden = self.hidden.unwrap_or(config.hidden);
        config.dropout = self.dropout.unwrap_or(config.dropout);
        if let Some(blocks) = self.blocks {
            (config.encoder_blocks, config.decoder_blocks) = (blocks, blocks);
        }
        *config = self.without.iter().fold(config.clone(), |config, &part| config.without(part));
        config.validate()?;
        settings.length =
            self.minutes.map(Length::Minutes).or(self.epochs.map(Length::Epochs)).unwrap_or(settings.length);
        settings.batch = self.batch.unwrap_or(settings.batch);
        settings.learning_rate = self.learning_rate.map_or(settings.learning_rate, |rate| rate as f32);
        settings.seed = self.seed.unwrap_or(settings.seed);
        settings.memory = free_memory().unwrap_or(settings.memory);
        Ok(settings)
    }

    fn corpora(&self) -> Result<(Corpus, Corpus)> {
        let corpus = self.checked(self.files.read()?, "")?;
        let Some(path) = &self.dev else { return Ok(corpus.split((corpus.pairs.len() / 20).min(250), 0)) };
        Ok((corpus, self.checked(self.files.read_alike(path)?, "in --dev, ")?))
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

fn free_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    Some(system.available_memory()).filter(|&bytes| bytes > 0)
}

pub fn run(arguments: Arguments) -> Result<()> {
    arguments.threads.run(|| train(&arguments))
}

fn train(arguments: &Arguments) -> Result<()> {
    let out = &arguments.out;
    let mut settings = arguments.settings()?;
    let (corpus, dev) = arguments.corpora()?;
    if let (Length::Epochs(epochs), None, false) = (settings.length, arguments.epochs, arguments.resume) {
        settings.length =
            Length::Epochs(epochs.max(FEWEST_STEPS.div_ceil(corpus.pairs.len().div_ceil(settings.batch))));
    }
    let trainer = match (arguments.resume, arguments.overwrite) {
        (true, _) => Trainer::resume(out, &corpus, &settings)?,
        (_, true) => Trainer::new(&corpus, &settings)?.overwriting(out)?,
        _ => Trainer::new(&corpus, &settings)?.saving_to(out)?,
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
    if trainer.progress().done >= 1.0 {
        tell!("this run is already finished; a larger --epochs or --minutes trains it further");
    }
    if !progress::train_until(&mut trainer, 1.0)? {
        trainer.save()?;
        bail!("interrupted; the run is saved in {}, and the same command with --resume goes on", out.display());
    }
    plot::loss(trainer.history())?.save(out.join("loss.svg"))?;

    let end = trainer.progress();
    if arguments.json {
        return say(json!({
            "parameters": parameters,
            "epochs": end.epochs,
            "target_tokens_per_second": end.target_tokens_per_second(),
            "loss": end.loss,
            "dev_loss": end.dev_loss,
            "seconds": end.seconds,
            "vocabularies": [sources, targets],
        }));
    }
    say(format!(
        "{:.1} epochs in {:.0} s, loss {:.3}; the model and loss.svg are in {}",
        end.epochs,
        end.seconds,
        end.loss,
        out.display()
    ))
}
