//! GPT-2: its settings and its tensors' names.

use serde_json::json;

use super::weights::Architecture;
use crate::config::{Activation, Config};
use crate::error::Result;
use crate::limits::MAX_TOKENS;
use crate::store::settings::Settings;
use crate::store::torch::Form;

pub(super) fn architecture(settings: &Settings) -> Result<Architecture> {
    let (width, context) = (settings.number("n_embd", 768)?, settings.number("n_positions", 1024)?);
    if context > MAX_TOKENS {
        return Err(settings.unsupported("n_positions", format!("a number up to {MAX_TOKENS}")));
    }
    let config = Config {
        hidden: settings.number("n_inner", width.saturating_mul(4))?,
        activation: activation(settings)?,
        scale: settings.get("scale_attn_weights", true, "true or false")?,
        norm_epsilon: settings.get("layer_norm_epsilon", 1e-5, "a number")?,
        tied_output: settings.get("tie_word_embeddings", true, "true or false")?,
        context,
        ..Config::gpt2().sized(width, settings.number("n_head", 12)?, settings.number("n_layer", 12)?)
    };
    // The last four are transformers' other names for settings above.
    settings.require(&[
        ("scale_attn_by_inverse_layer_idx", json!(false)),
        ("is_causal", json!(true)),
        ("hidden_size", json!(width)),
        ("max_position_embeddings", json!(context)),
        ("num_attention_heads", json!(config.heads)),
        ("num_hidden_layers", json!(config.decoder_blocks)),
    ])?;
    // Older files store the causal mask.
    let unused = vec![".attn.bias", ".attn.masked_bias"];
    Ok(Architecture {
        config,
        vocabulary: settings.number("vocab_size", 50_257)?,
        module,
        prefix: "transformer.",
        unused,
        harmless: "n_ctx n_special predict_special_tokens summary_* reorder_and_upcast_attn output_past is_decoder",
    })
}

fn activation(settings: &Settings) -> Result<Activation> {
    match settings.value("activation_function").as_str().unwrap_or("gelu_new") {
        "gelu" => Ok(Activation::Gelu),
        "gelu_new" | "gelu_pytorch_tanh" => Ok(Activation::GeluTanh),
        "relu" => Ok(Activation::Relu),
        _ => Err(settings.unsupported("activation_function", "gelu, gelu_new, gelu_pytorch_tanh or relu")),
    }
}

pub(super) fn module(ours: &[&str]) -> (String, Option<Form>) {
    let ["blocks", block, layer, part, leaf] = *ours else {
        let name = match ours[0] {
            "embedding" => "wte",
            "positions" => "wpe",
            "final_norm" => "ln_f",
            "head" => "score",
            _ => "lm_head",
        };
        return (name.into(), None);
    };
    let name = match (layer, part) {
        (_, "w_q" | "w_k" | "w_v") => "attn.c_attn",
        (_, "w_o") => "attn.c_proj",
        (_, "w_u") => "mlp.c_fc",
        (_, "w_2") => "mlp.c_proj",
        ("around_self_attention", _) => "ln_1",
        _ => "ln_2",
    };
    // GPT-2 stores each matrix transposed.
    (format!("h.{block}.{name}"), (leaf == "w").then_some(Form::Transposed))
}
