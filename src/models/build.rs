//! What the models need that is no formula: constructors, checks and the names that checkpoints store.

use super::bert::{Bert, BertWorking};
use super::block::Block;
use super::dense::BentDense;
use super::gpt::{Gpt, GptWorking};
use super::grouped_attention::Grouped;
use crate::config::{Activation, Config, NormKind, Positions};
use crate::engine::random::Init;
use crate::engine::{Matrix, check};
use crate::error::{Error, Result};
use crate::limits::{MAX_PARAMETERS, at_most};
use crate::parameters::parameters;
use crate::parts::residual::Residual;
use crate::parts::{AttentionKind, Embedding, Head, Mask, Norm, Pass};
use crate::steps::{MultiHead, Projection, Stacking, Transformer};

parameters!(BentDense: w_u, w_g, w_2);
parameters!(Block, |block|
    self_attention: block.self_attention, around_self_attention: block.around.0,
    dense: block.dense, around_dense: block.around.1,
);
parameters!(Gpt, |gpt|
    embedding: gpt.embedding, positions: gpt.positions, blocks: gpt.blocks,
    relative: gpt.stacking.relative, final_norm: gpt.stacking.final_norm, output: gpt.output,
);
parameters!(Bert, |bert|
    embedding: bert.embedding, positions: bert.positions, sentences: bert.sentences, first_norm: bert.first_norm,
    blocks: bert.blocks, relative: bert.stacking.relative, final_norm: bert.stacking.final_norm,
    w_p: bert.w_p, guess_norm: bert.guess_norm, output: bert.output, output_bias: bert.output_bias,
);

/// About how many parameters a model with this one half has, or why there can be none.
pub(crate) fn weights_needed(config: &Config, half: AttentionKind, vocabulary: usize) -> Result<usize> {
    let (others, start) = match half {
        AttentionKind::Encoder => (config.decoder_blocks, "a BERT has no decoder blocks; start from Config::bert()"),
        _ => (config.encoder_blocks, "a GPT has no encoder blocks; start from Config::gpt2()"),
    };
    if others > 0 {
        return Err(Error::Setting(format!("{start}, for these settings have {others}")));
    }
    config.validate()?;
    Embedding::check_size(config.width, vocabulary)?;
    let columns = config.context + (2 - usize::from(config.tied_output)) * vocabulary;
    let weights = config.weights_in_blocks() + config.width * columns;
    at_most("the number of parameters", weights, MAX_PARAMETERS).map(|()| weights)
}

fn blocks(config: &Config, mask: Mask, init: &mut Init) -> Vec<Block> {
    let Config { width, hidden, biases, activation, .. } = *config;
    let rotary_base = if let Positions::Rotary { base } = config.positions { Some(base) } else { None };
    let is_grouped = rotary_base.is_some() || config.key_rows() < width;
    let block = |_| Block {
        self_attention: MultiHead::build(config, mask, init),
        grouped: is_grouped.then(|| Grouped { d_k: width / config.heads, rotary_base }),
        dense: BentDense {
            w_u: Projection::build(width, hidden, biases, init),
            w_g: (activation == Activation::Gate).then(|| Projection::build(width, hidden, biases, init)),
            w_2: Projection::build(hidden, width, biases, init),
            activation,
        },
        around: std::array::repeat(Residual::build(config)).into(),
    };
    let mut blocks: Vec<Block> = (0..config.encoder_blocks + config.decoder_blocks).map(block).collect();
    if config.residuals {
        // As in GPT-2: 2n layers add to each column, and at first their sum should not drown the token.
        let factor = 1.0 / (2.0 * blocks.len() as f32).sqrt();
        let last_matrices =
            blocks.iter_mut().flat_map(|block| block.self_attention.w_o.iter_mut().chain([&mut block.dense.w_2]));
        last_matrices.for_each(|projection| *projection.w *= factor);
    }
    blocks
}

/// Its columns have a length of about 1, so that the first logits are about 1 too.
fn table(config: &Config, columns: usize, init: &mut Init) -> Embedding {
    Embedding::build(config.width, columns, 1.0 / (config.width as f32).sqrt(), init)
}

fn heads(config: &Config, kind: AttentionKind) -> Vec<Head> {
    let blocks = 0..config.encoder_blocks + config.decoder_blocks;
    blocks.flat_map(|block| (0..config.heads).map(move |head| Head::new(kind, block, head))).collect()
}

/// Returns each token's position.
fn check_input(config: &Config, kind: AttentionKind, ids: &[usize], pass: &Pass) -> Result<Vec<usize>> {
    if !pass.heads_off().is_empty() {
        Head::check_among(pass.heads_off(), &heads(config, kind))?;
    }
    check::length("the model", "the text", ids.len().min(1))?;
    let positions = pass.positions(ids.len())?;
    let longest = positions.iter().max().map_or(0, |last| last + 1);
    at_most("the number of tokens in this model's context", longest, config.context).map(|()| positions)
}

impl Gpt {
    /// With random weights, for a vocabulary of this size. Start from [`Config::gpt2`] or [`Config::smollm2`].
    pub fn seeded(config: &Config, vocabulary: usize, seed: u64) -> Result<Self> {
        Self::build(config, vocabulary, &mut Init::seeded(seed))
    }

    pub(crate) fn build(config: &Config, vocabulary: usize, init: &mut Init) -> Result<Self> {
        Transformer::check_room(weights_needed(config, AttentionKind::Decoder, vocabulary)?, size_of::<f32>())?;
        Ok(Self {
            embedding: table(config, vocabulary, init),
            positions: (config.positions == Positions::Learned).then(|| table(config, config.context, init)),
            blocks: blocks(config, if config.causal_mask { Mask::Causal } else { Mask::None }, init),
            stacking: Stacking::build(config, false, init),
            output: (!config.tied_output).then(|| table(config, vocabulary, init)),
            config: config.clone(),
        })
    }

    /// Runs the model on one text.
    pub fn forward(&self, ids: &[usize]) -> Result<GptWorking> {
        self.forward_with(ids, &mut Pass::new())
    }

    /// The settings it was made with.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// E, the tokens' columns.
    pub fn embedding(&self) -> &Embedding {
        &self.embedding
    }

    /// P, a column for each position, if they are learned.
    pub fn positions(&self) -> Option<&Embedding> {
        self.positions.as_ref()
    }

    /// The output layer. Its table is W_outᵀ, d × vocabulary.
    pub fn output_layer(&self) -> &Embedding {
        self.output.as_ref().unwrap_or(&self.embedding)
    }

    /// Every head, block by block. Their kind is [`AttentionKind::Decoder`].
    pub fn heads(&self) -> Vec<Head> {
        heads(&self.config, AttentionKind::Decoder)
    }

    pub(super) fn check(&self, ids: &[usize], pass: &Pass) -> Result<Vec<usize>> {
        check_input(&self.config, AttentionKind::Decoder, ids, pass)
    }
}

impl Bert {
    /// With random weights, for a vocabulary of this size. Start from [`Config::bert`].
    pub fn seeded(config: &Config, vocabulary: usize, seed: u64) -> Result<Self> {
        Self::build(config, vocabulary, &mut Init::seeded(seed))
    }

    pub(crate) fn build(config: &Config, vocabulary: usize, init: &mut Init) -> Result<Self> {
        Transformer::check_room(weights_needed(config, AttentionKind::Encoder, vocabulary)?, size_of::<f32>())?;
        let norm = Norm::build(config.norm.unwrap_or(NormKind::Layer), config);
        Ok(Self {
            embedding: table(config, vocabulary, init),
            positions: (config.positions == Positions::Learned).then(|| table(config, config.context, init)),
            sentences: table(config, 2, init),
            first_norm: norm.clone(),
            blocks: blocks(config, Mask::None, init),
            stacking: Stacking::build(config, true, init),
            w_p: Projection::build(config.width, config.width, config.biases, init),
            guess_norm: norm,
            output: (!config.tied_output).then(|| table(config, vocabulary, init)),
            output_bias: Matrix::zeros((vocabulary, 1)),
            config: config.clone(),
        })
    }

    /// Runs the model on one text.
    pub fn forward(&self, ids: &[usize]) -> Result<BertWorking> {
        self.forward_with(ids, &mut Pass::new())
    }

    /// The settings it was made with.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// E, the tokens' columns.
    pub fn embedding(&self) -> &Embedding {
        &self.embedding
    }

    /// Every head, block by block. Their kind is [`AttentionKind::Encoder`].
    pub fn heads(&self) -> Vec<Head> {
        heads(&self.config, AttentionKind::Encoder)
    }

    pub(super) fn check(&self, ids: &[usize], pass: &Pass) -> Result<Vec<usize>> {
        check_input(&self.config, AttentionKind::Encoder, ids, pass)
    }
}
