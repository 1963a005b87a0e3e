//! Going on from where a run was saved.

use std::path::Path;

use super::batch::Trainable;
use super::examples::Examples;
use super::history::Best;
use super::home::{BEST, Home, PREFIXES, open};
use super::{Trainer, Training};
use crate::error::{Error, Result};
use crate::store::checkpoint::{check_belongs, read_model};

impl Training {
    /// The settings of the run that is saved in this folder.
    pub fn saved_in(folder: impl AsRef<Path>) -> Result<Self> {
        Ok(open(&Home::of_run(folder.as_ref()))?.1.settings)
    }
}

impl<T: Trainable> Trainer<T> {
    /// `data` is what the examples come from, in words and as a fingerprint.
    pub(super) fn reopen(
        folder: &Path,
        (data, fingerprint): (&str, u64),
        settings: &Training,
        examples: impl FnOnce(&T) -> Result<Examples>,
    ) -> Result<Self> {
        settings.validate()?;
        let run = Home::of_run(folder);
        let (mut file, state) = open(&run)?;
        let trained = T::reopen(&run)?;
        let mut home = Home::claim(folder)?;
        if let Some(change) = first_change(&state.settings, settings) {
            return Err(Error::file(&run, format!("cannot resume with other settings: {change}")));
        }
        if state.corpus != format!("{fingerprint:016x}") {
            return Err(Error::file(&run, format!("cannot resume: {data} is not the one this run began with")));
        }
        let examples = examples(&trained)?;
        check_belongs(&file, &trained.tokenizers())?;
        file.verify()?;

        let mut trainer = Self::from_model(trained, examples, fingerprint, settings);
        let models = [trainer.trained.model_mut(), &mut trainer.optimiser.m, &mut trainer.optimiser.v];
        models.into_iter().zip(PREFIXES).try_for_each(|(model, prefix)| read_model::<T>(model, &mut file, prefix))?;
        trainer.optimiser.steps = state.progress.step;
        trainer.saved_at = state.progress.seconds;
        (trainer.progress, trainer.history) = (state.progress, state.history);
        // A run that was saved without its best weights has only its last to offer.
        if let Some(at) = state.best.or(state.progress.dev_loss.map(|_| state.progress)) {
            let mut model = trainer.trained.model().clone();
            if at.step < state.progress.step {
                read_model::<T>(&mut model, &mut file, BEST)?;
            }
            trainer.best = Some(Best { model, at, loss: f32::INFINITY });
        }
        trainer.measure_done();
        home.has_learned = state.progress.step > 0 && trainer.beats_guessing()?;
        let is_extended = state.progress.done >= 1.0 && trainer.progress.done < 1.0 && home.has_learned;
        if is_extended {
            home.to_beat = trainer.loss_now()?;
        }
        if is_extended || run != folder {
            home.spare_the_model()?;
        }
        trainer.home = Some(home);
        Ok(trainer)
    }
}

/// The first setting that differs, among those that a resumed run cannot change.
fn first_change(saved: &Training, asked: &Training) -> Option<String> {
    let fixed = |settings: &Training| {
        let mut json = serde_json::json!(settings.config);
        json["batch"] = settings.batch.into();
        json["seed"] = settings.seed.into();
        json["subwords"] = settings.subwords.into();
        for (name, value) in serde_json::json!(settings.tuning).as_object().into_iter().flatten() {
            json[name] = value.clone();
        }
        json
    };
    let (saved, asked) = (fixed(saved), fixed(asked));
    let name = saved.as_object()?.keys().chain(asked.as_object()?.keys()).find(|name| asked[name] != saved[name])?;
    let shown = |value: &serde_json::Value| if value.is_null() { "not set".into() } else { value.to_string() };
    Some(format!("{name} was {} and is now {}", shown(&saved[name]), shown(&asked[name])))
}
