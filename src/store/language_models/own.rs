//! A GPT that was made here, in the files that transformers has for a model's settings and tokenizer.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::weights::Architecture;
use crate::config::{Activation, Config, Positions};
use crate::error::{Error, Result};
use crate::store::model_files::CONFIG;
use crate::store::settings::Settings;
use crate::store::tokenizer::{FILE, TOKENIZER_CONFIG};
use crate::text::byte_pairs::vocabulary::Vocabulary;
use crate::text::byte_pairs::words::WORD;
use crate::text::pretrained::spelling_of_bytes;

/// `end` is the id that ends an answer, in a model that answers.
pub(super) fn files(config: &Config, vocabulary: &Vocabulary, end: Option<usize>) -> Result<BTreeMap<String, Value>> {
    let mut names: Vec<String> = spelling_of_bytes().into_iter().map(String::from).collect();
    let mut own = json!({"tokenizer_class": "PreTrainedTokenizerFast", "model_max_length": config.context});
    if let Some(end) = end {
        names[end] = "<|end|>".into();
        own["eos_token"] = json!(names[end]);
    }
    let mut merges = Vec::new();
    for &(first, second) in vocabulary.pairs.merges() {
        merges.push(json!([names[first], names[second]]));
        names.push(format!("{}{}", names[first], names[second]));
    }
    let ids: Map<_, _> = names.iter().cloned().zip((0..).map(|id: usize| json!(id))).collect();
    let bytes = json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false, "use_regex": false});
    let words = json!({"type": "Split", "pattern": {"Regex": WORD}, "behavior": "Isolated", "invert": false});
    let tokenizer = json!({
        "version": "1.0", "added_tokens": [], "decoder": bytes,
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [words, bytes]},
        "model": {"type": "BPE", "vocab": ids, "merges": merges},
    });
    let model = settings(config, names.len(), end)?;
    Ok([(CONFIG.into(), model), (FILE.into(), tokenizer), (TOKENIZER_CONFIG.into(), own)].into())
}

/// As a GPT-2, or with rotary positions as a Llama. Reading them back shows whether it is one.
fn settings(config: &Config, vocabulary: usize, end: Option<usize>) -> Result<Value> {
    let Config { width, heads, hidden, context, decoder_blocks: blocks, norm_epsilon: epsilon, .. } = *config;
    let mut json = match (config.positions, config.activation) {
        (Positions::Rotary { base }, _) => json!({
            "model_type": "llama", "hidden_size": width, "num_attention_heads": heads, "num_hidden_layers": blocks,
            "num_key_value_heads": config.key_heads, "intermediate_size": hidden, "rope_theta": f64::from(base),
            "max_position_embeddings": context, "rms_norm_eps": epsilon,
        }),
        (_, bend) => json!({
            "model_type": "gpt2", "n_embd": width, "n_head": heads, "n_layer": blocks, "n_inner": hidden,
            "n_positions": context, "layer_norm_epsilon": epsilon, "scale_attn_weights": config.scale,
            "activation_function": if bend == Activation::GeluTanh { json!("gelu_new") } else { json!(bend) },
        }),
    };
    (json["vocab_size"], json["tie_word_embeddings"]) = (vocabulary.into(), config.tied_output.into());
    (json["bos_token_id"], json["eos_token_id"]) = (b'\n'.into(), end.into());
    let theirs = Architecture::of(&Settings::new(json.clone(), CONFIG.into()))?.config;
    let [ours, theirs] = [config, &theirs]
        .map(|config| json!(Config { dropout: 0.0, key_heads: config.key_heads.or(Some(heads)), ..config.clone() }));
    match ours.as_object().into_iter().flatten().find(|(name, value)| theirs[name] != **value) {
        Some((name, value)) => Err(Error::Setting(format!("transformers has no GPT with {name} = {value}"))),
        None => Ok(json),
    }
}
