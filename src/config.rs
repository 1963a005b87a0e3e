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
    /// The bend in each dense layer.
    pub activation: Activation,
    /// Heads of keys and values, where there are fewer of them than of queries.
    pub key_heads: Option<usize>,
    /// The most tokens that the model reads at once; in a translator, on each side.
    pub context: usize,
}

/// The bend between a dense layer's two matrices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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

/// How a model learns of word order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
    /// Keys and queries are turned by angles that grow with the position, as in Llama. Only self-attention does it.
    Rotary {
        /// The slowest pair of rows turns about this many times slower than the fastest.
        base: u32,
    },
}

/// The formula of a norm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NormKind {
    /// Subtract the column's mean, then divide by its standard deviation.
    Layer,
    /// Divide by the column's root mean square.
    Rms,
}

/// Where the norm stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NormPlacement {
    /// `norm(x + layer(x))`, as in the paper.
    After,
    /// `x + layer(norm(x))`, as in most later models.
    Before,
}

/// One of the things that the paper adds to the bare model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// In the order of [`Part`].
const NAMES: [&str; 9] =
    ["scale", "positions", "mask", "w-o", "residuals", "norm", "two-layer-dense", "biases", "dropout"];

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(NAMES[*self as usize])
    }
}

impl FromStr for Part {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match NAMES.iter().position(|known| known.eq_ignore_ascii_case(&name.replace('_', "-"))) {
            Some(index) => Ok(Self::ALL[index]),
            None => Err(Error::Setting(format!("no part is called {name:?}; the parts are {}", NAMES.join(", ")))),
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
        from_one_to("the number of blocks", self.encoder_blocks.max(self.decoder_blocks), MAX_BLOCKS)?;
        from_one_to("the context", self.context, MAX_TOKENS)?;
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
        let (heads, d_k) = (self.heads, self.width / self.heads);
        if let Some(shared) = self.key_heads.filter(|&shared| shared == 0 || !heads.is_multiple_of(shared)) {
            return refuse(format!(
                "{heads} heads cannot share {shared} key heads: the key heads must divide the heads"
            ));
        }
        match self.positions {
            Positions::Relative { buckets, max_distance }
                if !(4..=MAX_TOKENS).contains(&buckets) || max_distance <= buckets / 2 =>
            {
                refuse(format!(
                    "relative positions have {buckets} buckets and max_distance {max_distance}; they need 4 to \
                     {MAX_TOKENS} buckets and a max_distance above half of that"
                ))
            }
            Positions::Rotary { base: 0 } => refuse("the base of rotary positions is 0; it must be at least 1".into()),
            Positions::Rotary { .. } if d_k % 2 == 1 => {
                refuse(format!("rotary positions turn pairs of rows, and each head has {d_k} rows"))
            }
            _ => self.weights_with(0).map(drop),
        }
    }

    /// [`validate`](Self::validate), for what has an encoder and a decoder.
    pub(crate) fn validate_as_translator(&self) -> Result<()> {
        from_one_to("the number of encoder blocks", self.encoder_blocks, MAX_BLOCKS)?;
        from_one_to("the number of decoder blocks", self.decoder_blocks, MAX_BLOCKS)?;
        self.validate()
    }

    /// The rows of K, and of V, in all heads together.
    pub(crate) fn key_rows(&self) -> usize {
        self.width / self.heads * self.key_heads.unwrap_or(self.heads)
    }

    /// √d with `embedding_scale`, and otherwise 1.
    pub(crate) fn embedding_factor(&self) -> f32 {
        if self.embedding_scale { (self.width as f32).sqrt() } else { 1.0 }
    }

    /// Nearly all of the parameters: the blocks' matrices, learned positions, and tables of so many `columns` in all.
    pub(crate) fn weights_with(&self, columns: usize) -> Result<usize> {
        let [d, hidden, key_rows] = [self.width, self.hidden, self.key_rows()].map(|size| size as u64);
        let [encoder, decoder] = [self.encoder_blocks as u64, self.decoder_blocks as u64];
        let attention = (1 + u64::from(self.w_o)) * d * d + 2 * key_rows * d;
        let before_the_bend = 1 + u64::from(self.activation == Activation::Gate);
        let dense = if self.two_layer_dense { (before_the_bend + 1) * d * hidden } else { before_the_bend * d * d };
        let across = encoder.min(1) * attention;
        let places = if self.positions == Positions::Learned {
            (encoder.min(1) + decoder.min(1)) * self.context as u64
        } else {
            0
        };
        let all = (encoder + decoder) * (attention + dense) + decoder * across + d * (places + columns as u64);
        let all = usize::try_from(all).unwrap_or(usize::MAX);
        at_most("the number of parameters", all, MAX_PARAMETERS).map(|()| all)
    }
}

pub(crate) fn heads_divide(width: usize, heads: usize) -> Result<()> {
    if heads == 0 || !width.is_multiple_of(heads) {
        let problem = format!("{heads} heads cannot share a width of {width}: the heads must divide the width");
        return Err(Error::Setting(problem));
    }
    Ok(())
}
