//! Where a named model is, and which kind it is.

use std::path::Path;

use super::folder::{DESCRIPTION, has};
#[cfg(feature = "pretrained")]
use super::model_files::{CONFIG, Folder, ModelFiles};
use crate::error::{Error, Result};

pub(super) enum Origin<'a> {
    Checkpoint(&'a Path),
    #[cfg(feature = "pretrained")]
    Pretrained(&'a dyn ModelFiles),
}

impl Origin<'_> {
    /// A folder comes before a hub id of the same name.
    pub(super) fn open<T>(model: &Path, load: impl Fn(Origin) -> Result<T>) -> Result<T> {
        Self::open_at(model, None, load)
    }

    /// From the hub, it prefers this commit.
    #[cfg_attr(not(feature = "pretrained"), expect(unused_variables))]
    pub(super) fn open_at<T>(model: &Path, commit: Option<&str>, load: impl Fn(Origin) -> Result<T>) -> Result<T> {
        if has(model, DESCRIPTION) {
            return load(Origin::Checkpoint(model));
        }
        #[cfg(feature = "pretrained")]
        if model.join(CONFIG).exists() {
            return load(Origin::Pretrained(&Folder(model)));
        } else if let Some(id) = super::hub::as_id(model) {
            return super::hub::open(id, commit, |hub| load(Origin::Pretrained(hub)));
        }
        let problem = match (model.is_dir(), model.exists()) {
            (true, _) => "this folder holds no model: it has no model.json",
            (false, true) => "this is a file; name the model's folder",
            (false, false) => "there is no such folder",
        };
        let hint = if cfg!(feature = "pretrained") { "" } else { " (T5 models need the `pretrained` feature)" };
        Err(Error::file(model, format!("{problem}{hint}")))
    }
}

/// For captions. Not the whole path, which would travel with every picture that is shared.
pub(super) fn name(model: &Path) -> Option<String> {
    model.file_name().map(|name| name.to_string_lossy().into_owned())
}

/// Which halves a model has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Both.
    Translator,
    /// The decoder.
    Writer,
    /// The encoder.
    Filler,
    /// Either, with a last layer for labels.
    Classifier,
}

impl Family {
    /// What to do with such a model.
    pub(super) fn advice(self) -> &'static str {
        match self {
            Self::Translator => "it is a translator, for `translate` or Translator::load",
            Self::Writer => "it is a language model, for `generate` or Writer::load",
            Self::Filler => "it is a BERT, for `fill` or Filler::load",
            Self::Classifier => "it is a classifier, for `classify` or Classifier::load",
        }
    }

    pub(super) fn advice_in_place_of(self, wanted: Option<Self>) -> String {
        let can_learn = wanted == Some(Self::Classifier) && self != Self::Translator;
        format!("{}{}", self.advice(), if can_learn { "; `train --classifier --from` teaches it labels" } else { "" })
    }
}
