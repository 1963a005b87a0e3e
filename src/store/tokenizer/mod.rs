//! A pretrained model's tokenizer, put together from its files as transformers 5 does it.

mod added;
mod class;

use serde_json::{Value, json};
use tokenizers::ModelWrapper;
use tokenizers::processors::template::TemplateProcessing;

use self::added::Added;
use self::class::Class;
use super::model_files::ModelFiles;
use super::settings::Settings;
use crate::error::{Error, Result};
use crate::text::pretrained::Pretrained;

pub(super) const FILE: &str = "tokenizer.json";
pub(super) const TOKENIZER_CONFIG: &str = "tokenizer_config.json";

/// Read elsewhere, by another class only, or for batches, pairs and lengths, which are the caller's affair.
/// transformers passes over `add_bos_token` and `add_eos_token` where there is a tokenizer.json.
const HARMLESS: &str = "*_token added_tokens_decoder additional_special_tokens extra_special_tokens chat_template \
    add_prefix_space legacy do_lower_case strip_accents tokenize_chinese_chars do_basic_tokenize never_split errors \
    extra_ids use_default_system_prompt spaces_between_special_tokens sp_model_kwargs trim_offsets from_slow use_fast \
    *max_length max_len padding* pad_to_multiple_of pad_token_type_id stride truncation* model_input_names backend \
    is_local local_files_only name_or_path *_file vocab_size processor_class response_schema response_template \
    chat_control_tokens model_specific_special_tokens full_tokenizer_file";

/// `vocabulary` is the number of columns in the model's table.
pub(super) fn read(files: &dyn ModelFiles, model: &Settings, vocabulary: usize) -> Result<Pretrained> {
    if files.first_of(&[FILE])?.is_none() {
        return Err(files.lack(&format!(
            "it has no {FILE}, and vocab.txt, vocab.json or a SentencePiece model is not read in its place; in Python, \
             AutoTokenizer.from_pretrained(MODEL).save_pretrained(FOLDER) writes one"
        )));
    }
    let path = files.fetch(FILE)?;
    let (mut file, own) = (Settings::read(files, path.clone())?.json, Settings::optional(files, TOKENIZER_CONFIG)?);
    let damaged = |cause: &dyn std::fmt::Display| {
        Error::file(&path, format!("not a whole tokenizer ({cause}); delete it and fetch it again"))
    };
    if !file["model"].is_object() {
        return Err(damaged(&"it has no model"));
    }
    let steps = ["normalizer", "pre_tokenizer", "post_processor", "decoder"].map(|step| file[step].to_string());
    let class = Class::of(&own, model, steps.concat().contains("\"ByteLevel\""))?;
    let Added { roles, tokens } = Added::read(files, &file, &own, class)?;
    class.rebuild(&mut file, &own, roles.get("unk_token").map(String::as_str))?;
    // Either would change the text in silence.
    (file["padding"], file["truncation"]) = (Value::Null, Value::Null);
    let mut inner = tokenizers::Tokenizer::from_bytes(file.to_string()).map_err(|cause| damaged(&cause))?;
    if inner.get_vocab_size(false) > vocabulary {
        return Err(Error::file(&model.path, format!("vocab_size is {vocabulary}, too few for the tokenizer's ids")));
    }
    inner.add_tokens(&tokens);
    inner.set_encode_special_tokens(own.get("split_special_tokens", false, "true or false")?);

    let id = |role: &str| inner.token_to_id(roles.get(role)?);
    let (start, end) = (id("cls_token").or(id("bos_token")), id("sep_token").or(id("eos_token")));
    let frame = match class {
        Class::Bert => Some(("start $A end", vec![("start", start.unwrap_or(2)), ("end", end.unwrap_or(3))])),
        Class::T5 => Some(("$A end", vec![("end", id("eos_token").unwrap_or(1))])),
        _ => None,
    };
    if let Some((template, ids)) = frame {
        let mut frame = TemplateProcessing::builder();
        let frame = frame.try_single(template).map_err(|cause| damaged(&cause))?.special_tokens(ids).build();
        inner.with_post_processor(Some(frame.map_err(|cause| damaged(&cause))?));
    }
    let tidies = own.get("clean_up_tokenization_spaces", false, "true or false")?;
    own.require(&[
        ("sanitize_control_tokens", json!(false)),
        ("fix_mistral_regex", json!(false)),
        ("clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output", json!(false)),
    ])?;
    own.refuse_others(&[HARMLESS])?;
    let (tidies, [start, end]) =
        (tidies && !matches!(inner.get_model(), ModelWrapper::BPE(_)), [start, end].map(|id| id.unwrap_or(0) as usize));
    Ok(Pretrained { inner, roles, start, end, tidies })
}
