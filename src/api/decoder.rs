//! Making a decoder and its blocks.

use crate::config::Config;
use crate::engine::random::Init;
use crate::engine::{BackwardPass, Matrix, View, check};
use crate::error::Result;
use crate::parameters::parameters;
use crate::parts::{AroundStack, AttentionKind, Mask, Pass, Residual, Turn};
use crate::steps::backward::decoder::Back;
use crate::steps::{Decoder, DecoderBlock, DecoderBlockWorking, DecoderWorking, Dense, MultiHead};

parameters!(DecoderBlock, |block|
    self_attention: block.self_attention, around_self_attention: block.around_c,
    cross_attention: block.cross_attention, around_cross_attention: block.around_z,
    dense: block.dense, around_dense: block.around_s,
);
parameters!(Decoder, |all| blocks: all.blocks, relative: all.around.relative, final_norm: all.around.final_norm);

impl DecoderBlock {
    /// `u` is the encoder's output and `x_prime` the target so far.
    pub fn forward(&self, u: &View, x_prime: &View) -> Result<DecoderBlockWorking> {
        self.forward_with(u, x_prime, &mut Pass::new())
    }

    /// The three layers in reverse. Returns the gradients of U and of X'.
    pub fn backward(&self, working: &DecoderBlockWorking, d_s: &View, gradient: &mut Self) -> Result<(Matrix, Matrix)> {
        Back(self, working, gradient).through_block(d_s, &mut BackwardPass::default())
    }

    /// A bare block, with no residuals and no norm, from layers that you made.
    pub fn new(self_attention: MultiHead, cross_attention: MultiHead, dense: Dense) -> Self {
        let [around_c, around_z, around_s] = Default::default();
        Self { self_attention, cross_attention, dense, around_c, around_z, around_s }
    }

    /// With random weights.
    pub fn seeded(config: &Config, seed: u64) -> Result<Self> {
        config.validate_as_translator()?;
        Ok(Self::build(config, &mut Init::seeded(seed)))
    }

    fn build(config: &Config, init: &mut Init) -> Self {
        Self {
            self_attention: MultiHead::build(config, if config.causal_mask { Mask::Causal } else { Mask::None }, init),
            // A source's positions say nothing of a target's, so nothing is turned across.
            cross_attention: MultiHead { turn: Turn::default(), ..MultiHead::build(config, Mask::None, init) },
            dense: Dense::build(config, init),
            around_c: Residual::build(config),
            around_z: Residual::build(config),
            around_s: Residual::build(config),
        }
    }
}

impl Decoder {
    /// `u` is the encoder's output and `x_prime` the target so far.
    pub fn forward(&self, u: &View, x_prime: &View) -> Result<DecoderWorking> {
        self.forward_with(u, x_prime, &mut Pass::new())
    }

    /// From blocks that you made.
    pub fn new(blocks: Vec<DecoderBlock>) -> Result<Self> {
        check::depth(blocks.len())?;
        Ok(Self { blocks, around: AroundStack::bare(AttentionKind::Decoder) })
    }

    /// With random weights.
    pub fn seeded(config: &Config, seed: u64) -> Result<Self> {
        config.validate_as_translator()?;
        Ok(Self::build(config, &mut Init::seeded(seed)))
    }

    pub(crate) fn build(config: &Config, init: &mut Init) -> Self {
        let blocks = (0..config.decoder_blocks).map(|_| DecoderBlock::build(config, init)).collect();
        Self { blocks, around: AroundStack::build(config, AttentionKind::Decoder, init) }
    }
}
