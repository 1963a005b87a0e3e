//! Opening and saving GPTs and BERTs. A pretrained one's settings come first, so that a model that cannot run is
//! refused before its weights are downloaded.

mod bert;
mod checkpoint;
mod gpt2;
mod llama;
mod text_settings;
mod weights;

use std::path::Path;

use self::text_settings::{ends, template, tokenizer};
use self::weights::{Architecture, read};
use super::model_files::ModelFiles;
use super::origin::{Family, Origin, name};
use super::settings::Settings;
use crate::engine::random::Init;
use crate::error::{Error, Result};
use crate::generate::{Filler, Writer};
use crate::models::{Bert, Gpt, weights_needed};
use crate::parts::AttentionKind;
use crate::steps::Transformer;
use crate::text::Tokenizer;

#[cfg(feature = "cli")]
impl Family {
    /// Reads only the model's settings.
    pub fn of(model: &Path) -> Result<Self> {
        match Origin::of(model)? {
            Origin::Checkpoint(folder) => Ok(super::checkpoint::Json::of(folder)?.family()),
            Origin::Pretrained(files) => Ok(Settings::of(&*files, None)?.1),
        }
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
        Self::open(model.as_ref(), true)
    }

    fn open(model: &Path, chat: bool) -> Result<Self> {
        let writer = match Origin::of(model)? {
            Origin::Checkpoint(_) if chat => {
                return Err(Error::file(model, "a model that was trained here has no chat template"));
            }
            Origin::Checkpoint(folder) => checkpoint::open(folder)?,
            Origin::Pretrained(files) => pretrained_writer(&*files, chat)?,
        };
        Ok(Self { name: name(model), ..writer })
    }
}

fn pretrained_writer(files: &dyn ModelFiles, chat: bool) -> Result<Writer> {
    let (settings, _) = Settings::of(files, Some(Family::Writer))?;
    let is_gpt2 = settings.json["model_type"] == "gpt2";
    let architecture = if is_gpt2 { gpt2::architecture(&settings)? } else { llama::architecture(&settings)? };
    let ends = ends(files, &settings)?;
    let template = chat.then(|| template(files)).transpose()?;
    let tokenizer = checked(files, &settings, &architecture, AttentionKind::Decoder)?;
    let model = read(files, architecture, |config, vocabulary| Gpt::build(config, vocabulary, &mut Init::zeros()))?;
    Ok(Writer { model, tokenizer, ends, template, name: None })
}

impl Filler {
    /// Opens a BERT from its folder or by its hub id, such as `google-bert/bert-base-chinese`.
    pub fn load(model: impl AsRef<Path>) -> Result<Self> {
        let files = match Origin::of(model.as_ref())? {
            Origin::Pretrained(files) => files,
            Origin::Checkpoint(folder) => return Err(super::checkpoint::Json::of(folder)?.wrong_family()),
        };
        let (settings, _) = Settings::of(&*files, Some(Family::Filler))?;
        let architecture = bert::architecture(&settings)?;
        let tokenizer = checked(&*files, &settings, &architecture, AttentionKind::Encoder)?;
        let mask = tokenizer.id_of("[MASK]").ok_or_else(|| files.lack("its tokenizer has no [MASK]"))?;
        let bert =
            read(&*files, architecture, |config, vocabulary| Bert::build(config, vocabulary, &mut Init::zeros()))?;
        Ok(Self { model: bert, tokenizer, mask, name: name(model.as_ref()) })
    }
}

impl Tokenizer {
    /// The tokenizer of a pretrained GPT or BERT, without its weights.
    pub fn load(model: impl AsRef<Path>) -> Result<Self> {
        if let Origin::Pretrained(files) = Origin::of(model.as_ref())?
            && let (settings, Family::Writer | Family::Filler) = Settings::of(&*files, None)?
        {
            return tokenizer(&*files, &settings);
        }
        Err(Error::file(model.as_ref(), "it is no pretrained GPT or BERT; load the model, which has its tokenizer"))
    }
}

/// The tokenizer, once it is known that the model fits in memory and has a column for each of its ids.
fn checked(
    files: &dyn ModelFiles,
    settings: &Settings,
    model: &Architecture,
    half: AttentionKind,
) -> Result<Tokenizer> {
    // Four bytes for each, and half as much again for reading it and running it.
    Transformer::check_room(weights_needed(&model.config, half, model.vocabulary)?, 6)?;
    let tokenizer = tokenizer(files, settings)?;
    if tokenizer.size() > model.vocabulary {
        let problem = format!("vocab_size is {}, too few for the tokenizer's ids", model.vocabulary);
        return Err(Error::file(&settings.path, problem));
    }
    Ok(tokenizer)
}
