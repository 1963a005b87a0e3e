//! What a pretrained model's files say of text: its tokenizer, its chat template, and where writing ends.

use std::sync::Arc;

use serde_json::{Value, json};
use tokenizers::pre_tokenizers::byte_level::ByteLevel;
use tokenizers::{NormalizerWrapper, PreTokenizerWrapper};

use crate::error::{Error, Result};
use crate::generate::chat::Template;
use crate::store::model_files::ModelFiles;
use crate::store::settings::Settings;
use crate::text::Tokenizer;
use crate::text::subwords::read_tokenizer;
use crate::text::tokenizer::Kind;
use crate::text::verbatim::Verbatim;

const TOKENIZER_CONFIG: &str = "tokenizer_config.json";

/// A file that a model need not have reads as one with no settings.
fn optional(files: &dyn ModelFiles, file: &'static str) -> Result<Settings> {
    files.optional(file)?.map_or(Ok(Settings { json: Value::Null, path: file.into() }), Settings::read)
}

pub(super) fn tokenizer(files: &dyn ModelFiles, settings: &Settings) -> Result<Tokenizer> {
    let mut inner = read_tokenizer(&files.fetch("tokenizer.json")?)?;
    // As in transformers 5, these settings overrule the tokenizer's own file.
    let overrule = optional(files, TOKENIZER_CONFIG)?;
    let flag = |name, default| overrule.get(name, default, "true or false");
    if let Some(&NormalizerWrapper::BertNormalizer(mut normalizer)) = inner.get_normalizer() {
        normalizer.lowercase = flag("do_lower_case", normalizer.lowercase)?;
        normalizer.handle_chinese_chars = flag("tokenize_chinese_chars", normalizer.handle_chinese_chars)?;
        normalizer.strip_accents = overrule.get("strip_accents", normalizer.strip_accents, "true or false")?;
        inner.with_normalizer(Some(normalizer));
    }
    let bytes = match (inner.get_pre_tokenizer(), overrule.json["tokenizer_class"].as_str()) {
        (Some(&PreTokenizerWrapper::ByteLevel(bytes)), _) => Some(bytes),
        (_, Some("GPT2Tokenizer" | "GPT2TokenizerFast")) => Some(ByteLevel::new(false, true, true)),
        _ => None,
    };
    if let Some(bytes) = bytes {
        inner.with_pre_tokenizer(Some(bytes.add_prefix_space(flag("add_prefix_space", bytes.add_prefix_space)?)));
    }
    let id = |token, name| match inner.token_to_id(token) {
        Some(id) => Ok(id as usize),
        None => ids(settings, name).map(|ids| ids.first().copied().unwrap_or(0)),
    };
    let (start, end) = (id("[CLS]", "bos_token_id")?, id("[SEP]", "eos_token_id")?);
    Ok(Tokenizer(Kind::Verbatim(Arc::new(Verbatim { inner, start, end }))))
}

/// A setting that is one id or a list of them.
fn ids(settings: &Settings, name: &str) -> Result<Vec<usize>> {
    settings.json[name]
        .as_u64()
        .map_or_else(|| settings.get(name, Vec::new(), "an id or a list"), |id| Ok(vec![id as usize]))
}

/// The ids that end a text. Sampling is the caller's choice, but anything else that would change the text is refused.
pub(super) fn ends(files: &dyn ModelFiles, settings: &Settings) -> Result<Vec<usize>> {
    let generation = optional(files, "generation_config.json")?;
    let generation = if generation.json.is_null() { settings } else { &generation };
    generation.require(&[
        ("num_beams", json!(1)),
        ("repetition_penalty", json!(1)),
        ("no_repeat_ngram_size", json!(0)),
        ("min_length", json!(0)),
        ("min_new_tokens", json!(0)),
        ("typical_p", json!(1)),
        ("epsilon_cutoff", json!(0)),
        ("eta_cutoff", json!(0)),
        ("min_p", json!(0)),
        ("penalty_alpha", json!(0)),
        ("suppress_tokens", json!([])),
        ("begin_suppress_tokens", json!([])),
        ("bad_words_ids", Value::Null),
        ("sequence_bias", Value::Null),
        ("stop_strings", Value::Null),
        ("forced_bos_token_id", Value::Null),
        ("forced_eos_token_id", Value::Null),
        ("exponential_decay_length_penalty", Value::Null),
    ])?;
    ids(generation, "eos_token_id")
}

pub(super) fn template(files: &dyn ModelFiles) -> Result<Template> {
    let settings = optional(files, TOKENIZER_CONFIG)?;
    let jinja = match files.optional("chat_template.jinja")? {
        Some(path) => Some(std::fs::read_to_string(&path).map_err(Error::io(&path))?),
        None => settings.get("chat_template", None, "one template")?,
    };
    let jinja = jinja.ok_or_else(|| files.lack("it has no chat template, so it only goes on with a text"))?;
    let entries = settings.json.as_object().into_iter().flatten().filter(|(name, _)| name.ends_with("_token"));
    let special_tokens = entries.map(|(name, token)| (name.clone(), token.get("content").unwrap_or(token).clone()));
    let template = Template { jinja, special_tokens: special_tokens.collect() };
    template.prompt("A trial.").map(|_| template)
}
