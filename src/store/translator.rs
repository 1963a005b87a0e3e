//! Opening and saving a translator.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::checkpoint::{Json, Saved, USUAL_FORMAT, check_belongs, check_layers, save, weights_in};
use super::folder::Folder;
use super::origin::{Family, Origin, name};
use super::tensors::TensorFile;
use super::torch::{self, Place};
use crate::config::Config;
use crate::engine::random::Init;
use crate::error::Result;
use crate::steps::Transformer;
use crate::text::Tokenizer;
use crate::text::byte_pairs::vocabulary::{MergeList, Vocabulary};
use crate::text::words::{WordList, Words};
use crate::translate::Translator;

#[derive(Serialize, Deserialize)]
struct Description {
    format: u64,
    config: Config,
    source: List,
    target: List,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a vocabulary is neither a list of tokens nor one of merges")]
enum List {
    Words(WordList),
    Merges(MergeList),
}

impl Translator {
    /// Opens a checkpoint folder. With the `pretrained` feature it also opens a T5 folder, or
    /// fetches a hub id such as `google-t5/t5-small` when no folder has that name.
    pub fn load(model: impl AsRef<Path>) -> Result<Self> {
        let translator = Origin::open(model.as_ref(), |origin| match origin {
            Origin::Checkpoint(folder) => assemble(&Json::of(folder)?, || weights_in(folder)),
            #[cfg(feature = "pretrained")]
            Origin::Pretrained(files) => super::t5::load(files),
        })?;
        Ok(Self { name: name(model.as_ref()), ..translator })
    }

    /// Saves what translating needs, into a folder that holds no model yet.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        let [sources, targets] = [&self.source, &self.target].map(Tokenizer::size);
        let blank = Transformer::build(self.model.config(), sources, targets, &mut Init::zeros())?;
        check_layers(&self.model, &blank, folder.as_ref())?;
        save(&Folder::claim(folder.as_ref(), false)?, self, &self.model, None)
    }
}

/// A translator from the two files of a checkpoint.
pub(super) fn assemble(json: &Json, weights: impl FnOnce() -> Result<TensorFile>) -> Result<Translator> {
    let Description { config, source, target, .. } = json.parse(Family::Translator)?;
    config.validate_as_translator().map_err(|cause| json.damaged(cause))?;
    let tokenizer = |list| match list {
        List::Words(list) => {
            Words::from_list(list).map(Tokenizer::of).ok_or_else(|| json.damaged("the special tokens are missing"))
        }
        List::Merges(list) => {
            Vocabulary::from_list(list).map(Tokenizer::of).ok_or_else(|| json.damaged("its merges do not fit together"))
        }
    };
    let (source, target) = (tokenizer(source)?, tokenizer(target)?);
    let mut weights = weights()?;
    let translator = Translator { model: torch::model_in(&mut weights, &config)?, source, target, name: None };
    let sizes =
        [translator.model.source_embedding(), translator.model.target_embedding()].map(|table| table.table.dim().1);
    if sizes != [translator.source.size(), translator.target.size()] {
        return Err(json.damaged("its vocabularies are not the size of the weights' embeddings"));
    }
    check_belongs(&weights, &translator.tokenizers()).map(|()| translator)
}

impl Saved for Translator {
    type Model = Transformer;

    fn reopen(folder: &Path) -> Result<Self> {
        Self::load(folder)
    }

    fn model(&self) -> &Transformer {
        &self.model
    }

    fn model_mut(&mut self) -> &mut Transformer {
        &mut self.model
    }

    fn tokenizers(&self) -> Vec<&Tokenizer> {
        vec![&self.source, &self.target]
    }

    fn description(&self) -> Option<impl Serialize> {
        let list = |side: &Tokenizer| match side.kind::<Words>() {
            Some(words) => Some(List::Words(words.list.clone())),
            None => Some(List::Merges(side.kind::<Vocabulary>()?.list.clone())),
        };
        let (source, target) = (list(&self.source)?, list(&self.target)?);
        Some(Description { format: USUAL_FORMAT, config: self.model.config().clone(), source, target })
    }

    fn place(ours: &str) -> Place {
        torch::place(ours)
    }
}
