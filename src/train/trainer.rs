//! The loop: take a batch, find the gradient, move the weights.

use std::borrow::Cow;
use std::time::Instant;

use super::batch::{self, Trainable, tokens_at_once};
use super::examples::{Example, Examples};
use super::history::Best;
use super::home::Home;
use super::settings::HAS_CLOCK;
use super::{AdamW, History, Length, Progress, Training, Turn, clip};
use crate::config::{Activation, Config};
use crate::engine::random::mix;
use crate::engine::{memory, shuffled, threads};
use crate::error::{Error, Result};
use crate::parameters::Parameters;
use crate::translate::Translator;

const SECONDS_BETWEEN_SAVES: f64 = 60.0;

/// A training run, of a translator unless it says otherwise.
///
/// ```
/// # use transformer_steps::prelude::*;
/// let corpus = Corpus::new([("un chat", "a cat"), ("un chien", "a dog")]);
/// let mut settings = Training::phrasebook();
/// settings.length = Length::Steps(60);
/// let mut trainer = Trainer::new(&corpus, &settings)?;
/// trainer.run(|progress| println!("{progress}"))?;
/// assert_eq!(trainer.translator().translate("un chien")?.text, "a dog");
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Trainer<T: Trainable = Translator> {
    pub(super) trained: T,
    pub(super) settings: Training,
    pub(super) optimiser: AdamW<T::Model>,
    pub(super) progress: Progress,
    pub(super) history: History,
    pub(super) corpus_fingerprint: u64,
    pub(super) home: Option<Home>,
    pub(super) best: Option<Best<T::Model>>,
    pub(super) turn: Option<Turn>,
    pub(super) saved_at: f64,
    pub(super) examples: Examples,
    pub(super) dev: Vec<Example>,
    /// In a run that tunes a model: what `dev` is a sample of, and the tokens that had been read when it was last measured.
    pub(super) all_dev: Vec<Example>,
    pub(super) measured_at: u64,
    pub(super) notes: Vec<String>,
    /// An epoch, and the order of the examples in it.
    pub(super) order: Option<(u64, Vec<usize>)>,
    /// One for each thread.
    pub(super) gradients: Vec<T::Model>,
}

impl<T: Trainable> Trainer<T> {
    pub(super) fn from_model(trained: T, examples: Examples, corpus_fingerprint: u64, settings: &Training) -> Self {
        Self {
            examples,
            optimiser: AdamW::new(trained.model(), settings.weight_decay),
            trained,
            settings: settings.clone(),
            progress: Progress::default(),
            history: History::default(),
            corpus_fingerprint,
            home: None,
            best: None,
            turn: None,
            saved_at: 0.0,
            dev: Vec::new(),
            all_dev: Vec::new(),
            measured_at: 0,
            notes: Vec::new(),
            order: None,
            gradients: Vec::new(),
        }
    }

    /// Where the run stands.
    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// Says how many examples were too long, and what became of them.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The model's parameters, and how many of them are trained.
    pub fn parameters(&self) -> [usize; 2] {
        counts(self.trained.model())
    }

    /// The run so far.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Trains to the end, and calls `report` after every tenth of the run.
    pub fn run(&mut self, report: impl FnMut(&Progress)) -> Result<History> {
        self.run_until(1.0, report)
    }

    /// Trains until this share of the run is done. A later call goes on from there.
    pub fn run_until(&mut self, done: f64, mut report: impl FnMut(&Progress)) -> Result<History> {
        while self.progress.done < done {
            let before = self.progress.done;
            let Some(progress) = self.step()? else { break };
            if passed_a_mark(before, progress.done, 10.0) {
                report(&progress);
            }
        }
        Ok(self.history.clone())
    }

    /// Learns from one batch. Returns None once the run is over.
    pub fn step(&mut self) -> Result<Option<Progress>> {
        if self.progress.done >= 1.0 {
            return Ok(None);
        }
        let step = self.progress.step + 1;
        match self.learn() {
            Err(Error::NotFinite { .. }) => Err(Error::Diverged { step }),
            other => other.map(|()| Some(self.progress)),
        }
    }

    fn learn(&mut self) -> Result<()> {
        let (started, before) = (HAS_CLOCK.then(Instant::now), self.progress);
        let seconds = || before.seconds + started.map_or(0.0, |started| started.elapsed().as_secs_f64());
        let (rows, epoch_seed) = self.next_rows();
        let batch: Vec<Cow<Example>> = rows.iter().map(|&row| self.examples.get(row, epoch_seed)).collect();
        let examples: Vec<&Example> = batch.iter().map(Cow::as_ref).collect();
        let (model, settings) = (self.trained.model(), &self.settings);
        self.gradients.resize_with(useful_threads(settings), || model.zeroed());

        let is_tuned = settings.tuning.is_some();
        let seed = (!is_tuned).then(|| mix(mix(settings.seed, 1), before.step));
        let loss =
            batch::loss_and_gradient::<T>(model, &examples, settings.label_smoothing, seed, &mut self.gradients)?;
        let length = clip(&mut self.gradients[0], settings.clip);
        if !(loss.is_finite() && length.is_finite()) {
            return Err(Error::Diverged { step: before.step + 1 });
        }
        let predictions = batch::predictions(&examples) as u64;
        // A classifier reads the source, and a GPT the target.
        let read: usize = examples.iter().filter(|_| is_tuned).map(|e| e.source.len().max(e.inputs().len())).sum();
        // Saved before they move, these weights are known to give a finite loss.
        if self.home.is_some() && before.seconds - self.saved_at >= SECONDS_BETWEEN_SAVES {
            self.save()?;
        }
        let now = &mut self.progress;
        now.step += 1;
        now.target_tokens += predictions;
        now.tokens += read as u64;
        now.loss += (loss - now.loss) / now.step.min(10) as f32;
        now.seconds = seconds();
        self.measure_done();
        // The rate at the middle of the step, so that neither the first nor the last step is wasted.
        let rate = self.settings.rate_at(f64::midpoint(before.done, self.progress.done) as f32);
        self.optimiser.step(self.trained.model_mut(), &self.gradients[0], rate)?;

        let done = self.progress.done;
        let passed = |marks| !self.dev.is_empty() && passed_a_mark(before.done, done, marks);
        // A short text is learned by heart within a tenth of the run, and costs little to measure more often.
        let dev_tokens = || self.dev.iter().map(Example::predictions).sum::<usize>() as f64;
        let is_cheap = || 10.0 * dev_tokens() < self.progress.target_tokens as f64 / (100.0 * done);
        let reports = if is_tuned {
            !self.dev.is_empty() && self.is_time_to_measure(&before, passed(10.0))
        } else {
            passed(10.0)
        };
        let looks = self.home.is_some() && passed(100.0) && is_cheap();
        self.progress.dev_loss = (reports || looks).then(|| self.measure()).transpose()?.filter(|_| reports);
        self.progress.seconds = seconds();
        if before.step == 0 || passed_a_mark(before.done, self.progress.done, 100.0) {
            self.history.records.push(self.progress);
        }
        if self.home.is_some() && done >= 1.0 {
            self.save()?;
        }
        Ok(())
    }

    pub(super) fn finite_loss(&self, model: &T::Model, examples: &[Example]) -> Result<f32> {
        match batch::loss::<T>(model, &examples.iter().collect::<Vec<_>>(), self.settings.label_smoothing) {
            Ok(loss) if loss.is_finite() => Ok(loss),
            Ok(_) | Err(Error::NotFinite { .. }) => Err(Error::Diverged { step: self.progress.step }),
            Err(other) => Err(other),
        }
    }

    fn steps_per_epoch(&self) -> u64 {
        self.examples.len().div_ceil(self.settings.batch) as u64
    }

    /// The next batch, and its epoch's seed. They follow from the seed and the step alone, which is what makes resuming exact.
    fn next_rows(&mut self) -> (Vec<usize>, u64) {
        let (steps, count) = (self.steps_per_epoch(), self.examples.len() as u64);
        let (epoch, index) = (self.progress.step / steps, self.progress.step % steps);
        self.order.take_if(|(shuffled_for, _)| *shuffled_for != epoch);
        let seed = mix(mix(self.settings.seed, 2), epoch);
        let (_, order) = self.order.get_or_insert_with(|| (epoch, shuffled(0..count as usize, seed)));
        (order[(index * count / steps) as usize..((index + 1) * count / steps) as usize].to_vec(), seed)
    }

    pub(super) fn measure_done(&mut self) {
        let steps_per_epoch = self.steps_per_epoch() as f64;
        let progress = &mut self.progress;
        progress.epochs = progress.step as f64 / steps_per_epoch;
        progress.done = f64::min(
            1.0,
            match self.settings.length {
                Length::Epochs(epochs) => progress.epochs / epochs as f64,
                Length::Steps(steps) => progress.step as f64 / steps as f64,
                Length::Minutes(minutes) => progress.seconds / (60.0 * minutes),
                Length::Within { epochs, steps, minutes } => {
                    let by_steps = progress.step as f64 / (epochs as f64 * steps_per_epoch).max(steps as f64);
                    by_steps.max(progress.seconds / (60.0 * minutes))
                }
            },
        );
    }
}

/// Whether going from `before` to `after` passed one of `marks` even marks.
fn passed_a_mark(before: f64, after: f64, marks: f64) -> bool {
    (after * marks).floor() > (before * marks).floor()
}

/// Each thread needs a gradient of its own, which a share of a few sentences does not repay. With one share, the threads
/// divide each product instead, as they do for a pretrained model unless it has LoRA and few threads, each with a few
/// examples: every share has a working of its own, which can take a gigabyte.
fn useful_threads(settings: &Training) -> usize {
    match &settings.tuning {
        Some(tuning) if tuning.lora > 0 && threads::available() <= (settings.batch / 2).min(4) => threads::available(),
        Some(_) => 1,
        None => threads::available().min(settings.batch.div_ceil(8)),
    }
}

/// All of a model's weights, and those that are not frozen.
pub(super) fn counts(model: &(impl Parameters + Clone)) -> [usize; 2] {
    [model.parameter_count(), model.zeroed().parameter_count()]
}

/// For a model with these [`counts`] and so many target tokens, and examples of up to `longest` tokens.
pub(super) fn check_memory(
    settings: &Training,
    config: &Config,
    [all, trained]: [usize; 2],
    targets: usize,
    longest: usize,
) -> Result<()> {
    let (weights, threads) = (trained as u64, useful_threads(settings) as u64);
    let hidden = config.hidden * if config.activation == Activation::Gate { 3 } else { 2 };
    let per_block = 16 * config.width + hidden + config.heads * longest;
    let per_token = (config.encoder_blocks + config.decoder_blocks) * per_block + targets;
    let tokens = tokens_at_once(all).min(2 * settings.batch * longest / threads as usize).max(longest);
    // The model, its best weights and Adam's two copies, twice more while saving; a gradient and a working for each thread.
    let needed = 4 * (12 * weights + threads * (weights + (tokens * per_token) as u64));
    let work = || format!("training {weights} parameters on {threads} threads");
    let mend = match settings.tuning {
        Some(_) => "lower --context or --threads, and use LoRA",
        None => "lower the width, the hidden width, the blocks or the threads",
    };
    memory::check(work, needed, settings.memory, mend)
}
