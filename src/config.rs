//! A model's sizes, and which of the paper's additions it has.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::limits::{MAX_BLOCKS, MAX_PARAMETERS, MAX_TOKENS, MAX_WIDTH, at_most, from_one_to};

/// The settings of a model. Start from [`Config::bare`] or [`Config::paper`].
///
/// ```
/// # use transformer_steps::prelude::*;
/// let config = Config::bare().sized(64, 4, 2).with(Part::Scale).with(Part::Mask);
/// assert!(config.scale && !config.residuals);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
// A setting that a checkpoint lacks is off, as it is in the bare model.
#[serde(default = "Config::bare", deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// d, the rows of each token's column.
    pub width: usize,
    /// h. Each head has d / h rows of keys, queries and values.
    pub heads: usize,
    /// Blocks in the encoder. A GPT has none.
    pub encoder_blocks: usize,
    /// Blocks in the decoder. A BERT has none.
    pub decoder_blocks: usize,
    /// Rows between the two layers of a two-layer dense.
    pub hidden: usize,
    /// Divide the scores by √d_k.
    pub scale: bool,
    /// How the model learns of word order.
    pub positions: Positions,
    /// Hide later tokens from the decoder's self-attention.
    pub causal_mask: bool,
    /// Mix the stacked heads with a matrix W_O.
    pub w_o: bool,
    /// Add each layer's input to its output.
    pub residuals: bool,
    /// The norm at each layer, if any.
    pub norm: Option<NormKind>,
    /// Follow the dense layer's ReLU with a second matrix.
    pub two_layer_dense: bool,
    /// Give every projection and layer norm in the blocks a bias.
    pub biases: bool,
    /// The share of numbers zeroed in training, in the embeddings and each layer's output.
    pub dropout: f32,
    /// Whether the norm comes after a layer or before it.
    pub norm_placement: NormPlacement,
    /// The small number that keeps a norm from dividing by 0.
    pub norm_epsilon: f32,
    /// One more norm at the end of the encoder and of the decoder. Needs `norm`.
    pub final_norms: bool,
    /// Use the target embeddings as the output layer.
    pub tied_output: bool,
    /// Use one embedding table for both languages.
    pub shared_embedding: bool,
    /// Multiply embeddings by √d.
    pub embedding_scale: bool,
    /// Divide the decoder's output by √d before the output layer.
    pub output_scale: bool,
    /// The bend in each dense layer. Only a GPT or a BERT may have another than ReLU.
    #[serde(skip_serializing_if = "Activation::is_relu")]
    pub activation: Activation,
    /// Heads of keys and values, where a GPT or a BERT has fewer of them than of queries.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_heads: Option<usize>,
    /// The most tokens that a GPT or a BERT reads at once.
    #[serde(skip_serializing_if = "is_longest")]
    pub context: usize,
}

fn is_longest(context: &usize) -> bool {
    *context == MAX_TOKENS
}

/// The bend between a dense layer's two matrices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Activation {
    /// `max(z, 0)`, as in the lecture.
    Relu,
    /// `z Φ(z)`, as in BERT.
    Gelu,
    /// GELU with Φ made from tanh, as in GPT-2.
    GeluTanh,
    /// SwiGLU, as in Llama: a third matrix makes a gate for each entry.
    Gate,
}

impl Activation {
    fn is_relu(&self) -> bool {
        *self == Self::Relu
    }
}

/// How a model learns of word order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Positions {
    /// It does not.
    None,
    /// Sines and cosines of the position are added to each embedding, as in the paper.
    Sinusoidal,
    /// A learned number for the distance from query to key is added to each self-attention score.
    Relative {
        /// How many distances are told apart; far ones share a bucket.
        buckets: usize,
        /// Distances from here on share the last bucket.
        max_distance: usize,
    },
    /// A learned column for each position is added to the embedding, as in GPT-2 and BERT.
    Learned,
    /// Keys and queries are turned by angles that grow with the position, as in Llama.
    Rotary {
        /// The slowest pair of rows turns about this many times slower than the fastest.
        base: u32,
    },
}

/// The formula of a norm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NormKind {
    /// Subtract the column's mean, then divide by its standard deviation.
    Layer,
    /// Divide by the column's root mean square.
    Rms,
}

/// Where the norm stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NormPlacement {
    /// `norm(x + layer(x))`, as in the paper.
    After,
    /// `x + layer(norm(x))`, as in most later models.
    Before,
}

/// One of the things that the paper adds to the bare model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// [`Config::scale`]
    Scale,
    /// [`Config::positions`], sinusoidal
    Positions,
    /// [`Config::causal_mask`]
    Mask,
    /// [`Config::w_o`]
    WO,
    /// [`Config::residuals`]
    Residuals,
    /// [`Config::norm`], layer norm
    Norm,
    /// [`Config::two_layer_dense`]
    TwoLayerDense,
    /// [`Config::biases`]
    Biases,
    /// [`Config::dropout`], 0.1
    Dropout,
}

impl Part {
    /// Every part. The bare model with all of them is the paper's.
    pub const ALL: &[Self] = &[
        Self::Scale,
        Self::Positions,
        Self::Mask,
        Self::WO,
        Self::Residuals,
        Self::Norm,
        Self::TwoLayerDense,
        Self::Biases,
        Self::Dropout,
    ];
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Scale => "scale",
            Self::Positions => "positions",
            Self::Mask => "mask",
            Self::WO => "w-o",
            Self::Residuals => "residuals",
            Self::Norm => "norm",
            Self::TwoLayerDense => "two-layer-dense",
            Self::Biases => "biases",
            Self::Dropout => "dropout",
        })
    }
}

impl FromStr for Part {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let names: Vec<String> = Self::ALL.iter().map(Self::to_string).collect();
        match names.iter().position(|known| known.eq_ignore_ascii_case(&name.replace('_', "-"))) {
            Some(index) => Ok(Self::ALL[index]),
            None => Err(Error::Setting(format!("no part is called {name:?}; the parts are {}", names.join(", ")))),
        }
    }
}

impl Config {
    /// The derivation's formulas and nothing else: 512 wide, 8 heads, 6 + 6 blocks.
    pub fn bare() -> Self {
        Self {
            width: 512,
            heads: 8,
            encoder_blocks: 6,
            decoder_blocks: 6,
            hidden: 2048,
            scale: false,
            positions: Positions::None,
            causal_mask: false,
            w_o: false,
            residuals: false,
            norm: None,
            two_layer_dense: false,
            biases: false,
            dropout: 0.0,
            norm_placement: NormPlacement::After,
            norm_epsilon: 1e-5,
            final_norms: false,
            tied_output: false,
            shared_embedding: false,
            embedding_scale: false,
            output_scale: false,
            activation: Activation::Relu,
            key_heads: None,
            context: MAX_TOKENS,
        }
    }

    /// The base model of Vaswani et al. (2017): the bare model with every [`Part`].
    /// As in PyTorch, attention's projections have biases too; the paper's formulas show none there.
    pub fn paper() -> Self {
        Part::ALL.iter().fold(Self::bare(), |config, &part| config.with(part))
    }

    /// The same model in another size, with `blocks` on each side that it has, and `hidden` four times the width.
    #[must_use]
    pub fn sized(self, width: usize, heads: usize, blocks: usize) -> Self {
        let hidden = width.saturating_mul(4);
        let (encoder_blocks, decoder_blocks) = match (self.encoder_blocks, self.decoder_blocks) {
            (0, 1..) => (0, blocks),
            (1.., 0) => (blocks, 0),
            _ => (blocks, blocks),
        };
        Self { width, heads, encoder_blocks, decoder_blocks, hidden, ..self }
    }

    /// Adds a part as the paper has it.
    #[must_use]
    pub fn with(self, part: Part) -> Self {
        self.switched(part, true)
    }

    /// Takes a part away.
    #[must_use]
    pub fn without(self, part: Part) -> Self {
        self.switched(part, false)
    }

    fn switched(mut self, part: Part, on: bool) -> Self {
        match part {
            Part::Scale => self.scale = on,
            Part::Positions => self.positions = if on { Positions::Sinusoidal } else { Positions::None },
            Part::Mask => self.causal_mask = on,
            Part::WO => self.w_o = on,
            Part::Residuals => self.residuals = on,
            Part::Norm => {
                self.norm = on.then_some(NormKind::Layer);
                self.final_norms &= on;
            }
            Part::TwoLayerDense => self.two_layer_dense = on,
            Part::Biases => self.biases = on,
            Part::Dropout => self.dropout = if on { 0.1 } else { 0.0 },
        }
        self
    }

    /// Says which setting cannot work, if any. Every constructor calls it.
    pub fn validate(&self) -> Result<()> {
        let refuse = |problem: String| Err(Error::Setting(problem));
        from_one_to("the width", self.width, MAX_WIDTH)?;
        heads_divide(self.width, self.heads)?;
        match (self.encoder_blocks, self.decoder_blocks) {
            (0, blocks @ 1..) | (blocks @ 1.., 0) => self.validate_one_half(blocks)?,
            _ => self.validate_both_halves()?,
        }
        from_one_to("the hidden width", self.hidden, MAX_WIDTH)?;
        if !(0.0..1.0).contains(&self.dropout) {
            return refuse(format!("dropout is {}; it must be at least 0 and below 1", self.dropout));
        }
        if !(self.norm_epsilon > 0.0 && self.norm_epsilon.is_finite()) {
            return refuse(format!("norm_epsilon is {}; it must be a number above 0", self.norm_epsilon));
        }
        if self.final_norms && self.norm.is_none() {
            return refuse("final_norms is on, but norm is None; choose a norm".into());
        }
        if let Positions::Relative { buckets, max_distance } = self.positions
            && (!(4..=MAX_TOKENS).contains(&buckets) || max_distance <= buckets / 2)
        {
            return refuse(format!(
                "relative positions have {buckets} buckets and max_distance {max_distance}; they need 4 to \
                 {MAX_TOKENS} buckets and a max_distance above half of that"
            ));
        }
        at_most("the number of parameters", self.weights_in_blocks(), MAX_PARAMETERS)
    }

    /// [`validate`](Self::validate), for what has an encoder and a decoder.
    pub(crate) fn validate_as_translator(&self) -> Result<()> {
        self.validate().and_then(|()| self.validate_both_halves())
    }

    fn validate_both_halves(&self) -> Result<()> {
        from_one_to("the number of encoder blocks", self.encoder_blocks, MAX_BLOCKS)?;
        from_one_to("the number of decoder blocks", self.decoder_blocks, MAX_BLOCKS)?;
        let later = [
            ("positions", matches!(self.positions, Positions::Learned | Positions::Rotary { .. })),
            ("activation", !self.activation.is_relu()),
            ("key_heads", self.key_heads.is_some()),
            ("context", !is_longest(&self.context)),
        ];
        later.iter().find(|(_, is_set)| *is_set).map_or(Ok(()), |(name, _)| {
            Err(Error::Setting(format!("{name} is set for a GPT or a BERT, but this model has both halves")))
        })
    }

    fn validate_one_half(&self, blocks: usize) -> Result<()> {
        at_most("the number of blocks", blocks, MAX_BLOCKS)?;
        from_one_to("the context", self.context, MAX_TOKENS)?;
        let (heads, d_k) = (self.heads, self.width / self.heads);
        let problem = match (self.key_heads, self.positions) {
            (Some(key_heads), _) if key_heads == 0 || !heads.is_multiple_of(key_heads) => {
                format!("{heads} heads cannot share {key_heads} key heads: the key heads must divide the heads")
            }
            (_, Positions::Rotary { base: 0 }) => "the base of rotary positions is 0; it must be at least 1".into(),
            (_, Positions::Rotary { .. }) if d_k % 2 == 1 => {
                format!("rotary positions turn pairs of rows, and each head has {d_k} rows")
            }
            _ if !self.two_layer_dense => "a GPT or a BERT needs the two-layer dense".into(),
            _ => return Ok(()),
        };
        Err(Error::Setting(problem))
    }

    /// The rows of K, and of V, in all heads together.
    pub(crate) fn key_rows(&self) -> usize {
        self.width / self.heads * self.key_heads.unwrap_or(self.heads)
    }

    /// √d with `embedding_scale`, and otherwise 1.
    pub(crate) fn embedding_factor(&self) -> f32 {
        if self.embedding_scale { (self.width as f32).sqrt() } else { 1.0 }
    }

    /// 1 / √d with `output_scale`, and otherwise 1.
    pub(crate) fn output_factor(&self) -> f32 {
        if self.output_scale { 1.0 / (self.width as f32).sqrt() } else { 1.0 }
    }

    /// The entries of the blocks' matrices: nearly all of their parameters.
    pub(crate) fn weights_in_blocks(&self) -> usize {
        let d = self.width;
        let attention = (1 + usize::from(self.w_o)) * d * d + 2 * self.key_rows() * d;
        let matrices = if self.activation == Activation::Gate { 3 } else { 2 };
        let dense = if self.two_layer_dense { matrices * d * self.hidden } else { d * d };
        let across = if self.encoder_blocks > 0 { attention } else { 0 };
        self.encoder_blocks * (attention + dense) + self.decoder_blocks * (attention + across + dense)
    }
}

pub(crate) fn heads_divide(width: usize, heads: usize) -> Result<()> {
    if heads == 0 || !width.is_multiple_of(heads) {
        let problem = format!("{heads} heads cannot share a width of {width}: the heads must divide the width");
        return Err(Error::Setting(problem));
    }
    Ok(())
}
