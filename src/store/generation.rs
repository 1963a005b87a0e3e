//! What a pretrained model's settings say of writing.

use serde_json::{Value, json};

use super::model_files::ModelFiles;
use super::settings::Settings;
use crate::error::Result;

/// Sampling and the length are the caller's choice. The rest matter only to a beam, or only to speed and reports.
const HARMLESS: &str = "do_sample temperature top_k top_p top_h min_p typical_p epsilon_cutoff eta_cutoff max_length \
    max_new_tokens max_time num_return_sequences length_penalty early_stopping diversity_penalty renormalize_logits \
    remove_invalid_values use_cache cache_implementation cache_config max_cache_len compile_config disable_compile \
    low_memory prefill_chunk_size output_* return_dict_in_generate *_token_id";

/// The values at which these leave the text as it is.
fn neutral() -> [(&'static str, Value); 15] {
    [
        ("num_beams", json!(1)),
        ("num_beam_groups", json!(1)),
        ("repetition_penalty", json!(1)),
        ("encoder_repetition_penalty", json!(1)),
        ("no_repeat_ngram_size", json!(0)),
        ("encoder_no_repeat_ngram_size", json!(0)),
        ("min_length", json!(0)),
        ("min_new_tokens", json!(0)),
        ("penalty_alpha", json!(0)),
        ("guidance_scale", json!(1)),
        ("token_healing", json!(false)),
        ("suppress_tokens", json!([])),
        ("begin_suppress_tokens", json!([])),
        ("forced_bos_token_id", Value::Null),
        ("forced_eos_token_id", Value::Null),
    ]
}

/// Refuses what is unknown in a `config.json`, but for settings for writing. Ask for all that the model needs first.
pub(super) fn pass_over(model: &Settings, harmless: &str) -> Result<()> {
    model.refuse_other_settings_of_a_model(&[harmless, HARMLESS, &neutral().map(|(name, _)| name).join(" ")])
}

/// The same, and then the settings for writing, none of which may change the text. Without a file of their own they
/// stand in `config.json`.
pub(super) fn read(files: &dyn ModelFiles, model: &Settings, harmless: &str) -> Result<Settings> {
    pass_over(model, harmless)?;
    let own = Settings::optional(files, "generation_config.json")?;
    if own.json.is_null() {
        return model.require(&neutral()).map(|()| model.clone());
    }
    own.require(&neutral()).and_then(|()| own.refuse_others(&[HARMLESS])).map(|()| own)
}
