//! Which of a run's weights are worth keeping.

use super::batch::Trainable;
use super::examples::Example;
use super::history::Best;
use super::{Progress, Trainer, Turn};
use crate::error::Result;

/// A rise of the held-out loss by this many nats is more than its wobble from step to step.
const CLEAR_RISE: f32 = 0.05;
/// In fewer steps than these a sound run need not yet be better than guessing.
const TRIAL_STEPS: u64 = 50;
const SAMPLE_ROWS: usize = 64;
/// A tuned model whose loss has risen by this many nats has lost what it knew.
const RUIN: f32 = 1.5;
/// While it is tuned, a large model is measured on about this many of the held-out tokens.
#[cfg(feature = "language-models")]
const DEV_TOKENS: usize = 2048;

impl<T: Trainable> Trainer<T> {
    /// Whether the held-out loss had turned upwards when the run was last saved.
    pub fn turn(&self) -> Option<Turn> {
        self.turn
    }

    /// The model with the weights that its folder has: the best, where the held-out loss has turned, or else the last.
    pub fn kept(&self) -> T {
        let mut kept = self.trained.clone();
        *kept.model_mut() = self.kept_weights().clone();
        kept
    }

    pub(super) fn kept_weights(&self) -> &T::Model {
        let best = self.best.as_ref().filter(|_| self.turn.is_some_and(|turn| turn.keeps_best));
        best.map_or(self.trained.model(), |best| &best.model)
    }

    /// In a run that tunes a model: the loss of the [kept](Self::kept) weights on all that is held out.
    pub fn dev_loss(&self) -> Result<Option<f32>> {
        (!self.all_dev.is_empty()).then(|| self.finite_loss(self.kept_weights(), &self.all_dev)).transpose()
    }

    #[cfg(feature = "language-models")]
    pub(super) fn hold_out_all(&mut self, all: Vec<Example>) -> Result<()> {
        let every = all.iter().map(Example::tokens).sum::<usize>().div_ceil(DEV_TOKENS).max(1);
        self.hold_out(crate::shuffled(all.iter().cloned(), 0).into_iter().step_by(every).collect())?;
        // A classifier's last layer is new, and has no loss worth knowing yet.
        let has_learned_before = all.iter().all(|example| example.source.is_empty());
        self.all_dev = all;
        if self.progress.step == 0 && has_learned_before {
            self.history.dev_loss_before = self.dev_loss()?;
        }
        Ok(())
    }

    /// Whether to measure a tuned model now, when each measurement is dear: after a tenth of the run, if it costs a
    /// twentieth of the training since; and after epochs 1, 2, 4 and so on, since repeating is what overfits.
    pub(super) fn is_time_to_measure(&self, before: &Progress, after_a_tenth: bool) -> bool {
        let (now, dear) = (&self.progress, 10 * self.dev.iter().map(Example::tokens).sum::<usize>() as u64);
        let (since, after_an_epoch) = (now.tokens - self.measured_at, now.epochs.floor() > before.epochs.floor());
        now.done >= 1.0 || (after_a_tenth && since >= dear) || (after_an_epoch && since >= dear.min(self.measured_at))
    }

    /// Whether the loss on a sample of the training data is below that of an even guess among all tokens. A tuned
    /// model passes unless its loss has risen far above its first.
    pub fn beats_guessing(&self) -> Result<bool> {
        Ok(self.loss_now()? < self.guessing())
    }

    pub(super) fn guessing(&self) -> f32 {
        if self.settings.tuning.is_some() {
            return self.first_loss().max(self.history.dev_loss_before.unwrap_or(0.0)) + RUIN;
        }
        self.trained.tokenizers().last().map_or(0.0, |target| (target.size() as f32).ln())
    }

    fn sample(&self) -> Vec<Example> {
        let rows = (0..self.examples.len()).step_by(self.examples.len().div_ceil(SAMPLE_ROWS));
        rows.map(|row| self.examples.get(row, 0).into_owned()).collect()
    }

    /// Weights that have blown up settle as the rate falls to 0, so the last batches' loss counts too.
    pub(super) fn loss_now(&self) -> Result<f32> {
        if self.settings.tuning.is_some() {
            return Ok(self.progress.loss);
        }
        let lately = if self.progress.step < TRIAL_STEPS { 0.0 } else { self.progress.loss };
        Ok(self.finite_loss(self.trained.model(), &self.sample())?.max(lately))
    }

    /// Whether the old model may be the better one: this run is short, knows little more than how common each token
    /// is, or has made the model that it trained further worse.
    pub(super) fn is_in_doubt(&self, loss: f32, to_beat: f32) -> bool {
        if self.settings.tuning.is_some() {
            return self.progress.step < TRIAL_STEPS / 5
                || loss > (0.9 * self.first_loss()).min(to_beat + 5.0 * CLEAR_RISE);
        }
        let mut tokens: Vec<usize> = self.sample().iter().flat_map(|example| example.target[1..].to_vec()).collect();
        tokens.sort_unstable();
        let shares = tokens.chunk_by(usize::eq).map(|same| same.len() as f32 / tokens.len() as f32);
        let entropy: f32 = shares.map(|p| -p * p.ln()).sum();
        self.progress.step < TRIAL_STEPS || loss > 0.9 * entropy || loss > to_beat + 5.0 * CLEAR_RISE
    }

    pub(super) fn first_loss(&self) -> f32 {
        self.history.records.first().map_or(f32::INFINITY, |first| first.loss)
    }

    /// A few steps that did no harm, as when someone tries a command out.
    pub(super) fn is_only_a_trial(&self, loss: f32) -> bool {
        self.progress.step < TRIAL_STEPS && loss.max(self.progress.loss) < 1.1 * self.first_loss()
    }

    /// The best weights of a resumed run are measured again, since these may be other examples.
    pub(super) fn hold_out(&mut self, dev: Vec<Example>) -> Result<()> {
        self.dev = dev;
        if let Some(best) = self.best.take().filter(|_| !self.dev.is_empty()) {
            self.best = Some(Best { loss: self.finite_loss(&best.model, &self.dev)?, ..best });
        }
        Ok(())
    }

    /// The held-out loss. Only a run that is saved has a use for the best weights.
    pub(super) fn measure(&mut self) -> Result<f32> {
        let loss = self.finite_loss(self.trained.model(), &self.dev)?;
        self.measured_at = self.progress.tokens;
        if self.home.is_some() && self.best.as_ref().is_none_or(|best| loss < best.loss) {
            self.best = Some(Best { model: self.trained.model().clone(), at: self.progress, loss });
        }
        Ok(loss)
    }

    pub(super) fn find_turn(&self) -> Result<Option<Turn>> {
        let Some(best) = self.best.as_ref().filter(|_| !self.dev.is_empty()) else { return Ok(None) };
        let last = match (&self.settings.tuning, self.progress.dev_loss) {
            (Some(_), None) => return Ok(None),
            (Some(_), Some(loss)) => loss,
            _ => self.finite_loss(self.trained.model(), &self.dev)?,
        };
        if last < best.loss + CLEAR_RISE {
            return Ok(None);
        }
        let keeps_best = !self.settings.keep_last && self.trained.is_outdone_by(&best.model, &self.dev)?;
        Ok(Some(Turn { epochs: best.at.epochs, lowest: best.loss, last, keeps_best }))
    }
}
