//! A model's folder. `docs/checkpoints.md` describes the format.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::folder::{self, DESCRIPTION, Folder, TRAINING, WEIGHTS};
use super::origin::Family;
use super::tensors::{TensorFile, Tensors};
use super::torch::{Place, add_parameters, fill};
use crate::engine::random::fingerprint;
use crate::error::{Error, Result};
use crate::parameters::Parameters;
use crate::text::Tokenizer;
use crate::text::byte_pairs::vocabulary::Vocabulary;
use crate::text::words::Words;

pub(super) const USUAL_FORMAT: u64 = 2;
/// Only a tuned model needs it, so every other still opens in older releases.
pub(super) const TUNED_FORMAT: u64 = 3;

/// A model with its tokenizers, as a checkpoint holds it.
pub(crate) trait Saved: Clone + Send + Sync {
    type Model: Parameters + Clone + PartialEq + std::fmt::Debug + Send + Sync;

    fn reopen(folder: &Path) -> Result<Self>;
    fn model(&self) -> &Self::Model;
    fn model_mut(&mut self) -> &mut Self::Model;
    fn tokenizers(&self) -> Vec<&Tokenizer>;
    /// What `model.json` holds. A pretrained model has none.
    fn description(&self) -> Option<impl Serialize>;
    fn place(parameter: &str) -> Place;

    /// The model whose weights it needs beside its own.
    fn base(&self) -> Option<&Path> {
        None
    }
}

/// Whether this parameter is trained where there is LoRA: it is LoRA's own, or in a classifier's last layers.
pub(crate) fn is_adapter(name: &str) -> bool {
    name.contains(".lora.") || name.starts_with("head.") || name.starts_with("pooler.")
}

/// All of a model's weights; or if it has LoRA, those that were trained.
fn stored<W>(mut all: Vec<(String, W)>) -> Vec<(String, W)> {
    if all.iter().any(|(name, _)| name.contains(".lora.")) {
        all.retain(|(name, _)| is_adapter(name));
    }
    all
}

/// Reads a model whose tensors' names begin with `prefix`.
pub(crate) fn read_model<S: Saved>(model: &mut S::Model, file: &mut TensorFile, prefix: &str) -> Result<()> {
    fill(stored(model.weights_mut()), std::slice::from_mut(file), |ours| S::place(ours).after(prefix))
}

pub(crate) fn add_model<S: Saved>(tensors: &mut Tensors, model: &S::Model, prefix: &str) {
    add_parameters(tensors, stored(model.weights()), |ours| S::place(ours).after(prefix));
}

/// A `model.json` of a format that this release reads.
pub(super) struct Json {
    pub(super) value: serde_json::Value,
    path: PathBuf,
}

impl Json {
    pub(super) fn of(folder: &Path) -> Result<Self> {
        folder::open(folder, DESCRIPTION, |path| Self::new(&fs::read(path).map_err(Error::io(path))?, path))
    }

    pub(super) fn new(bytes: &[u8], path: &Path) -> Result<Self> {
        let mut json = Self { value: serde_json::Value::Null, path: path.to_owned() };
        json.value = serde_json::from_slice(bytes).map_err(|cause| json.damaged(cause))?;
        match json.value["format"].as_u64() {
            Some(1..=TUNED_FORMAT) => Ok(json),
            Some(newer @ 1..) => {
                let mend = format!("this one reads formats up to {TUNED_FORMAT}, so upgrade");
                Err(Error::file(path, format!("it has format {newer}, from a newer transformer-steps; {mend}")))
            }
            _ => Err(json.damaged("it has no format number")),
        }
    }

    pub(super) fn family(&self) -> Family {
        match ["labels", "vocabulary", "base", "files"].iter().position(|name| self.value.get(name).is_some()) {
            Some(0) => Family::Classifier,
            Some(_) => Family::Writer,
            None => Family::Translator,
        }
    }

    pub(super) fn parse<Description: DeserializeOwned>(&self, family: Family) -> Result<Description> {
        if self.family() != family {
            return Err(Error::file(&self.path, self.family().advice_in_place_of(Some(family))));
        }
        Description::deserialize(&self.value).map_err(|cause| self.damaged(cause))
    }

    pub(super) fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        Error::file(&self.path, format!("damaged ({cause}); copy it again"))
    }
}

/// Ties a tensor file to the vocabularies that it was trained with.
fn vocabulary_mark(tokenizers: &[&Tokenizer]) -> String {
    let tokens = tokenizers.iter().map(|side| {
        let token = |id| match side.kind::<Words>() {
            Some(words) => Some(words.token(id)?.trim().to_owned()),
            None => {
                side.kind::<Vocabulary>()?.pairs.merges().get(id).map(|(first, second)| format!("{first} {second}"))
            }
        };
        (0..side.size()).filter_map(token).collect::<Vec<_>>().join("\n")
    });
    format!("{:016x}", fingerprint(tokens.collect::<Vec<_>>().join("\t").bytes()))
}

pub(crate) fn check_belongs(file: &TensorFile, tokenizers: &[&Tokenizer]) -> Result<()> {
    if file.note("vocabulary").is_some_and(|mark| mark != vocabulary_mark(tokenizers)) {
        return Err(Error::file(
            &file.path,
            format!("it was trained with other vocabularies than those in {DESCRIPTION}"),
        ));
    }
    Ok(())
}

pub(super) fn weights_in(folder: &Path) -> Result<TensorFile> {
    folder::open(folder, WEIGHTS, TensorFile::open)
}

/// `blank` is the model that its settings describe.
pub(super) fn check_layers<Model: Parameters + Clone + PartialEq>(
    model: &Model,
    blank: &Model,
    path: &Path,
) -> Result<()> {
    let mut thawed = model.clone();
    thawed.freeze(|_| false);
    if thawed.zeroed() != blank.zeroed() {
        return Err(Error::file(
            path,
            "the model's layers are no longer those of its Config, so it would not open as it is",
        ));
    }
    Ok(())
}

/// Saves `saved` with these weights and, if given, the tensors and the JSON state that resuming needs.
pub(crate) fn save<S: Saved>(
    folder: &Folder,
    saved: &S,
    model: &S::Model,
    training: Option<(Tensors, String)>,
) -> Result<()> {
    let path = &folder.path;
    let Some(description) = saved.description() else {
        return Err(Error::file(path, "a pretrained model cannot be saved as a checkpoint; it keeps its own files"));
    };
    let (mark, mut files) = (("vocabulary", vocabulary_mark(&saved.tokenizers())), Vec::new());
    if let Some((tensors, state)) = training {
        files.push((TRAINING, tensors.to_bytes(&[mark.clone(), ("state", state)], path)?));
    }
    let mut weights = Tensors::default();
    add_model::<S>(&mut weights, model, "");
    files.push((WEIGHTS, weights.to_bytes(&[mark], path)?));
    let json = serde_json::to_vec_pretty(&description).map_err(|cause| Error::file(path, cause.to_string()))?;
    files.push((DESCRIPTION, json));
    folder.replace(&files)
}
