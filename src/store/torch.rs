//! The names and shapes that `torch.nn.Transformer` gives to its tensors.

use std::path::Path;

use ndarray::ArrayView2;

use super::tensors::{TensorFile, Tensors};
use crate::config::Config;
use crate::engine::random::Init;
use crate::error::{Error, Result};
use crate::parameters::Parameters;
use crate::steps::{Decoder, Encoder, Transformer};

/// Where one of our parameters lies in a file.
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
    /// PyTorch stacks W_Q, W_K and W_V in one tensor; this is the first, second or third.
    Third {
        index: usize,
        is_vector: bool,
    },
    /// The same, in a tensor that is transposed.
    #[cfg(feature = "language-models")]
    TransposedThird(usize),
}

impl Form {
    /// The tensor's shape, and how many of its numbers come before this parameter's.
    fn layout(self, (rows, columns): (usize, usize)) -> (Vec<usize>, usize) {
        match self {
            Self::Matrix => (vec![rows, columns], 0),
            Self::Transposed => (vec![columns, rows], 0),
            Self::Vector => (vec![rows], 0),
            Self::Third { index, is_vector: true } => (vec![3 * rows], index * rows),
            Self::Third { index, is_vector: false } => (vec![3 * rows, columns], index * rows * columns),
            #[cfg(feature = "language-models")]
            Self::TransposedThird(_) => (vec![columns, 3 * rows], 0),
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
            let third = |index| Form::Third { index, is_vector: leaf == "bias" };
            let attention = if layer == "self_attention" { "self_attn" } else { "multihead_attn" };
            let (inner, form) = match (layer, part) {
                (_, "w_q") => (format!("{attention}.in_proj_"), third(0)),
                (_, "w_k") => (format!("{attention}.in_proj_"), third(1)),
                (_, "w_v") => (format!("{attention}.in_proj_"), third(2)),
                (_, "w_o") => (format!("{attention}.out_proj."), form),
                (_, "w_u") => ("linear1.".into(), form),
                (_, "w_2") => ("linear2.".into(), form),
                ("around_self_attention", _) => ("norm1.".into(), form),
                ("around_dense", _) if stack == "decoder" => ("norm3.".into(), form),
                _ => ("norm2.".into(), form),
            };
            (format!("{stack}.layers.{block}.{inner}{leaf}"), form)
        }
        [stack, "final_norm", _] => (format!("{stack}.norm.{leaf}"), form),
        [stack, "relative", _] => (format!("{stack}.relative_positions.weight"), Form::Matrix),
        _ => (format!("{}.weight", path[0]), form),
    };
    Place { name, form }
}

/// Fills each of `layer`'s parameters from the place that `place` gives for its name.
pub(super) fn fill(layer: &mut impl Parameters, file: &mut TensorFile, place: impl Fn(&str) -> Place) -> Result<()> {
    fill_from_shards(layer, std::slice::from_mut(file), place)
}

pub(super) fn fill_from_shards(
    layer: &mut impl Parameters,
    shards: &mut [TensorFile],
    place: impl Fn(&str) -> Place,
) -> Result<()> {
    for (ours, weights) in layer.parameters_mut() {
        let Place { name, form } = place(&ours);
        let (shape, skip) = form.layout(weights.dim());
        let holder = shards.iter().position(|shard| shard.shape(&name).is_some());
        let shard = &mut shards[holder.unwrap_or(0)];
        match form {
            Form::Transposed => shard.read_into(&name, &shape, skip, weights.reversed_axes())?,
            #[cfg(feature = "language-models")]
            Form::TransposedThird(index) => {
                let (mut all, rows) = (crate::engine::Matrix::zeros((shape[0], shape[1])), weights.nrows());
                shard.read_into(&name, &shape, skip, all.view_mut())?;
                all.t().slice(ndarray::s![index * rows..(index + 1) * rows, ..]).assign_to(weights);
            }
            _ => shard.read_into(&name, &shape, skip, weights)?,
        }
    }
    Ok(())
}

pub(super) fn add_parameters(tensors: &mut Tensors, model: &impl Parameters, place: impl Fn(&str) -> Place) {
    for (ours, weights) in model.parameters() {
        let Place { name, form } = place(&ours);
        let stored: ArrayView2<f32> = if matches!(form, Form::Transposed) { weights.t() } else { weights.view() };
        tensors.append(name, form.layout(weights.dim()).0, &stored);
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
    fill(&mut encoder, &mut file, |ours| place(&format!("encoder.{ours}")))?;
    fill(&mut decoder, &mut file, |ours| place(&format!("decoder.{ours}")))?;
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
    fill(&mut model, file, place)?;
    refuse_leftovers(file, |_| true).map(|()| model)
}

/// Writes what [`load_weights`] reads, replacing any file at `path`.
pub fn save_weights(path: impl AsRef<Path>, model: &Transformer) -> Result<()> {
    let mut tensors = Tensors::default();
    add_parameters(&mut tensors, model, place);
    tensors.write(path.as_ref())
}
