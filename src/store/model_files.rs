//! A pretrained model's files, in a folder or on the hub, and its weights in one file or in shards.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::tensors::TensorFile;
use crate::error::{Error, Result};

pub(super) const CONFIG: &str = "config.json";
pub(super) const WHOLE: &str = "model.safetensors";
pub(super) const INDEX: &str = "model.safetensors.index.json";

pub(super) trait ModelFiles {
    /// The file's path on this machine.
    fn fetch(&self, file: &str) -> Result<PathBuf>;

    /// The first of these that the model has. Nothing is downloaded.
    fn first_of(&self, files: &[&'static str]) -> Result<Option<&'static str>>;

    /// The path of a file that a model need not have.
    fn optional(&self, file: &'static str) -> Result<Option<PathBuf>> {
        self.first_of(&[file])?.map(|file| self.fetch(file)).transpose()
    }

    /// The text at a path that `fetch` gave.
    fn read(&self, path: &Path) -> Result<String> {
        std::fs::read_to_string(path).map_err(Error::io(path))
    }

    /// Those of a model that is on the hub.
    #[cfg(feature = "language-models")]
    fn id_and_commit(&self) -> Option<(&str, String)> {
        None
    }

    /// An error about the model as a whole.
    fn lack(&self, problem: &str) -> Error;

    fn weights(&self) -> Result<Vec<TensorFile>> {
        let names = match self.first_of(&[WHOLE, INDEX])? {
            Some(INDEX) => shards(&self.fetch(INDEX)?)?,
            Some(_) => BTreeSet::from([WHOLE.to_owned()]),
            None => {
                return Err(self.lack(&match self.first_of(&["pytorch_model.bin", "pytorch_model.bin.index.json"])? {
                    Some(pickle) => format!(
                        "its weights are only in {pickle}, a Python pickle, and {WHOLE} is needed; load it in \
                         transformers, call save_pretrained, and name that folder"
                    ),
                    None => format!("it has no {WHOLE}, and no {INDEX}"),
                }));
            }
        };
        names.iter().map(|name| TensorFile::open(&self.fetch(name)?)).collect()
    }
}

fn shards(path: &Path) -> Result<BTreeSet<String>> {
    #[derive(Deserialize)]
    struct Index {
        weight_map: BTreeMap<String, String>,
    }
    let index = serde_json::from_slice::<Index>(&std::fs::read(path).map_err(Error::io(path))?);
    let index = index.map_err(|cause| Error::file(path, format!("not an index of shards ({cause})")))?;
    let names: BTreeSet<String> = index.weight_map.into_values().collect();
    let is_plain = |name: &str| {
        name.ends_with(".safetensors") && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    match names.iter().find(|name| !is_plain(name)) {
        Some(name) => Err(Error::file(path, format!("the shard {name:?} is not a safetensors file beside it"))),
        None if names.is_empty() => Err(Error::file(path, "it names no shard")),
        None => Ok(names),
    }
}

pub(super) struct Folder<'a>(pub &'a Path);

impl ModelFiles for Folder<'_> {
    fn fetch(&self, file: &str) -> Result<PathBuf> {
        Ok(self.0.join(file))
    }

    fn first_of(&self, files: &[&'static str]) -> Result<Option<&'static str>> {
        Ok(files.iter().copied().find(|file| self.0.join(file).exists()))
    }

    fn lack(&self, problem: &str) -> Error {
        Error::file(self.0, problem)
    }
}
