//! Making an encoder and its blocks.

use crate::config::Config;
use crate::engine::random::Init;
use crate::engine::{BackwardPass, Matrix, View, check};
use crate::error::Result;
use crate::parameters::parameters;
use crate::parts::{AroundStack, AttentionKind, Mask, Pass, Residual};
use crate::steps::backward::encoder::Back;
use crate::steps::{Dense, Encoder, EncoderBlock, EncoderBlockWorking, EncoderWorking, MultiHead};

parameters!(EncoderBlock, |block|
    self_attention: block.self_attention, around_self_attention: block.around_c,
    dense: block.dense, around_dense: block.around_u,
);
parameters!(Encoder, |all| blocks: all.blocks, relative: all.around.relative, final_norm: all.around.final_norm);

impl EncoderBlock {
    /// Runs the block on one sentence.
    pub fn forward(&self, x: &View) -> Result<EncoderBlockWorking> {
        self.forward_with(x, &mut Pass::new())
    }

    /// The two layers in reverse. Returns the gradient of X.
    pub fn backward(&self, working: &EncoderBlockWorking, d_u: &View, gradient: &mut Self) -> Result<Matrix> {
        Back(self, working, gradient).through_block(d_u, &mut BackwardPass::default())
    }

    /// A bare block, with no residuals and no norm, from layers that you made.
    pub fn new(self_attention: MultiHead, dense: Dense) -> Self {
        Self { self_attention, dense, around_c: Residual::default(), around_u: Residual::default() }
    }

    /// With random weights. With a GPT's settings it has the causal mask.
    pub fn seeded(config: &Config, seed: u64) -> Result<Self> {
        config.validate()?;
        Ok(Self::build(config, &mut Init::seeded(seed)))
    }

    pub(crate) fn build(config: &Config, init: &mut Init) -> Self {
        let mask = if config.encoder_blocks == 0 && config.causal_mask { Mask::Causal } else { Mask::None };
        Self {
            self_attention: MultiHead::build(config, mask, init),
            dense: Dense::build(config, init),
            around_c: Residual::build(config),
            around_u: Residual::build(config),
        }
    }
}

impl Encoder {
    /// Encodes one sentence.
    pub fn forward(&self, x: &View) -> Result<EncoderWorking> {
        self.forward_with(x, &mut Pass::new())
    }

    /// The blocks in reverse. Returns the gradient of X.
    pub fn backward(&self, working: &EncoderWorking, d_u: &View, gradient: &mut Self) -> Result<Matrix> {
        self.backward_through(&working.blocks, &working.final_norm, d_u, gradient)
    }

    /// From blocks that you made.
    pub fn new(blocks: Vec<EncoderBlock>) -> Result<Self> {
        check::depth(blocks.len())?;
        Ok(Self { blocks, around: AroundStack::bare(AttentionKind::Encoder) })
    }

    /// With random weights.
    pub fn seeded(config: &Config, seed: u64) -> Result<Self> {
        config.validate_as_translator()?;
        Ok(Self::build(config, &mut Init::seeded(seed)))
    }

    pub(crate) fn build(config: &Config, init: &mut Init) -> Self {
        let blocks = (0..config.encoder_blocks).map(|_| EncoderBlock::build(config, init)).collect();
        Self { blocks, around: AroundStack::build(config, AttentionKind::Encoder, init) }
    }
}
