//! Saving a run, and going on from where it was saved.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::batch::Trainable;
use super::examples::Examples;
use super::{History, Progress, Trainer, Training};
use crate::error::{Error, Result};
use crate::store::checkpoint::{Folder, TRAINING, add_model, check_belongs, holds_a_model, read_model};
use crate::store::tensors::{TensorFile, Tensors};

/// The prefixes of the weights and of Adam's two averages.
const PREFIXES: [&str; 3] = ["weights.", "exp_avg.", "exp_avg_sq."];

#[derive(Serialize, Deserialize)]
struct State {
    settings: Training,
    progress: Progress,
    history: History,
    corpus: String,
}

fn open(folder: &Path) -> Result<(TensorFile, State)> {
    let path = folder.join(TRAINING);
    if !path.exists() {
        return Err(Error::file(folder, format!("there is no run to resume: it has no {TRAINING}")));
    }
    let file = TensorFile::open(&path)?;
    let state = serde_json::from_str(file.note("state").unwrap_or_default());
    Ok((
        file,
        state.map_err(|cause| Error::file(&path, format!("damaged, or from a newer transformer-steps ({cause})")))?,
    ))
}

impl Training {
    /// The settings of the run that is saved in this folder.
    pub fn saved_in(folder: impl AsRef<Path>) -> Result<Self> {
        Ok(open(folder.as_ref())?.1.settings)
    }
}

impl<T: Trainable> Trainer<T> {
    /// Saves to this folder now, every minute and at the end. A folder that holds a trained model is refused.
    pub fn saving_to(self, folder: impl AsRef<Path>) -> Result<Self> {
        self.claim(folder.as_ref(), false)
    }

    /// Like [`saving_to`](Self::saving_to), but a model in the folder is replaced. It stays for the run's first minute.
    pub fn overwriting(self, folder: impl AsRef<Path>) -> Result<Self> {
        self.claim(folder.as_ref(), true)
    }

    fn claim(mut self, folder: &Path, overwrite: bool) -> Result<Self> {
        // A run that saved only its start has nothing to lose.
        let is_free = !holds_a_model(folder) || open(folder).is_ok_and(|(_, state)| state.progress.step == 0);
        self.folder = Some(Folder::claim(folder, overwrite || is_free)?);
        if is_free && self.progress.step == 0 {
            self.save()?;
        }
        Ok(self)
    }

    /// `data` is what the examples come from, in words and as a fingerprint.
    pub(super) fn reopen(
        folder: &Path,
        (data, fingerprint): (&str, u64),
        settings: &Training,
        examples: impl FnOnce(&T) -> Result<Examples>,
    ) -> Result<Self> {
        settings.validate()?;
        let (mut file, state) = open(folder)?;
        let trained = T::reopen(folder)?;
        let lock = Folder::claim(folder, true)?;
        if let Some(change) = first_change(&state.settings, settings) {
            return Err(Error::file(folder, format!("cannot resume with other settings: {change}")));
        }
        if state.corpus != format!("{fingerprint:016x}") {
            return Err(Error::file(folder, format!("cannot resume: {data} is not the one this run began with")));
        }
        let examples = examples(&trained)?;
        check_belongs(&file, &trained)?;
        file.verify()?;

        let mut trainer = Self::from_model(trained, examples, fingerprint, settings);
        let models = [trainer.trained.model_mut(), &mut trainer.optimiser.m, &mut trainer.optimiser.v];
        models.into_iter().zip(PREFIXES).try_for_each(|(model, prefix)| read_model::<T>(model, &mut file, prefix))?;
        trainer.optimiser.steps = state.progress.step;
        trainer.saved_at = state.progress.seconds;
        (trainer.progress, trainer.history, trainer.folder) = (state.progress, state.history, Some(lock));
        trainer.measure_done();
        Ok(trainer)
    }

    pub(super) fn write_checkpoint(&self) -> Result<()> {
        let folder = self
            .folder
            .as_ref()
            .ok_or_else(|| Error::Setting("this run has no folder; call saving_to first".into()))?;
        let mut tensors = Tensors::default();
        for (model, prefix) in [self.trained.model(), &self.optimiser.m, &self.optimiser.v].into_iter().zip(PREFIXES) {
            add_model::<T>(&mut tensors, model, prefix);
        }
        let corpus = format!("{:016x}", self.corpus_fingerprint);
        let state =
            State { settings: self.settings.clone(), progress: self.progress, history: self.history.clone(), corpus };
        let state = serde_json::to_string(&state).map_err(|cause| Error::Setting(cause.to_string()))?;
        folder.save(&self.trained, Some((tensors, state)))
    }
}

/// The first setting that differs, among those that a resumed run cannot change.
fn first_change(saved: &Training, asked: &Training) -> Option<String> {
    let fixed = |settings: &Training| {
        let mut json = serde_json::json!(settings.config);
        json["batch"] = settings.batch.into();
        json["seed"] = settings.seed.into();
        json["subwords"] = settings.subwords.into();
        json
    };
    let (saved, asked) = (fixed(saved), fixed(asked));
    let name = saved.as_object()?.keys().chain(asked.as_object()?.keys()).find(|name| asked[name] != saved[name])?;
    let shown = |value: &serde_json::Value| if value.is_null() { "not set".into() } else { value.to_string() };
    Some(format!("{name} was {} and is now {}", shown(&saved[name]), shown(&asked[name])))
}
