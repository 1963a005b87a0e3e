//! All of a model but its weights. These come last, so that a model that cannot run is refused before they are
//! downloaded.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;

use super::weights::Architecture;
use super::{bert, checkpoint};
use crate::error::Result;
use crate::generate::template::NO_TEMPLATE;
use crate::generate::{Base, Source};
use crate::limits::MAX_LABELS;
use crate::models::{half, weights_needed};
use crate::store::model_files::{CONFIG, ModelFiles};
use crate::store::origin::{Family, Origin};
use crate::store::settings::Settings;
use crate::store::tensors::TensorFile;
use crate::store::tokenizer::TOKENIZER_CONFIG;
use crate::store::{generation, tokenizer};
use crate::text::Tokenizer;
use crate::text::pretrained::Pretrained;

pub(super) const TEMPLATE: &str = "chat_template.jinja";
pub(super) const GENERATION: &str = "generation_config.json";
/// What goes with a model when it is saved or exported.
const KEPT: [&str; 6] =
    [CONFIG, GENERATION, tokenizer::FILE, TOKENIZER_CONFIG, "special_tokens_map.json", "added_tokens.json"];

pub(super) struct Opened {
    pub architecture: Architecture,
    pub tokenizer: Tokenizer,
    pub ends: Vec<usize>,
    pub start: Option<usize>,
    pub template: Option<String>,
    pub labels: Vec<String>,
    pub source: Source,
    pub shards: Vec<TensorFile>,
    /// LoRA's rank, and the file of what was trained.
    pub adapter: Option<(usize, TensorFile)>,
}

impl Opened {
    /// A model of the `wanted` family, or any GPT or BERT. One that `answers` must have a template.
    pub fn of(model: &Path, commit: Option<&str>, wanted: Option<Family>, answers: bool) -> Result<Self> {
        let mut opened = Origin::open_at(model, commit, |origin| match origin {
            Origin::Checkpoint(folder) => checkpoint::open(folder, wanted, answers),
            Origin::Pretrained(files) => Self::pretrained(files, wanted, answers),
        })?;
        if opened.adapter.is_none() {
            opened.source.weights = opened.shards.iter().map(|shard| shard.path.clone()).collect();
            opened.source.base.model = model.canonicalize().unwrap_or(opened.source.base.model);
        }
        Ok(opened)
    }

    pub fn pretrained(files: &dyn ModelFiles, wanted: Option<Family>, answers: bool) -> Result<Self> {
        let (settings, family) = Settings::of(files, wanted)?;
        if wanted == Some(Family::Filler) {
            bert::check_guesses(&settings)?;
        }
        let architecture = Architecture::of(&settings)?;
        let Architecture { ref config, vocabulary, harmless, .. } = architecture;
        settings.unread().check_room(weights_needed(config, half(config), vocabulary)?)?;
        let (ends, start) = if config.decoder_blocks == 0 {
            generation::pass_over(&settings, harmless).map(|()| (Vec::new(), None))?
        } else {
            let writing = generation::read(files, &settings, harmless)?;
            let starts = [writing.ids("bos_token_id")?, settings.ids("bos_token_id")?].concat();
            (writing.ids("eos_token_id")?, starts.first().copied())
        };
        let labels = if family == Family::Classifier { labels(&settings)? } else { Vec::new() };
        let (own, template) = (tokenizer::read(files, &settings, vocabulary)?, chat_template(files)?);
        if answers && template.is_none() {
            return Err(files.lack(NO_TEMPLATE));
        }
        let end = ends.first().copied().unwrap_or(own.end);
        let tokenizer = Tokenizer::of(Pretrained { start: start.unwrap_or(own.start), end, ..own });
        let mut kept = BTreeMap::new();
        for name in KEPT {
            kept.extend(
                files.optional(name)?.map(|path| files.read(&path)).transpose()?.map(|text| (name.into(), text)),
            );
        }
        let (shards, (model, commit)) = (files.weights()?, files.id_and_commit().unzip());
        let base = Base { model: model.unwrap_or_default().into(), commit, sha256: String::new() };
        let source = Source { files: kept.into(), base, ..Source::default() };
        Ok(Self { architecture, tokenizer, ends, start, template, labels, source, shards, adapter: None })
    }
}

fn labels(settings: &Settings) -> Result<Vec<String>> {
    settings.require(&[("problem_type", json!("single_label_classification"))])?;
    let unnamed = (0..settings.number("num_labels", 2)?.min(MAX_LABELS + 1)).map(|id| (id, format!("LABEL_{id}")));
    let names: BTreeMap<usize, serde_json::Value> =
        settings.get("id2label", unnamed.map(|(id, name)| (id, name.into())).collect(), "a name for each id")?;
    if !(2..=MAX_LABELS).contains(&names.len()) || !names.keys().copied().eq(0..names.len()) {
        return Err(settings.unsupported("id2label", format!("a list of 2 to {MAX_LABELS} labels, counted from 0,")));
    }
    Ok(names.values().map(|name| name.as_str().map_or(name.to_string(), String::from)).collect())
}

/// Of several, the one that is called `default`.
fn chat_template(files: &dyn ModelFiles) -> Result<Option<String>> {
    if let Some(path) = files.optional(TEMPLATE)? {
        return files.read(&path).map(Some);
    }
    let own = &Settings::optional(files, TOKENIZER_CONFIG)?.json["chat_template"];
    let listed = own.as_array().into_iter().flatten().find(|named| named["name"] == "default");
    Ok(own.as_str().or(own["default"].as_str()).or_else(|| listed?["template"].as_str()).map(String::from))
}
