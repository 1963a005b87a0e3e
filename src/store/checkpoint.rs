//! A model's folder. `docs/checkpoints.md` describes the format.
//!
//! Each file is whole by itself and is replaced by a rename, so a crash at any moment leaves a
//! folder that opens: `model.json` does not change during a run, and `training.safetensors` holds
//! its own copy of the weights.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::tensors::{TensorFile, Tensors};
use super::torch;
use crate::config::Config;
use crate::engine::random::fingerprint;
use crate::error::{Error, Result};
use crate::text::Tokenizer;
use crate::text::words::{WordList, Words};
use crate::translate::Translator;

const FORMAT: u64 = 1;
const DESCRIPTION: &str = "model.json";
const WEIGHTS: &str = "model.safetensors";
pub(crate) const TRAINING: &str = "training.safetensors";

#[derive(Serialize, Deserialize)]
struct Description {
    format: u64,
    config: Config,
    source: WordList,
    target: WordList,
}

impl Translator {
    /// Opens a checkpoint folder. With the `pretrained` feature it also opens a T5 folder, or
    /// fetches a hub id such as `google-t5/t5-small` when no folder has that name.
    pub fn load(model: impl AsRef<Path>) -> Result<Self> {
        let folder = model.as_ref();
        // Not the whole path, which would travel with every picture that is shared.
        let name = folder.file_name().map(|name| name.to_string_lossy().into_owned());
        Ok(Self { name, ..Self::open(folder)? })
    }

    fn open(folder: &Path) -> Result<Self> {
        let description = folder.join(DESCRIPTION);
        if description.exists() {
            let json = fs::read(&description).map_err(Error::io(&description))?;
            return assemble(&json, &description, || TensorFile::open(&folder.join(WEIGHTS)));
        }
        #[cfg(feature = "pretrained")]
        if folder.join(super::t5::CONFIG).exists() {
            return super::t5::load(&super::model_files::Folder(folder));
        } else if let Some(id) = super::hub::as_id(folder) {
            return super::hub::load(id);
        }
        let problem = match (folder.is_dir(), folder.exists()) {
            (true, _) => "this folder holds no model: it has no model.json",
            (false, true) => "this is a file; name the model's folder",
            (false, false) => "there is no such folder",
        };
        let hint = if cfg!(feature = "pretrained") { "" } else { " (T5 models need the `pretrained` feature)" };
        Err(Error::file(folder, format!("{problem}{hint}")))
    }

    /// Saves what translating needs, into a folder that holds no model yet.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        Folder::claim(folder.as_ref(), false)?.save(self, None)
    }
}

/// A translator from the two files of a checkpoint.
pub(super) fn assemble(json: &[u8], path: &Path, weights: impl FnOnce() -> Result<TensorFile>) -> Result<Translator> {
    let damaged = |cause: String| Error::file(path, format!("damaged ({cause}); copy it again"));
    let json: serde_json::Value = serde_json::from_slice(json).map_err(|cause| damaged(cause.to_string()))?;
    match json["format"].as_u64() {
        Some(FORMAT) => {}
        Some(newer) if newer > FORMAT => {
            let problem = format!(
                "it has format {newer}, from a newer transformer-steps; this one reads format {FORMAT}, so upgrade"
            );
            return Err(Error::file(path, problem));
        }
        _ => return Err(damaged("it has no format number".into())),
    }
    let Description { config, source, target, .. } =
        serde_json::from_value(json).map_err(|cause| damaged(cause.to_string()))?;
    config.validate().map_err(|cause| damaged(cause.to_string()))?;
    let tokenizer = |list| {
        Words::from_list(list).map(Tokenizer::from).ok_or_else(|| damaged("the special tokens are missing".into()))
    };
    let (source, target) = (tokenizer(source)?, tokenizer(target)?);
    let mut weights = weights()?;
    let translator = Translator { model: torch::model_in(&mut weights, &config)?, source, target, name: None };
    let sizes =
        [translator.model.source_embedding(), translator.model.target_embedding()].map(|table| table.table().ncols());
    if sizes != [translator.source.size(), translator.target.size()] {
        return Err(damaged("its vocabularies are not the size of the weights' embeddings".into()));
    }
    check_belongs(&weights, &translator).map(|()| translator)
}

/// Ties a tensor file to the vocabularies that it was trained with.
fn vocabulary_mark(translator: &Translator) -> String {
    let tokens = [&translator.source, &translator.target].map(|side| {
        let token = |id| Some(side.words()?.token(id)?.trim());
        (0..side.size()).filter_map(token).collect::<Vec<_>>().join("\n")
    });
    format!("{:016x}", fingerprint(tokens.join("\t").bytes()))
}

pub(crate) fn check_belongs(file: &TensorFile, translator: &Translator) -> Result<()> {
    if file.note("vocabulary").is_some_and(|mark| mark != vocabulary_mark(translator)) {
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
    pub(crate) fn save(&self, translator: &Translator, training: Option<(Tensors, String)>) -> Result<()> {
        let (Some(source), Some(target)) = (translator.source.words(), translator.target.words()) else {
            return Err(Error::file(
                &self.path,
                "a pretrained model cannot be saved as a checkpoint; it keeps its own files",
            ));
        };
        let config = translator.model.config().clone();
        let description =
            Description { format: FORMAT, config, source: source.list.clone(), target: target.list.clone() };
        let mark = ("vocabulary", vocabulary_mark(translator));
        let mut staged = Staged { folder: &self.path, names: Vec::new() };
        if let Some((tensors, state)) = training {
            staged.write(TRAINING, &tensors.to_bytes(&[mark.clone(), ("state", state)], &self.path)?)?;
        }
        let mut weights = Tensors::default();
        torch::add_model(&mut weights, &translator.model, "");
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
