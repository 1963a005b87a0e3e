//! The names and shapes that `torch.nn.Transformer` gives to its tensors.

use std::path::Path;
use std::slice::from_mut;

use ndarray::{Axis, concatenate};

use super::tensors::{TensorFile, Tensors, holder};
use crate::config::Config;
use crate::engine::Weights;
use crate::engine::random::Init;
use crate::error::{Error, Result};
use crate::parameters::Parameters;
use crate::steps::{Decoder, Encoder, Transformer};

/// Where one of our parameters lies in a file. Those that have one name, as W_Q, W_K and W_V may, are stacked.
pub(crate) struct Place {
    pub name: String,
    pub form: Form,
}

impl Place {
    pub(super) fn after(self, prefix: &str) -> Self {
        Self { name: format!("{prefix}{}", self.name), ..self }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Matrix,
    /// An embedding: PyTorch has a row for each token where we have a column.
    Transposed,
    /// A bias or a gain, of one dimension.
    Vector,
}

impl Form {
    fn shape(self, (rows, columns): (usize, usize)) -> Vec<usize> {
        match self {
            Self::Matrix => vec![rows, columns],
            Self::Transposed => vec![columns, rows],
            Self::Vector => vec![rows],
        }
    }
}

pub(super) fn place(ours: &str) -> Place {
    let path: Vec<&str> = ours.split('.').collect();
    let (leaf, form) = match path[path.len() - 1] {
        "w" => ("weight", Form::Matrix),
        "gain" => ("weight", Form::Vector),
        "b" | "bias" => ("bias", Form::Vector),
        _ => ("weight", Form::Transposed),
    };
    let (name, form) = match path[..] {
        [stack, "blocks", block, layer, part, _] => {
            let attention = if layer == "self_attention" { "self_attn" } else { "multihead_attn" };
            let inner = match (layer, part) {
                (_, "w_q" | "w_k" | "w_v") => &format!("{attention}.in_proj_"),
                (_, "w_o") => &format!("{attention}.out_proj."),
                (_, "w_u") => "linear1.",
                (_, "w_g") => "gate.",
                (_, "w_2") => "linear2.",
                ("around_self_attention", _) => "norm1.",
                ("around_dense", _) if stack == "decoder" => "norm3.",
                _ => "norm2.",
            };
            (format!("{stack}.layers.{block}.{inner}{leaf}"), form)
        }
        [stack, "final_norm", _] => (format!("{stack}.norm.{leaf}"), form),
        [stack, "relative", _] => (format!("{stack}.relative_positions.weight"), Form::Matrix),
        _ => (format!("{}.weight", path[0]), form),
    };
    Place { name, form }
}

/// Fills each of these parameters from the place that `place` gives for its name.
pub(super) fn fill(
    all: Vec<(String, &mut Weights)>,
    shards: &mut [TensorFile],
    place: impl Fn(&str) -> Place,
) -> Result<()> {
    let heights: Vec<(String, usize)> = all.iter().map(|(ours, weights)| (place(ours).name, weights.dim().0)).collect();
    for (index, (ours, weights)) in all.into_iter().enumerate() {
        let (Place { name, form }, (rows, columns)) = (place(&ours), weights.dim());
        // Two tables with one name are copies of each other, and not stacked.
        let stacked = heights.iter().enumerate().filter(|(_, (other, _))| *other == name && !ours.ends_with("table"));
        let above = stacked.clone().filter(|(n, _)| *n < index).map(|(_, (_, rows))| rows).sum();
        let shape = form.shape((rows.max(stacked.map(|(_, (_, rows))| rows).sum()), columns));
        let (shard, matrix) = (holder(shards, &name), weights.matrix_mut());
        match form {
            Form::Transposed => shard.read_into(&name, &shape, (0, above), matrix.reversed_axes())?,
            _ => shard.read_into(&name, &shape, (above, 0), matrix)?,
        }
        weights.narrow();
    }
    Ok(())
}

pub(super) fn add_parameters(tensors: &mut Tensors, all: Vec<(String, &Weights)>, place: impl Fn(&str) -> Place) {
    let mut all: Vec<(Place, &Weights)> = all.into_iter().map(|(ours, weights)| (place(&ours), weights)).collect();
    all.sort_by(|(a, _), (b, _)| a.name.cmp(&b.name));
    for stacked in all.chunk_by(|(a, _), (b, _)| a.name == b.name) {
        let (Place { name, form }, parts) =
            (&stacked[0].0, Vec::from_iter(stacked.iter().map(|(_, part)| part.glimpse())));
        let matrix = concatenate(Axis(0), &Vec::from_iter(parts.iter().map(|part| part.view()))).expect("one width");
        let stored = if matches!(form, Form::Transposed) { matrix.t() } else { matrix.view() };
        tensors.insert(name.clone(), form.shape(matrix.dim()), &stored);
    }
}

/// A tensor that nothing used means that the settings are not those of the file's model.
pub(super) fn refuse_leftovers(file: &TensorFile, matters: impl Fn(&str) -> bool) -> Result<()> {
    match file.unread().find(|name| matters(name)) {
        Some(name) => {
            Err(Error::file(&file.path, format!("a model with these settings has no place for tensor {name}")))
        }
        None => Ok(()),
    }
}

/// The settings of the `torch.nn.Transformer` whose state_dict this safetensors file holds.
///
/// A state_dict does not record its heads, so you give them. Nor does it record `norm_first` or the
/// activation: this takes the defaults, a norm after each layer and ReLU.
pub fn torch_config(path: impl AsRef<Path>, heads: usize) -> Result<Config> {
    let file = TensorFile::open(path.as_ref())?;
    let Some(&[hidden, width]) = file.shape("encoder.layers.0.linear1.weight") else {
        let problem =
            "it has no matrix encoder.layers.0.linear1.weight; expected the state_dict of a torch.nn.Transformer";
        return Err(Error::file(path.as_ref(), problem));
    };
    let has = |name: &str| file.shape(name).is_some();
    let blocks = |stack| (0..).take_while(|block| has(&format!("{stack}.layers.{block}.linear1.weight"))).count();
    let config = Config {
        width,
        heads,
        hidden,
        encoder_blocks: blocks("encoder"),
        decoder_blocks: blocks("decoder"),
        biases: has("encoder.layers.0.linear1.bias"),
        final_norms: has("encoder.norm.weight"),
        ..Config::paper()
    };
    config.validate_as_translator().map(|()| config)
}

/// The encoder and decoder in the state_dict of a `torch.nn.Transformer`. See [`torch_config`].
pub fn load_torch(path: impl AsRef<Path>, config: &Config) -> Result<(Encoder, Decoder)> {
    config.validate_as_translator()?;
    let mut file = TensorFile::open(path.as_ref())?;
    let (mut encoder, mut decoder) =
        (Encoder::build(config, &mut Init::zeros()), Decoder::build(config, &mut Init::zeros()));
    fill(encoder.weights_mut(), from_mut(&mut file), |ours| place(&format!("encoder.{ours}")))?;
    fill(decoder.weights_mut(), from_mut(&mut file), |ours| place(&format!("decoder.{ours}")))?;
    refuse_leftovers(&file, |name| name.starts_with("encoder.") || name.starts_with("decoder."))?;
    Ok((encoder, decoder))
}

/// A whole model from a file with PyTorch's names: those of `torch.nn.Transformer`, and
/// `source_embedding.weight`, `target_embedding.weight` and `output.weight` where `config` has them.
pub fn load_weights(path: impl AsRef<Path>, config: &Config) -> Result<Transformer> {
    model_in(&mut TensorFile::open(path.as_ref())?, config)
}

pub(super) fn model_in(file: &mut TensorFile, config: &Config) -> Result<Transformer> {
    file.verify()?;
    let rows = |name| file.shape(name).and_then(|shape| shape.first().copied());
    let targets = rows("target_embedding.weight");
    let targets = targets.ok_or_else(|| Error::file(&file.path, "it has no tensor target_embedding.weight"))?;
    let sources = rows("source_embedding.weight").unwrap_or(targets);
    let mut model = Transformer::build(config, sources, targets, &mut Init::zeros())?;
    fill(model.weights_mut(), from_mut(file), place)?;
    refuse_leftovers(file, |_| true).map(|()| model)
}

/// Writes what [`load_weights`] reads, replacing any file at `path`.
pub fn save_weights(path: impl AsRef<Path>, model: &Transformer) -> Result<()> {
    let mut tensors = Tensors::default();
    add_parameters(&mut tensors, model.weights(), place);
    tensors.write(path.as_ref())
}
