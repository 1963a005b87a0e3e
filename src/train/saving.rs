//! Saving a run, without ever putting a worse thing in the place of a trained model.

use std::path::Path;

use super::Trainer;
use super::batch::Trainable;
use super::home::{BEST, Home, PREFIXES, State, open};
use crate::error::{Error, Result};
use crate::store::checkpoint::{add_model, save};
use crate::store::folder::{Folder, holds_a_model};
use crate::store::tensors::Tensors;

impl<T: Trainable> Trainer<T> {
    /// Saves to this folder now, every minute and at the end. A folder that holds a trained model is refused.
    ///
    /// A run that ends no better than guessing fails, and where the held-out loss has [turned](Self::turn) the folder
    /// gets the best weights.
    pub fn saving_to(self, folder: impl AsRef<Path>) -> Result<Self> {
        self.claim(folder.as_ref(), false)
    }

    /// Like [`saving_to`](Self::saving_to), but a model in the folder is replaced once the run has ended well. Until
    /// then the run is saved in the folder's `unfinished`.
    pub fn overwriting(self, folder: impl AsRef<Path>) -> Result<Self> {
        self.claim(folder.as_ref(), true)
    }

    fn claim(mut self, folder: &Path, overwrite: bool) -> Result<Self> {
        // A run that saved only its start has nothing to lose.
        let is_empty = |path: &Path| !holds_a_model(path) || open(path).is_ok_and(|(_, run)| run.progress.step == 0);
        let run = Home::of_run(folder);
        let is_free = run == folder && is_empty(folder);
        if !is_free && !overwrite {
            return Err(Folder::taken(folder));
        }
        self.home = Some(Home::claim(folder, !is_free)?);
        if self.progress.step == 0 && (run == folder || is_empty(&run)) {
            self.save()?;
        }
        Ok(self)
    }

    /// The folder that [`save`](Self::save) writes to.
    pub fn folder(&self) -> Option<&Path> {
        self.home.as_ref().map(|home| &*home.unfinished.as_ref().unwrap_or(&home.folder).path)
    }

    /// Where the old model was put, if a run of a few steps replaced it before it had learned anything.
    pub fn set_aside(&self) -> Option<&Path> {
        self.home.as_ref()?.set_aside.as_deref()
    }

    /// Saves now, to the folder given to [`saving_to`](Self::saving_to) or [`resume`](Self::resume).
    pub fn save(&mut self) -> Result<()> {
        let mut home =
            self.home.take().ok_or_else(|| Error::Setting("this run has no folder; call saving_to first".into()))?;
        let saved = self.save_in(&mut home);
        self.home = Some(home);
        saved
    }

    fn save_in(&mut self, home: &mut Home) -> Result<()> {
        let (loss, guessing, is_over) = (self.sample_loss()?, self.guessing(), self.progress.done >= 1.0);
        let has_learned = loss < guessing;
        if !has_learned && (home.has_learned || (is_over && !self.is_only_a_trial(loss))) {
            home.unfinished.take_if(|_| !home.has_learned).into_iter().for_each(Folder::discard);
            return Err(self.failure(loss, &home.folder.path));
        }
        if is_over && !has_learned && home.unfinished.is_some() {
            home.set_aside = Some(home.folder.set_aside()?);
        }
        self.turn = self.find_turn()?;
        self.write_to(home.unfinished.as_ref().filter(|_| !is_over).unwrap_or(&home.folder))?;
        home.unfinished.take_if(|_| is_over).into_iter().for_each(Folder::discard);
        (home.has_learned, self.saved_at) = (has_learned, self.progress.seconds);
        Ok(())
    }

    fn write_to(&self, folder: &Folder) -> Result<()> {
        let (mut tensors, last) = (Tensors::default(), self.trained.model());
        for (model, prefix) in [last, &self.optimiser.m, &self.optimiser.v].into_iter().zip(PREFIXES) {
            add_model::<T>(&mut tensors, model, prefix);
        }
        if let Some(best) = self.best.as_ref().filter(|best| best.at.step < self.progress.step) {
            add_model::<T>(&mut tensors, &best.model, BEST);
        }
        let state = State {
            settings: self.settings.clone(),
            progress: self.progress,
            history: self.history.clone(),
            corpus: format!("{:016x}", self.corpus_fingerprint),
            best: self.best.as_ref().map(|best| best.at),
        };
        let state = serde_json::to_string(&state).map_err(|cause| Error::Setting(cause.to_string()))?;
        let best = self.best.as_ref().filter(|_| self.turn.is_some_and(|turn| turn.keeps_best));
        save(folder, &self.trained, best.map_or(last, |best| &best.model), Some((tensors, state)))
    }

    fn failure(&self, loss: f32, folder: &Path) -> Error {
        let (first, rate) = (self.first_loss(), self.settings.learning_rate);
        let mend = if loss > first || rate > 0.02 {
            format!("The learning rate, {rate}, is likely too high: try 0.002, with the norm and the residuals left in")
        } else {
            format!("Train for longer, or at a learning rate near 0.002; it was {rate}")
        };
        let problem = format!(
            "training failed: the loss is {loss:.2}, and guessing gives {:.2}, so these weights are not saved. {mend}",
            self.guessing()
        );
        Error::file(folder, problem)
    }
}
