//! The checkpoint of a language model or a classifier.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::opened::Opened;
use super::weights::{Architecture, own_place};
use super::{base, gpt2};
use crate::config::Config;
use crate::engine::random::Init;
use crate::error::{Error, Result};
use crate::generate::template::NO_TEMPLATE;
use crate::generate::{Base, Classifier, Source, Writer};
use crate::limits::{MAX_LABELS, MAX_RANK};
use crate::models::{Gpt, Sorter, half, weights_needed};
use crate::steps::Encoder;
use crate::store::checkpoint::{
    Json, Saved, TUNED_FORMAT, USUAL_FORMAT, check_belongs, check_layers, save, weights_in,
};
use crate::store::folder::{DESCRIPTION, Folder};
use crate::store::model_files::ModelFiles;
use crate::store::origin::Family;
use crate::store::tensors::TensorFile;
use crate::store::torch::Place;
use crate::text::Tokenizer;
use crate::text::byte_pairs::vocabulary::{MergeList, Vocabulary};

/// What is empty is not written.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Description {
    format: u64,
    config: Option<Config>,
    vocabulary: Option<MergeList>,
    base: Option<Base>,
    lora: Option<usize>,
    labels: Option<Vec<String>>,
    template: Option<String>,
    files: Option<BTreeMap<String, String>>,
}

pub(super) fn open(folder: &Path, wanted: Option<Family>, answers: bool) -> Result<Opened> {
    let json = Json::of(folder)?;
    let family = wanted.unwrap_or(if json.family() == Family::Classifier { json.family() } else { Family::Writer });
    let Description { format, config, vocabulary, base, lora, labels, template, files } = json.parse(family)?;
    if answers && template.is_none() {
        return Err(Error::file(folder, NO_TEMPLATE));
    }
    if labels.as_ref().is_some_and(|labels| !(2..=MAX_LABELS).contains(&labels.len())) {
        return Err(json.damaged(format!("it must have 2 to {MAX_LABELS} labels")));
    }
    let own = |list| Vocabulary::from_list(list).ok_or_else(|| json.damaged("its merges do not fit together"));
    let (own, mut weights) = (vocabulary.map(own).transpose()?.map(Tokenizer::of), weights_in(folder)?);
    weights.verify()?;
    own.iter().try_for_each(|own| check_belongs(&weights, &[own]))?;
    let mut opened = match (base.zip(lora), files, config.zip(own.clone())) {
        (Some((base, rank @ 1..=MAX_RANK)), ..) => {
            Opened { adapter: Some((rank, weights)), ..base::open(base, folder)? }
        }
        (None, Some(files), _) => Opened::pretrained(&Kept(files, folder), None, false)?,
        (None, None, Some((config, tokenizer))) => {
            let needed =
                weights_needed(&config, half(&config), tokenizer.size()).map_err(|cause| json.damaged(cause))?;
            Init::zeros().check_room(needed)?;
            let (vocabulary, module, start) = (tokenizer.size(), gpt2::module, Some(tokenizer.start()));
            let architecture = Architecture { config, vocabulary, module, prefix: "", unused: vec![], harmless: "" };
            let (ends, labels, source, shards) = (vec![], vec![], Source::default(), vec![weights]);
            Opened { architecture, tokenizer, ends, start, template: None, labels, source, shards, adapter: None }
        }
        _ => return Err(json.damaged("it has no config and vocabulary, and no base with its rank")),
    };
    opened.source.is_tuned = format >= TUNED_FORMAT;
    Ok(Opened { tokenizer: own.unwrap_or(opened.tokenizer), labels: labels.unwrap_or_default(), template, ..opened })
}

/// The files of a pretrained model, inside the checkpoint that has all of its weights.
struct Kept<'a>(BTreeMap<String, String>, &'a Path);

impl ModelFiles for Kept<'_> {
    fn fetch(&self, file: &str) -> Result<PathBuf> {
        Ok(self.1.join(DESCRIPTION).join(file))
    }

    fn read(&self, path: &Path) -> Result<String> {
        let text = self.0.iter().find(|(name, _)| path.ends_with(name));
        text.map(|(_, text)| text.clone()).ok_or_else(|| Error::file(path, "it is missing"))
    }

    fn first_of(&self, files: &[&'static str]) -> Result<Option<&'static str>> {
        Ok(files.iter().copied().find(|&file| self.0.contains_key(file)))
    }

    fn lack(&self, problem: &str) -> Error {
        Error::file(self.1, problem)
    }

    fn weights(&self) -> Result<Vec<TensorFile>> {
        Ok(vec![weights_in(self.1)?])
    }
}

impl Description {
    fn of(source: &Source, config: &Config, stack: &Encoder, tokenizer: &Tokenizer) -> Option<Self> {
        let (own, lora) = (tokenizer.kind::<Vocabulary>(), Some(stack.rank()).filter(|&rank| rank > 0));
        (source.is_tuned || own.is_some()).then(|| Self {
            format: if source.is_tuned { TUNED_FORMAT } else { USUAL_FORMAT },
            config: own.map(|_| config.clone()),
            vocabulary: own.map(|own| own.list.clone()),
            base: lora.map(|_| source.base.clone()),
            lora,
            files: (own.is_none() && lora.is_none()).then(|| (*source.files).clone()),
            ..Self::default()
        })
    }
}

impl Writer {
    /// Saves a model that was trained here, into a folder that holds no model yet. One with LoRA is saved only by its
    /// [`Trainer`](crate::train::Trainer::saving_to), which knows that the other weights are still the base model's.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        let blank = Gpt::build(self.model.config(), self.model.embedding.table.dim().1, &mut Init::zeros())?;
        if self.model.stack.rank() > 0 {
            return Err(Error::file(
                folder.as_ref(),
                "a model with LoRA is saved by its trainer's saving_to, or exported",
            ));
        }
        check_layers(&self.model, &blank, folder.as_ref())?;
        save(&Folder::claim(folder.as_ref(), false)?, self, &self.model, None)
    }
}

/// `$more` is what its description has that the other's has not.
macro_rules! saved {
    ($whole:ty, $model:ty, |$this:ident| $field:ident: $more:expr) => {
        impl Saved for $whole {
            type Model = $model;

            fn reopen(folder: &Path) -> Result<Self> {
                Self::load(folder)
            }

            fn model(&self) -> &$model {
                &self.model
            }

            fn model_mut(&mut self) -> &mut $model {
                &mut self.model
            }

            fn tokenizers(&self) -> Vec<&Tokenizer> {
                vec![&self.tokenizer]
            }

            fn description(&self) -> Option<impl Serialize> {
                let ($this, model) = (self, &self.model);
                let common = Description::of(&self.source, &model.config, &model.stack, &self.tokenizer)?;
                let mut json = serde_json::json!(Description { $field: $more, ..common });
                json.as_object_mut()?.retain(|_, value| !value.is_null());
                Some(json)
            }

            fn base(&self) -> Option<&Path> {
                (self.model.stack.rank() > 0).then_some(&self.source.base.model)
            }

            fn place(ours: &str) -> Place {
                own_place(ours)
            }
        }
    };
}
saved!(Writer, Gpt, |writer| template: writer.template.as_ref().map(|template| template.jinja.clone()));
saved!(Classifier, Sorter, |classifier| labels: Some(classifier.labels.clone()));
