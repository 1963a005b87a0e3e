//! Saving a run, without ever putting a worse thing in the place of a trained model.

use std::path::{Path, PathBuf};

use super::Trainer;
use super::batch::Trainable;
use super::home::{BEST, Home, PREFIXES, State, is_empty};
use crate::error::{Error, Result};
use crate::store::checkpoint::{add_model, save};
use crate::store::folder::{DESCRIPTION, Folder, WEIGHTS, has};
use crate::store::tensors::Tensors;

/// An empty file in a checkpoint that some LoRA needs. Such a model is set aside when it is replaced.
const IS_A_BASE: &str = ".is-a-base";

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
        let is_the_base = self.trained.base().is_some_and(|base| folder.canonicalize().is_ok_and(|own| own == base));
        if is_the_base || (folder.join("config.json").exists() && has(folder, WEIGHTS) && !has(folder, DESCRIPTION)) {
            return Err(Error::file(folder, "it holds the base model, or a pretrained one; choose another folder"));
        }
        // A base that cannot be written to cannot be replaced either.
        let base = self.trained.base().filter(|base| has(base, DESCRIPTION));
        base.inspect(|base| drop(std::fs::write(base.join(IS_A_BASE), "")));
        let run = Home::of_run(folder);
        let is_free = run == folder && is_empty(folder);
        if !is_free && !overwrite {
            return Err(Folder::taken(folder));
        }
        let mut home = Home::claim(folder)?;
        if !is_free {
            home.spare_the_model()?;
        }
        if run != folder && !is_empty(&run) {
            home.set_aside = Some(home.saving_in().set_aside(folder)?);
        }
        self.home = Some(home);
        if self.progress.step == 0 {
            self.save()?;
        }
        Ok(self)
    }

    /// The folder that [`save`](Self::save) writes to.
    pub fn folder(&self) -> Option<&Path> {
        self.home.as_ref().map(|home| &*home.saving_in().path)
    }

    /// Says once where a copy was put: of an unfinished run that this one starts afresh, or of a model that it
    /// replaced without having clearly learned, or that is a LoRA's base.
    pub fn take_set_aside(&mut self) -> Option<PathBuf> {
        self.home.as_mut()?.set_aside.take()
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
        let (loss, is_over) = (self.loss_now()?, self.progress.done >= 1.0);
        let has_learned = self.progress.step > 0 && loss < self.guessing();
        if !has_learned && (home.has_learned || (is_over && !self.is_only_a_trial(loss))) {
            if is_empty(&home.saving_in().path) || (home.unfinished.is_some() && !home.has_learned) {
                home.unfinished.as_mut().unwrap_or(&mut home.folder).discard();
            }
            return Err(self.failure(loss, &home.folder.path));
        }
        let mark = home.folder.path.join(IS_A_BASE);
        if is_over && (mark.exists() || (home.unfinished.is_some() && self.is_in_doubt(loss, home.to_beat))) {
            home.set_aside = Some(home.folder.set_aside(&home.folder.path)?);
            std::fs::remove_file(mark).ok();
        }
        self.turn = self.find_turn()?;
        self.write_to(if is_over { &home.folder } else { home.saving_in() })?;
        home.unfinished.take_if(|_| is_over).iter_mut().for_each(Folder::discard);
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
        save(folder, &self.trained, self.kept_weights(), Some((tensors, state)))
    }

    fn failure(&self, loss: f32, folder: &Path) -> Error {
        let (first, rate) = (self.first_loss(), self.settings.learning_rate);
        if self.settings.tuning.is_some() {
            let problem =
                format!("training failed: the loss rose from {first:.2} to {loss:.2}, so these weights are not saved");
            return Error::file(folder, format!("{problem}. The learning rate, {rate}, is likely too high"));
        }
        let lower = self.settings.usual_rate() / 2.0;
        let mend = if loss > first || rate > 0.02 {
            format!(
                "The learning rate, {rate}, is likely too high: try {lower}, with the norm and the residuals left in"
            )
        } else {
            format!("Train for longer, or at a learning rate near {lower}; it was {rate}")
        };
        let problem = format!(
            "training failed: the loss is {loss:.2}, and guessing gives {:.2}, so these weights are not saved. {mend}",
            self.guessing()
        );
        Error::file(folder, problem)
    }
}
