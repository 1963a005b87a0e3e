//! Llama, whose design SmolLM2 has: its settings and its tensors' names.

use serde_json::json;

use super::weights::Architecture;
use crate::config::{Config, Positions};
use crate::error::Result;
use crate::limits::MAX_TOKENS;
use crate::store::settings::Settings;
use crate::store::torch::Form;

pub(super) fn architecture(settings: &Settings) -> Result<Architecture> {
    let (width, heads) = (settings.number("hidden_size", 4096)?, settings.number("num_attention_heads", 32)?);
    settings.require(&[
        ("hidden_act", json!("silu")),
        ("attention_bias", json!(false)),
        ("mlp_bias", json!(false)),
        ("head_dim", json!(width / heads.max(1))),
        ("rope_interleaved", json!(false)),
        ("partial_rotary_factor", json!(1)),
        ("is_causal", json!(true)),
    ])?;
    let config = Config {
        hidden: settings.number("intermediate_size", 11_008)?,
        key_heads: Some(settings.number("num_key_value_heads", heads)?),
        positions: Positions::Rotary { base: rotary_base(settings)? },
        norm_epsilon: settings.get("rms_norm_eps", 1e-6, "a number")?,
        tied_output: settings.get("tie_word_embeddings", false, "true or false")?,
        context: settings.number("max_position_embeddings", 2048)?.min(MAX_TOKENS),
        ..Config::smollm2().sized(width, heads, settings.number("num_hidden_layers", 32)?)
    };
    let unused = vec!["rotary_emb.inv_freq"];
    let (vocabulary, harmless) = (settings.number("vocab_size", 32_000)?, "pretraining_tp is_llama_config is_decoder");
    Ok(Architecture { config, vocabulary, module, prefix: "model.", unused, harmless })
}

/// transformers 4 writes `rope_theta` and `rope_scaling`, and transformers 5 puts both into `rope_parameters`.
fn rotary_base(settings: &Settings) -> Result<u32> {
    let mut base: f64 = settings.get("rope_theta", 10_000.0, "a number")?;
    for name in ["rope_parameters", "rope_scaling"] {
        let inner = Settings::new(settings.value(name).clone(), settings.path.clone());
        let plain = [("rope_type", json!("default")), ("type", json!("default")), ("partial_rotary_factor", json!(1))];
        inner.require(&plain).map_err(|_| settings.unsupported(name, "the default rope_type, on whole heads,"))?;
        base = inner.get("rope_theta", base, "a number")?;
        inner.refuse_others(&[])?;
    }
    let is_whole = f64::from(base as u32) == base;
    is_whole.then_some(base as u32).ok_or_else(|| settings.unsupported("rope_theta", "a whole number"))
}

fn module(ours: &[&str]) -> (String, Option<Form>) {
    let name = match *ours {
        ["blocks", block, layer, part, _] => {
            let inner = match (layer, part) {
                ("self_attention", _) => &format!("self_attn.{}_proj", part.trim_start_matches("w_")),
                (_, "w_u") => "mlp.up_proj",
                (_, "w_g") => "mlp.gate_proj",
                (_, "w_2") => "mlp.down_proj",
                ("around_self_attention", _) => "input_layernorm",
                _ => "post_attention_layernorm",
            };
            &format!("layers.{block}.{inner}")
        }
        ["embedding", _] => "embed_tokens",
        ["final_norm", _] => "norm",
        ["head", _] => "score",
        _ => "lm_head",
    };
    (name.into(), None)
}
