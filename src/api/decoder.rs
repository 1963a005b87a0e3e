//! Making a decoder and its blocks.

use crate::config::Config;
use crate::engine::random::Init;
use crate::engine::{BackwardPass, Matrix, View, check};
use crate::error::Result;
use crate::parameters::parameters;
use crate::parts::residual::Residual;
use crate::parts::{Mask, Pass};
use crate::steps::{Decoder, DecoderBlock, DecoderBlockWorking, DecoderWorking, Dense, MultiHead, Stacking};

parameters!(DecoderBlock, |block|
    self_attention: block.self_attention, around_self_attention: block.around.0,
    cross_attention: block.cross_attention, around_cross_attention: block.around.1,
    dense: block.dense, around_dense: block.around.2,
);
parameters!(Decoder, |all| blocks: all.blocks, relative: all.stacking.relative, final_norm: all.stacking.final_norm);

impl DecoderBlock {
    /// `u` is the encoder's output and `x_prime` the target so far.
    pub fn forward(&self, u: &View, x_prime: &View) -> Result<DecoderBlockWorking> {
        self.forward_with(u, x_prime, &mut Pass::new())
    }

    /// The three layers in reverse. Returns the gradients of U and of X'.
    pub fn backward(&self, working: &DecoderBlockWorking, d_s: &View, gradient: &mut Self) -> Result<(Matrix, Matrix)> {
        self.backward_with(working, d_s, gradient, &mut BackwardPass::default())
    }

    /// A bare block, with no residuals and no norm, from layers that you made.
    pub fn new(self_attention: MultiHead, cross_attention: MultiHead, dense: Dense) -> Self {
        Self { self_attention, cross_attention, dense, around: Default::default() }
    }

    /// With random weights.
    pub fn seeded(config: &Config, seed: u64) -> Result<Self> {
        config.validate_as_translator()?;
        Ok(Self::build(config, &mut Init::seeded(seed)))
    }

    fn build(config: &Config, init: &mut Init) -> Self {
        Self {
            self_attention: MultiHead::build(config, if config.causal_mask { Mask::Causal } else { Mask::None }, init),
            cross_attention: MultiHead::build(config, Mask::None, init),
            dense: Dense::build(config, init),
            around: std::array::repeat(Residual::build(config)).into(),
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
        Ok(Self { blocks, stacking: Stacking::default() })
    }

    /// With random weights.
    pub fn seeded(config: &Config, seed: u64) -> Result<Self> {
        config.validate_as_translator()?;
        Ok(Self::build(config, &mut Init::seeded(seed)))
    }

    pub(crate) fn build(config: &Config, init: &mut Init) -> Self {
        let blocks = (0..config.decoder_blocks).map(|_| DecoderBlock::build(config, init)).collect();
        Self { blocks, stacking: Stacking::build(config, false, init) }
    }
}
