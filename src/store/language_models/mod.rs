//! Opening, saving and exporting GPTs, BERTs and classifiers.

mod base;
mod bert;
mod checkpoint;
mod export;
mod gpt2;
mod llama;
mod opened;
mod own;
mod weights;

use std::path::Path;

pub(crate) use self::base::{get_ready, usual_rank};
pub use self::export::Export;
use self::opened::Opened;
use super::origin::{Family, Origin, name};
use super::settings::Settings;
use super::tokenizer;
use crate::error::{Error, Result};
use crate::generate::{Classifier, Filler, Writer};
use crate::models::{Bert, Gpt, Sorter};
use crate::text::pretrained::Pretrained;
use crate::text::{Message, Tokenizer};

impl Family {
    /// That of the model in a folder or on the hub. It reads only the model's settings.
    pub fn of(model: &Path) -> Result<Self> {
        Origin::open(model, |origin| match origin {
            Origin::Checkpoint(folder) => Ok(super::checkpoint::Json::of(folder)?.family()),
            Origin::Pretrained(files) => Ok(Settings::of(files, None)?.1),
        })
    }
}

impl Writer {
    /// Opens a checkpoint folder, or a GPT-2 or Llama model from its folder or by its hub id, such as
    /// `openai-community/gpt2`.
    pub fn load(model: impl AsRef<Path>) -> Result<Self> {
        Self::open(model.as_ref(), false)
    }

    /// Opens a chat model, such as `HuggingFaceTB/SmolLM2-135M-Instruct`. Each prompt becomes a user's turn in the
    /// model's own template.
    pub fn load_chat(model: impl AsRef<Path>) -> Result<Self> {
        let writer = Self::open(model.as_ref(), true)?;
        writer.encode_turns(&[Message::new("user", "A trial.")], true).map(|_| writer)
    }

    fn open(path: &Path, answers: bool) -> Result<Self> {
        let mut opened = Opened::of(path, None, Some(Family::Writer), answers)?;
        let model = opened.read(Gpt::build, |gpt| &mut gpt.stack, false)?;
        let Opened { tokenizer, ends, start, template, source, .. } = opened;
        let mut writer = Self { model, tokenizer, ends, start, template: None, answers, name: name(path), source };
        template.inspect(|jinja| writer.set_template(jinja));
        Ok(writer)
    }
}

impl Filler {
    /// Opens a BERT from its folder or by its hub id, such as `google-bert/bert-base-chinese`.
    pub fn load(model: impl AsRef<Path>) -> Result<Self> {
        let (path, mut opened) = (model.as_ref(), Opened::of(model.as_ref(), None, Some(Family::Filler), false)?);
        let mask = opened.tokenizer.kind().and_then(|own: &Pretrained| own.inner.token_to_id("[MASK]"));
        let mask = mask.ok_or_else(|| Error::file(path, "its tokenizer has no [MASK]"))? as usize;
        let model = opened.read(Bert::build, |bert| &mut bert.stack, false)?;
        Ok(Self { model, tokenizer: opened.tokenizer, mask, name: name(path) })
    }
}

impl Classifier {
    /// Opens a classifier that was trained here, or a BERT, GPT-2 or Llama `ForSequenceClassification` of transformers.
    pub fn load(model: impl AsRef<Path>) -> Result<Self> {
        let opened = Opened::of(model.as_ref(), None, Some(Family::Classifier), false)?;
        Self::with_labels(opened.labels.clone(), opened, 0)
    }

    /// Any GPT or BERT, with a new last layer unless it has these labels already.
    pub(crate) fn on(model: &Path, labels: Vec<String>, seed: u64) -> Result<Self> {
        let opened = Opened::of(model, None, None, false)?;
        let is_same = labels.len() == opened.labels.len() && labels.iter().all(|label| opened.labels.contains(label));
        Self::with_labels(if is_same { opened.labels.clone() } else { labels }, opened, seed)
    }

    fn with_labels(labels: Vec<String>, mut opened: Opened, seed: u64) -> Result<Self> {
        opened.architecture.unused.extend(["cls.", "head.", "output.table", "classifier.", "score."]);
        let build = |config: &_, vocabulary, init: &mut _| Sorter::build(config, vocabulary, labels.len(), init, seed);
        let model = opened.read(build, |sorter| &mut sorter.stack, labels != opened.labels)?;
        Ok(Self { model, tokenizer: opened.tokenizer, labels, source: opened.source })
    }
}

impl Tokenizer {
    /// The tokenizer of a pretrained GPT or BERT, without its weights.
    pub fn load(model: impl AsRef<Path>) -> Result<Self> {
        Origin::open(model.as_ref(), |origin| {
            if let Origin::Pretrained(files) = origin
                && let (settings, Family::Writer | Family::Filler | Family::Classifier) = Settings::of(files, None)?
            {
                return Ok(Self::of(tokenizer::read(files, &settings, usize::MAX)?));
            }
            Err(Error::file(model.as_ref(), "it is no pretrained GPT or BERT; load the model, which has its tokenizer"))
        })
    }
}
