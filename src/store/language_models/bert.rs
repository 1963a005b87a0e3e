//! BERT: its settings and its tensors' names.

use serde_json::json;

use super::weights::Architecture;
use crate::config::Config;
use crate::error::Result;
use crate::limits::MAX_TOKENS;
use crate::store::settings::Settings;
use crate::store::torch::Form;

/// Other classes, such as BertModel, have no layer that guesses tokens.
pub(super) fn check_guesses(settings: &Settings) -> Result<()> {
    let classes: Vec<String> = settings.get("architectures", vec!["BertForMaskedLM".into()], "a list of names")?;
    let guesses = classes.iter().any(|class| ["BertForMaskedLM", "BertForPreTraining"].contains(&class.as_str()));
    if guesses { Ok(()) } else { Err(settings.unsupported("architectures", "BertForMaskedLM or BertForPreTraining")) }
}

pub(super) fn architecture(settings: &Settings) -> Result<Architecture> {
    settings.require(&[
        ("position_embedding_type", json!("absolute")),
        ("hidden_act", json!("gelu")),
        ("type_vocab_size", json!(2)),
        ("is_decoder", json!(false)),
        ("tie_word_embeddings", json!(true)),
    ])?;
    let context = settings.number("max_position_embeddings", 512)?;
    if context > MAX_TOKENS {
        return Err(settings.unsupported("max_position_embeddings", format!("a number up to {MAX_TOKENS}")));
    }
    let (width, heads) = (settings.number("hidden_size", 768)?, settings.number("num_attention_heads", 12)?);
    let config = Config {
        hidden: settings.number("intermediate_size", 3072)?,
        norm_epsilon: settings.get("layer_norm_eps", 1e-12, "a number")?,
        context,
        ..Config::bert().sized(width, heads, settings.number("num_hidden_layers", 12)?)
    };
    // The first two tell whether one sentence follows another.
    let unused = vec!["pooler.", "cls.seq_relationship.", "position_ids", "cls.predictions.decoder.bias"];
    let (vocabulary, harmless) = (settings.number("vocab_size", 30_522)?, "directionality pooler_* output_past");
    Ok(Architecture { config, vocabulary, module, prefix: "bert.", unused, harmless })
}

fn module(ours: &[&str]) -> (String, Option<Form>) {
    let name = match *ours {
        ["blocks", block, layer, part, _] => {
            let inner = match (layer, part) {
                (_, "w_q") => "attention.self.query",
                (_, "w_k") => "attention.self.key",
                (_, "w_v") => "attention.self.value",
                (_, "w_o") => "attention.output.dense",
                (_, "w_u") => "intermediate.dense",
                (_, "w_2") => "output.dense",
                ("around_self_attention", _) => "attention.output.LayerNorm",
                _ => "output.LayerNorm",
            };
            &format!("encoder.layer.{block}.{inner}")
        }
        ["embedding", _] => "embeddings.word_embeddings",
        ["positions", _] => "embeddings.position_embeddings",
        ["sentences", _] => "embeddings.token_type_embeddings",
        ["first_norm", _] => "embeddings.LayerNorm",
        ["pooler", _] => "pooler.dense",
        ["head", _] => "classifier",
        ["w_p", _] => "cls.predictions.transform.dense",
        ["guess_norm", _] => "cls.predictions.transform.LayerNorm",
        ["output", _] => "cls.predictions.decoder",
        _ => "cls.predictions",
    };
    (name.into(), None)
}
