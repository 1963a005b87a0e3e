//! Opening and saving GPTs and BERTs. A pretrained one's settings come first, so that a model that cannot run is
//! refused before its weights are downloaded.

mod bert;
mod checkpoint;
mod gpt2;
mod llama;
mod weights;

use std::path::Path;

use self::weights::read;
use super::model_files::ModelFiles;
use super::origin::{Family, Origin, name};
use super::settings::Settings;
use super::tokenizer::TOKENIZER_CONFIG;
use super::{generation, tokenizer};
use crate::error::{Error, Result};
use crate::generate::chat::Template;
use crate::generate::{Filler, Writer};
use crate::models::{Bert, Gpt, weights_needed};
use crate::parts::AttentionKind;
use crate::text::Tokenizer;
use crate::text::pretrained::Pretrained;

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
        Self::open(model.as_ref(), true)
    }

    fn open(model: &Path, chat: bool) -> Result<Self> {
        let writer = Origin::open(model, |origin| match origin {
            Origin::Checkpoint(_) if chat => {
                Err(Error::file(model, "a model that was trained here has no chat template"))
            }
            Origin::Checkpoint(folder) => checkpoint::open(folder),
            Origin::Pretrained(files) => pretrained_writer(files, chat),
        })?;
        Ok(Self { name: name(model), ..writer })
    }
}

fn pretrained_writer(files: &dyn ModelFiles, chat: bool) -> Result<Writer> {
    let (settings, _) = Settings::of(files, Some(Family::Writer))?;
    let is_gpt2 = settings.json["model_type"] == "gpt2";
    let architecture = if is_gpt2 { gpt2::architecture(&settings)? } else { llama::architecture(&settings)? };
    settings.unread().check_room(weights_needed(
        &architecture.config,
        AttentionKind::Decoder,
        architecture.vocabulary,
    )?)?;
    let writing = generation::read(files, &settings, architecture.harmless)?;
    let (ends, starts) = (writing.ids("eos_token_id")?, [writing.ids("bos_token_id")?, settings.ids("bos_token_id")?]);
    let (tokenizer, jinja) = (tokenizer::read(files, &settings, architecture.vocabulary)?, chat_template(files)?);
    let template = match jinja.as_ref().filter(|_| chat) {
        None if chat => return Err(files.lack("it has no chat template, so it only goes on with a text")),
        jinja => jinja.map(|jinja| Template::new(jinja, tokenizer.roles.clone())),
    };
    template.iter().try_for_each(|template| template.prompt("A trial.").map(drop))?;
    let (start, end) = (starts.concat().first().copied(), ends.first().copied().unwrap_or(tokenizer.end));
    let tokenizer = Tokenizer::of(Pretrained { start: start.unwrap_or(tokenizer.start), end, ..tokenizer });
    let model = read(files, architecture, |config, vocabulary| Gpt::build(config, vocabulary, &mut settings.unread()))?;
    Ok(Writer { model, tokenizer, ends, start, template, has_template: jinja.is_some(), name: None })
}

/// Of several, the one that is called `default`.
fn chat_template(files: &dyn ModelFiles) -> Result<Option<String>> {
    if let Some(path) = files.optional("chat_template.jinja")? {
        return std::fs::read_to_string(&path).map(Some).map_err(Error::io(&path));
    }
    let own = &Settings::optional(files, TOKENIZER_CONFIG)?.json["chat_template"];
    let listed = own.as_array().into_iter().flatten().find(|named| named["name"] == "default");
    Ok(own.as_str().or(own["default"].as_str()).or_else(|| listed?["template"].as_str()).map(String::from))
}

impl Filler {
    /// Opens a BERT from its folder or by its hub id, such as `google-bert/bert-base-chinese`.
    pub fn load(model: impl AsRef<Path>) -> Result<Self> {
        let filler = Origin::open(model.as_ref(), |origin| match origin {
            Origin::Pretrained(files) => pretrained_filler(files),
            Origin::Checkpoint(folder) => Err(super::checkpoint::Json::of(folder)?.wrong_family()),
        })?;
        Ok(Self { name: name(model.as_ref()), ..filler })
    }
}

fn pretrained_filler(files: &dyn ModelFiles) -> Result<Filler> {
    let (settings, _) = Settings::of(files, Some(Family::Filler))?;
    let architecture = bert::architecture(&settings)?;
    settings.unread().check_room(weights_needed(
        &architecture.config,
        AttentionKind::Encoder,
        architecture.vocabulary,
    )?)?;
    generation::pass_over(&settings, architecture.harmless)?;
    let tokenizer = tokenizer::read(files, &settings, architecture.vocabulary)?;
    let mask = tokenizer.inner.token_to_id("[MASK]").ok_or_else(|| files.lack("its tokenizer has no [MASK]"))? as usize;
    let model =
        read(files, architecture, |config, vocabulary| Bert::build(config, vocabulary, &mut settings.unread()))?;
    Ok(Filler { model, tokenizer: Tokenizer::of(tokenizer), mask, name: None })
}

impl Tokenizer {
    /// The tokenizer of a pretrained GPT or BERT, without its weights.
    pub fn load(model: impl AsRef<Path>) -> Result<Self> {
        Origin::open(model.as_ref(), |origin| {
            if let Origin::Pretrained(files) = origin
                && let (settings, Family::Writer | Family::Filler) = Settings::of(files, None)?
            {
                return Ok(Self::of(tokenizer::read(files, &settings, usize::MAX)?));
            }
            Err(Error::file(model.as_ref(), "it is no pretrained GPT or BERT; load the model, which has its tokenizer"))
        })
    }
}
