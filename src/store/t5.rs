//! T5: its settings and its tensors' names. The model itself is the ordinary Transformer.

use serde_json::json;

use super::model_files::ModelFiles;
use super::origin::Family;
use super::settings::Settings;
use super::tensors::{TensorFile, holder};
use super::torch::{Form, Place, fill, refuse_leftovers};
use super::{generation, tokenizer};
use crate::config::{Config, NormKind, NormPlacement, Positions};
use crate::error::{Error, Result};
use crate::parameters::Parameters;
use crate::steps::Transformer;
use crate::text::Tokenizer;
use crate::text::pretrained::Pretrained;
use crate::translate::Translator;

/// The names of the token table: its own, and those of the three places that use it.
const TABLES: [&str; 4] =
    ["shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight", "lm_head.weight"];

/// The settings come first, so that a model that cannot run is refused before its weights are downloaded.
pub(super) fn load(files: &dyn ModelFiles) -> Result<Translator> {
    let (settings, _) = Settings::of(files, Some(Family::Translator))?;
    let config = settings.t5()?;
    let vocabulary = settings.number("vocab_size", 32_128)?;
    settings.unread().check_room(Transformer::weights_needed(&config, vocabulary, vocabulary)?)?;

    let writing = generation::read(files, &settings, "n_positions output_past")?;
    let start = writing.number("decoder_start_token_id", settings.number("decoder_start_token_id", 0)?)?;
    let end = match writing.ids("eos_token_id")?[..] {
        [] => settings.number("eos_token_id", 1)?,
        [end] => end,
        _ => return Err(writing.unsupported("eos_token_id", "one id")),
    };
    if start.max(end) >= vocabulary {
        return Err(Error::file(
            &settings.path,
            format!("vocab_size is {vocabulary}, too few for its start and end ids"),
        ));
    }
    let tokenizer = Tokenizer::of(Pretrained { start, end, ..tokenizer::read(files, &settings, vocabulary)? });
    let mut shards = files.weights()?;
    let tables @ [source, target, output] = tables(&mut shards, [vocabulary, config.width])?;
    let config = Config { shared_embedding: source == target, tied_output: output == target, ..config };
    let mut model = Transformer::build(&config, vocabulary, vocabulary, &mut settings.unread())?;
    fill(model.weights_mut(), &mut shards, |ours| place(ours, tables))?;
    // Some files have a position table for cross-attention, which T5 never uses.
    let matters = |name: &str| !name.ends_with("EncDecAttention.relative_attention_bias.weight");
    shards.iter().try_for_each(|shard| refuse_leftovers(shard, matters))?;
    Ok(Translator { model, source: tokenizer.clone(), target: tokenizer, name: None })
}

impl Settings {
    fn t5(&self) -> Result<Config> {
        let (width, heads) = (self.number("d_model", 512)?, self.number("num_heads", 8)?);
        self.require(&[
            ("feed_forward_proj", json!("relu")),
            ("is_gated_act", json!(false)),
            ("dense_act_fn", json!("relu")),
            ("tie_word_embeddings", json!(true)),
            ("scale_decoder_outputs", json!(true)),
            ("is_decoder", json!(false)),
            ("d_kv", json!(width / heads.max(1))),
        ])?;
        let encoder_blocks = self.number("num_layers", 6)?;
        // transformers' other names for the same settings.
        self.require(&[
            ("hidden_size", json!(width)),
            ("num_attention_heads", json!(heads)),
            ("num_hidden_layers", json!(encoder_blocks)),
            ("head_dim", json!(width / heads.max(1))),
        ])?;
        Ok(Config {
            width,
            heads,
            encoder_blocks,
            decoder_blocks: self.number("num_decoder_layers", encoder_blocks)?,
            hidden: self.number("d_ff", 2048)?,
            scale: false,
            biases: false,
            positions: Positions::Relative {
                buckets: self.number("relative_attention_num_buckets", 32)?,
                max_distance: self.number("relative_attention_max_distance", 128)?,
            },
            norm: Some(NormKind::Rms),
            norm_placement: NormPlacement::Before,
            norm_epsilon: self.get("layer_norm_epsilon", 1e-6, "a number")?,
            final_norms: true,
            shared_embedding: true,
            tied_output: true,
            output_scale: true,
            ..Config::paper()
        })
    }
}

/// The tensors that hold the encoder's table, the decoder's and the output layer's.
///
/// As in transformers, the table may be stored under any of its names, and a copy with other numbers is not tied.
fn tables(shards: &mut [TensorFile], shape: [usize; 2]) -> Result<[&'static str; 3]> {
    let is_stored = |name: &&str| shards.iter().any(|shard| shard.shape(name).is_some());
    let stored: Vec<&str> = TABLES.into_iter().filter(is_stored).collect();
    let Some((&tied, copies)) = stored.split_first() else { return Ok([TABLES[0]; 3]) };
    let mut tables = [tied; 3];
    if !copies.is_empty() {
        let table = holder(shards, tied).read(tied, &shape)?;
        for (chosen, name) in tables.iter_mut().zip(&TABLES[1..]) {
            if copies.contains(name) && holder(shards, name).read(name, &shape)? != table {
                *chosen = name;
            }
        }
    }
    Ok(tables)
}

fn place(ours: &str, [source, target, output]: [&str; 3]) -> Place {
    let (name, form) = match ours.split('.').collect::<Vec<_>>()[..] {
        [stack, "blocks", block, layer, part, _] => {
            let (index, module) = match layer.trim_start_matches("around_") {
                "self_attention" => (0, "SelfAttention"),
                "cross_attention" => (1, "EncDecAttention"),
                _ => (if stack == "encoder" { 1 } else { 2 }, "DenseReluDense"),
            };
            let (inner, form) = match part {
                "norm" => ("layer_norm".into(), Form::Vector),
                "w_u" => (format!("{module}.wi"), Form::Matrix),
                "w_2" => (format!("{module}.wo"), Form::Matrix),
                _ => (format!("{module}.{}", part.trim_start_matches("w_")), Form::Matrix),
            };
            (format!("{stack}.block.{block}.layer.{index}.{inner}"), form)
        }
        [stack, "final_norm", _] => (format!("{stack}.final_layer_norm"), Form::Vector),
        [stack, "relative", _] => {
            (format!("{stack}.block.0.layer.0.SelfAttention.relative_attention_bias"), Form::Matrix)
        }
        ["source_embedding", _] => return Place { name: source.into(), form: Form::Transposed },
        ["output", _] => return Place { name: output.into(), form: Form::Transposed },
        _ => return Place { name: target.into(), form: Form::Transposed },
    };
    Place { name: format!("{name}.weight"), form }
}
