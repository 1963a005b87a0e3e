//! What the models need that is no formula: constructors, checks and the names that checkpoints store.

use super::{Bert, BertWorking, Gpt, GptWorking};
use crate::config::{Activation, Config, NormKind};
use crate::engine::random::Init;
use crate::engine::{Matrix, View};
use crate::error::{Error, Result};
use crate::parameters::parameters;
use crate::parts::{AroundStack, AttentionKind, Embedding, Head, Input, Norm, Output, Pass};
use crate::steps::{Dense, EncoderBlock, Projection, Transformer};

parameters!(Gpt, |gpt|
    embedding: gpt.embedding, positions: gpt.input.positions, blocks: gpt.blocks,
    relative: gpt.around.relative, final_norm: gpt.around.final_norm, output: gpt.output.own,
);
parameters!(Bert, |bert|
    embedding: bert.embedding, positions: bert.input.positions, sentences: bert.input.sentences,
    first_norm: bert.input.norm, blocks: bert.blocks, relative: bert.around.relative, final_norm: bert.around.final_norm,
    w_p: bert.guess.w_u, guess_norm: bert.guess_norm, output: bert.output.own, output_bias: bert.output_bias,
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
    config.weights_with((2 - usize::from(config.tied_output)) * vocabulary)
}

fn blocks(config: &Config, init: &mut Init) -> Vec<EncoderBlock> {
    let count = config.encoder_blocks + config.decoder_blocks;
    let mut blocks: Vec<EncoderBlock> = (0..count).map(|_| EncoderBlock::build(config, init)).collect();
    if config.residuals && init.is_random() {
        // As in GPT-2: 2n layers add to each column, and at first their sum should not drown the token.
        let factor = 1.0 / (2.0 * count as f32).sqrt();
        let last_matrices = blocks.iter_mut().flat_map(|block| [&mut block.self_attention.w_o, &mut block.dense.w_2]);
        last_matrices.flatten().for_each(|projection| projection.w.matrix_mut().mapv_inplace(|w| w * factor));
    }
    blocks
}

impl Gpt {
    /// With random weights, for a vocabulary of this size. Start from [`Config::gpt2`] or [`Config::smollm2`].
    pub fn seeded(config: &Config, vocabulary: usize, seed: u64) -> Result<Self> {
        Self::build(config, vocabulary, &mut Init::seeded(seed))
    }

    pub(crate) fn build(config: &Config, vocabulary: usize, init: &mut Init) -> Result<Self> {
        Transformer::check_room(weights_needed(config, AttentionKind::Decoder, vocabulary)?, size_of::<f32>())?;
        Ok(Self {
            embedding: Embedding::small(config, vocabulary, init),
            input: Input::build(config, AttentionKind::Decoder, init),
            blocks: blocks(config, init),
            around: AroundStack::build(config, AttentionKind::Decoder, init),
            output: Output::build(config, vocabulary, init),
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
        self.input.positions.as_ref()
    }

    /// The output layer. Its table is W_outᵀ, d × vocabulary.
    pub fn output_layer(&self) -> &Embedding {
        self.output.layer(&self.embedding)
    }

    /// Every head, block by block. Their kind is [`AttentionKind::Decoder`].
    pub fn heads(&self) -> Vec<Head> {
        Head::all(AttentionKind::Decoder, self.blocks.len(), self.config.heads)
    }

    /// The logits that the model would give if it ended with the block whose output this is.
    ///
    /// ```
    /// # use transformer_steps::{models::Gpt, prelude::*};
    /// let model = Gpt::seeded(&Config::gpt2().sized(8, 2, 2), 10, 0)?;
    /// let working = model.forward(&[4, 9])?;
    /// assert_eq!(model.logits_from(working.blocks[1].output())?, working.logits);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn logits_from(&self, block_output: &View) -> Result<Matrix> {
        self.output.forward(&self.embedding, &self.around.normed(block_output)?.0)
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
        let embedding = Embedding::small(config, vocabulary, init);
        let mut input = Input::build(config, AttentionKind::Encoder, init);
        (input.sentences, input.norm) = (Some(Embedding::small(config, 2, init)), Some(norm.clone()));
        Ok(Self {
            embedding,
            input,
            blocks: blocks(config, init),
            around: AroundStack::build(config, AttentionKind::Encoder, init),
            guess: Dense {
                bend: Activation::Gelu,
                ..Dense::bare(Projection::build(config.width, config.width, config.biases, init))
            },
            guess_norm: norm,
            output: Output::build(config, vocabulary, init),
            output_bias: Matrix::zeros((vocabulary, 1)).into(),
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
        Head::all(AttentionKind::Encoder, self.blocks.len(), self.config.heads)
    }

    /// The logits that the model would give if it ended with the block whose output this is.
    pub fn logits_from(&self, block_output: &View) -> Result<Matrix> {
        Ok(self.guess_from(&self.around.normed(block_output)?.0)?.0)
    }
}
