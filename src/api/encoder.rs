//! Making an encoder and its blocks.

use crate::config::Config;
use crate::engine::random::Init;
use crate::engine::{BackwardPass, Matrix, View, check};
use crate::error::Result;
use crate::parameters::parameters;
use crate::parts::residual::Residual;
use crate::parts::{Mask, Pass};
use crate::steps::{Dense, Encoder, EncoderBlock, EncoderBlockWorking, EncoderWorking, MultiHead, Stacking};

parameters!(EncoderBlock, |block|
    self_attention: block.self_attention, around_self_attention: block.around.0,
    dense: block.dense, around_dense: block.around.1,
);
parameters!(Encoder, |all| blocks: all.blocks, relative: all.stacking.relative, final_norm: all.stacking.final_norm);

impl EncoderBlock {
    /// Runs the block on one sentence.
    pub fn forward(&self, x: &View) -> Result<EncoderBlockWorking> {
        self.forward_with(x, &mut Pass::new())
    }

    /// The two layers in reverse. Returns the gradient of X.
    pub fn backward(&self, working: &EncoderBlockWorking, d_u: &View, gradient: &mut Self) -> Result<Matrix> {
        self.backward_with(working, d_u, gradient, &mut BackwardPass::default())
    }

    /// A bare block, with no residuals and no norm, from layers that you made.
    pub fn new(self_attention: MultiHead, dense: Dense) -> Self {
        Self { self_attention, dense, around: Default::default() }
    }

    /// With random weights.
    pub fn seeded(config: &Config, seed: u64) -> Result<Self> {
        config.validate_as_translator()?;
        Ok(Self::build(config, &mut Init::seeded(seed)))
    }

    fn build(config: &Config, init: &mut Init) -> Self {
        Self {
            self_attention: MultiHead::build(config, Mask::None, init),
            dense: Dense::build(config, init),
            around: std::array::repeat(Residual::build(config)).into(),
        }
    }
}

impl Encoder {
    /// Encodes one sentence.
    pub fn forward(&self, x: &View) -> Result<EncoderWorking> {
        self.forward_with(x, &mut Pass::new())
    }

    /// From blocks that you made.
    pub fn new(blocks: Vec<EncoderBlock>) -> Result<Self> {
        check::depth(blocks.len())?;
        Ok(Self { blocks, stacking: Stacking::default() })
    }

    /// With random weights.
    pub fn seeded(config: &Config, seed: u64) -> Result<Self> {
        config.validate_as_translator()?;
        Ok(Self::build(config, &mut Init::seeded(seed)))
    }

    pub(crate) fn build(config: &Config, init: &mut Init) -> Self {
        let blocks = (0..config.encoder_blocks).map(|_| EncoderBlock::build(config, init)).collect();
        Self { blocks, stacking: Stacking::build(config, true, init) }
    }
}
