//! A model's folder. `docs/checkpoints.md` describes the format.
//!
//! Each file is whole by itself and is replaced by a rename, so a crash at any moment leaves a
//! folder that opens: `model.json` does not change during a run, and `training.safetensors` holds
//! its own copy of the weights.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::origin::{DESCRIPTION, Family};
use super::tensors::{TensorFile, Tensors};
use super::torch::{Place, add_parameters, fill};
use crate::engine::random::fingerprint;
use crate::error::{Error, Result};
use crate::parameters::Parameters;
use crate::text::Tokenizer;

pub(super) const NEWEST_FORMAT: u64 = 2;
pub(super) const WEIGHTS: &str = "model.safetensors";
pub(crate) const TRAINING: &str = "training.safetensors";

/// A model with its tokenizers, as a checkpoint holds it.
pub(crate) trait Saved: Sized + Send + Sync {
    type Model: Parameters + Clone + std::fmt::Debug + Send + Sync;

    fn reopen(folder: &Path) -> Result<Self>;
    fn model(&self) -> &Self::Model;
    fn model_mut(&mut self) -> &mut Self::Model;
    fn tokenizers(&self) -> Vec<&Tokenizer>;
    /// What `model.json` holds. A pretrained model has none.
    fn description(&self) -> Option<impl Serialize>;
    fn place(parameter: &str) -> Place;
}

/// Reads a model whose tensors' names begin with `prefix`.
pub(crate) fn read_model<S: Saved>(model: &mut S::Model, file: &mut TensorFile, prefix: &str) -> Result<()> {
    fill(model, file, |ours| S::place(ours).after(prefix))
}

pub(crate) fn add_model<S: Saved>(tensors: &mut Tensors, model: &S::Model, prefix: &str) {
    add_parameters(tensors, model, |ours| S::place(ours).after(prefix));
}

/// A `model.json` of a format that this release reads.
pub(super) struct Json {
    value: serde_json::Value,
    path: PathBuf,
}

impl Json {
    pub(super) fn of(folder: &Path) -> Result<Self> {
        let path = folder.join(DESCRIPTION);
        Self::new(&fs::read(&path).map_err(Error::io(&path))?, &path)
    }

    pub(super) fn new(bytes: &[u8], path: &Path) -> Result<Self> {
        let mut json = Self { value: serde_json::Value::Null, path: path.to_owned() };
        json.value = serde_json::from_slice(bytes).map_err(|cause| json.damaged(cause))?;
        match json.value["format"].as_u64() {
            Some(1..=NEWEST_FORMAT) => Ok(json),
            Some(newer @ 1..) => {
                let mend = format!("this one reads formats up to {NEWEST_FORMAT}, so upgrade");
                Err(Error::file(path, format!("it has format {newer}, from a newer transformer-steps; {mend}")))
            }
            _ => Err(json.damaged("it has no format number")),
        }
    }

    pub(super) fn family(&self) -> Family {
        if self.value.get("vocabulary").is_some() { Family::Writer } else { Family::Translator }
    }

    pub(super) fn parse<Description: DeserializeOwned>(&self, family: Family) -> Result<Description> {
        if self.family() != family {
            return Err(self.wrong_family());
        }
        Description::deserialize(&self.value).map_err(|cause| self.damaged(cause))
    }

    pub(super) fn wrong_family(&self) -> Error {
        Error::file(&self.path, self.family().advice())
    }

    pub(super) fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        Error::file(&self.path, format!("damaged ({cause}); copy it again"))
    }
}

/// Ties a tensor file to the vocabularies that it was trained with.
fn vocabulary_mark(saved: &impl Saved) -> String {
    let tokens = saved.tokenizers().into_iter().map(|side| {
        let token = |id| match side.words() {
            Some(words) => Some(words.token(id)?.trim().to_owned()),
            None => side.byte_pairs()?.pairs.merges().get(id).map(|(first, second)| format!("{first} {second}")),
        };
        (0..side.size()).filter_map(token).collect::<Vec<_>>().join("\n")
    });
    format!("{:016x}", fingerprint(tokens.collect::<Vec<_>>().join("\t").bytes()))
}

pub(crate) fn check_belongs(file: &TensorFile, saved: &impl Saved) -> Result<()> {
    if file.note("vocabulary").is_some_and(|mark| mark != vocabulary_mark(saved)) {
        return Err(Error::file(
            &file.path,
            format!("it was trained with other vocabularies than those in {DESCRIPTION}"),
        ));
    }
    Ok(())
}

pub(crate) fn holds_a_model(folder: &Path) -> bool {
    [DESCRIPTION, WEIGHTS, TRAINING].iter().any(|name| folder.join(name).exists())
}

/// A folder that this process alone may save to.
#[derive(Debug)]
pub(crate) struct Folder {
    path: PathBuf,
    /// The system lets go of it when the process ends, however it ends.
    _lock: File,
}

impl Folder {
    pub(crate) fn claim(path: &Path, may_hold_a_model: bool) -> Result<Self> {
        if !may_hold_a_model && holds_a_model(path) {
            return Err(Error::file(
                path,
                "it already holds a model; choose another folder, or ask to resume or overwrite",
            ));
        }
        fs::create_dir_all(path).map_err(Error::io(path))?;
        let lock = File::create(path.join(".lock")).map_err(Error::io(path))?;
        // Some network drives cannot lock. Saving is still atomic there.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::file(path, "another run is saving to this folder"));
        }
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    /// Saves a model and, if given, the tensors and the JSON state that resuming needs.
    pub(crate) fn save<S: Saved>(&self, saved: &S, training: Option<(Tensors, String)>) -> Result<()> {
        let Some(description) = saved.description() else {
            return Err(Error::file(
                &self.path,
                "a pretrained model cannot be saved as a checkpoint; it keeps its own files",
            ));
        };
        let mark = ("vocabulary", vocabulary_mark(saved));
        let mut staged = Staged { folder: &self.path, names: Vec::new() };
        if let Some((tensors, state)) = training {
            staged.write(TRAINING, &tensors.to_bytes(&[mark.clone(), ("state", state)], &self.path)?)?;
        }
        let mut weights = Tensors::default();
        add_model::<S>(&mut weights, saved.model(), "");
        staged.write(WEIGHTS, &weights.to_bytes(&[mark], &self.path)?)?;
        let json =
            serde_json::to_vec_pretty(&description).map_err(|cause| Error::file(&self.path, cause.to_string()))?;
        staged.write(DESCRIPTION, &json)?;
        staged.commit()
    }
}

/// Files written in full under other names, before any of them replaces a good one.
struct Staged<'a> {
    folder: &'a Path,
    names: Vec<&'static str>,
}

impl Staged<'_> {
    fn partial(&self, name: &str) -> PathBuf {
        self.folder.join(format!(".{name}.partial"))
    }

    fn write(&mut self, name: &'static str, bytes: &[u8]) -> Result<()> {
        self.names.push(name);
        let written =
            File::create(self.partial(name)).and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()));
        written.map_err(|cause| {
            Error::file(
                &self.folder.join(name),
                format!("cannot be saved ({cause}); any earlier checkpoint is untouched"),
            )
        })
    }

    fn commit(self) -> Result<()> {
        self.names
            .iter()
            .try_for_each(|name| fs::rename(self.partial(name), self.folder.join(name)).map_err(Error::io(self.folder)))
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        // After a commit there is nothing left to remove; after a failure this frees the space.
        self.names.iter().for_each(|name| drop(fs::remove_file(self.partial(name))));
    }
}
