//! Keeps a command's `--out` off a model's own files.

use std::path::Path;

use anyhow::{Result, ensure};

/// Of a checkpoint or a pretrained model, beside its weights.
const NAMES: &str = "model.json config.json generation_config.json tokenizer.json tokenizer_config.json \
    special_tokens_map.json added_tokens.json vocab.json model.safetensors.index.json chat_template.jinja";

pub fn spare_models(out: &Path) -> Result<()> {
    let is_weights = |path: &Path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("safetensors"));
    let is_a_models = |path: &Path| {
        let is_named = NAMES.split(' ').any(|name| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)));
        let mut beside = path.with_file_name(".").read_dir().into_iter().flatten().flatten();
        (is_named || is_weights(path)) && beside.any(|entry| is_weights(&entry.path()))
    };
    let is_spared = !is_a_models(out) && !out.canonicalize().is_ok_and(|linked| is_a_models(&linked));
    ensure!(is_spared, "--out {} would destroy the model in that folder; choose another name", out.display());
    Ok(())
}
