//! The encoder: reads the source sentence.

use std::sync::Arc;

use ndarray::ArrayRef2;

use super::stack::{check_depth, stack, stack_backward};
use super::{Dense, DenseWorking, MultiHead, MultiHeadWorking};
use crate::config::Config;
use crate::error::Result;
use crate::math::random::Init;
use crate::math::{Matrix, owned};
use crate::parameters::parameters;
use crate::parts::relative::RelativePositions;
use crate::parts::residual::{Residual, ResidualWorking};
use crate::parts::{AttentionKind, Mask, Norm, NormWorking, Pass, Working, norm};

/// Multi-head self-attention, then a dense layer.
///
/// `C = MultiHead(X, X)`, `U = Dense(C)`
///
/// The paper wraps each of the two: `norm(input + layer(input))`.
///
/// # Shapes
/// d × m to d × m.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let (block, x) = (EncoderBlock::new(MultiHead::seeded(4, 2, 0)?, Dense::seeded(4, 1)?), random_matrix(4, 3, 2)?);
/// let c = block.self_attention.forward(&x, &x)?.c;
/// assert_eq!(block.forward(&x)?.u, block.dense.forward(&c)?.u);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EncoderBlock {
    /// Lets every token gather from all the others.
    pub self_attention: MultiHead,
    /// Works on each token alone.
    pub dense: Dense,
    around_self_attention: Residual,
    around_dense: Residual,
}

parameters!(EncoderBlock: self_attention, around_self_attention, dense, around_dense);

/// What [`EncoderBlock::forward`] worked out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EncoderBlockWorking {
    /// Inside the self-attention.
    pub self_attention: MultiHeadWorking,
    /// After the self-attention, d × m.
    pub c: Matrix,
    /// Inside the dense layer.
    pub dense: DenseWorking,
    /// The block's output, d × m.
    pub u: Matrix,
    around: [ResidualWorking; 2],
}

impl EncoderBlock {
    /// Runs the block on one sentence.
    pub fn forward(&self, x: &ArrayRef2<f32>) -> Result<EncoderBlockWorking> {
        self.forward_with(x, &mut Pass::new())
    }

    fn forward_with(&self, x: &ArrayRef2<f32>, pass: &mut Pass) -> Result<EncoderBlockWorking> {
        let (c, self_attention, first) = self
            .around_self_attention
            .forward(x, pass, |x, pass| self.self_attention.forward_with(x, x, pass.at(AttentionKind::Encoder)))?;
        let (u, dense, second) = self.around_dense.forward(&c, pass, |c, _| self.dense.forward(c))?;
        Ok(EncoderBlockWorking { self_attention, c, dense, u, around: [first, second] })
    }

    /// The two layers in reverse. Returns the gradient of X.
    pub fn backward(&self, working: &EncoderBlockWorking, d_u: &ArrayRef2<f32>, gradient: &mut Self) -> Result<Matrix> {
        self.backward_with(working, d_u, gradient, None)
    }

    fn backward_with(
        &self,
        working: &EncoderBlockWorking,
        d_u: &ArrayRef2<f32>,
        gradient: &mut Self,
        d_relative: Option<&mut RelativePositions>,
    ) -> Result<Matrix> {
        let d_c = self.around_dense.backward(&working.around[1], d_u, &mut gradient.around_dense, |d| {
            self.dense.backward(&working.dense, d, &mut gradient.dense)
        })?;
        self.around_self_attention.backward(&working.around[0], &d_c, &mut gradient.around_self_attention, |d| {
            let gradient = &mut gradient.self_attention;
            self.self_attention.self_attention_backward(&working.self_attention, d, gradient, d_relative)
        })
    }
}

/// A stack of [`EncoderBlock`]s, each with weights of its own.
///
/// `U = block_6(… block_2(block_1(X)) …)`
///
/// # Shapes
/// d × m to d × m: one column out for each token in.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let (encoder, x) = (Encoder::seeded(&Config::bare().sized(4, 2, 2), 0)?, random_matrix(4, 3, 1)?);
/// let halfway = encoder.blocks[0].forward(&x)?.u;
/// assert_eq!(encoder.forward(&x)?.u, encoder.blocks[1].forward(&halfway)?.u);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Encoder {
    /// The blocks, from the input upwards.
    pub blocks: Vec<EncoderBlock>,
    relative: Option<RelativePositions>,
    final_norm: Option<Norm>,
}

parameters!(Encoder: blocks, relative, final_norm);

/// What [`Encoder::forward`] worked out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EncoderWorking {
    /// Inside each block.
    pub blocks: Vec<EncoderBlockWorking>,
    /// The output, d × m.
    pub u: Matrix,
    final_norm: Option<NormWorking>,
}

impl Encoder {
    /// Encodes one sentence.
    pub fn forward(&self, x: &ArrayRef2<f32>) -> Result<EncoderWorking> {
        self.forward_with(x, &mut Pass::new())
    }

    /// [`forward`](Self::forward) for a batch, with dropout, or with heads switched off.
    pub fn forward_with(&self, x: &ArrayRef2<f32>, pass: &mut Pass) -> Result<EncoderWorking> {
        check_depth(self.blocks.len())?;
        pass.relative = self.relative.clone().map(Arc::new);
        let blocks = stack(self.blocks.iter().enumerate(), x, |(index, block), x| {
            pass.block = index;
            block.forward_with(x, pass)
        })?;
        let (u, final_norm) = norm::forward_if_any(self.final_norm.as_ref(), blocks[blocks.len() - 1].u.clone())?;
        Ok(EncoderWorking { blocks, u, final_norm })
    }

    /// The blocks in reverse. Returns the gradient of X.
    pub fn backward(&self, working: &EncoderWorking, d_u: &ArrayRef2<f32>, gradient: &mut Self) -> Result<Matrix> {
        let Self { blocks: d_blocks, relative: d_relative, final_norm: d_norm } = gradient;
        let d_u =
            norm::backward_if_any(self.final_norm.as_ref(), working.final_norm.as_ref(), owned(d_u), d_norm.as_mut())?;
        stack_backward(&self.blocks, &working.blocks, d_u, d_blocks, |block, working, d_u, gradient| {
            block.backward_with(working, d_u, gradient, d_relative.as_mut())
        })
    }
}

impl Working for EncoderBlockWorking {
    fn output(&self) -> &Matrix {
        &self.u
    }
}

impl Working for EncoderWorking {
    fn output(&self) -> &Matrix {
        &self.u
    }
}

/// Making a block.
impl EncoderBlock {
    /// A bare block, with no residuals and no norm, from layers that you made.
    pub fn new(self_attention: MultiHead, dense: Dense) -> Self {
        Self { self_attention, dense, around_self_attention: Residual::default(), around_dense: Residual::default() }
    }

    /// With random weights.
    pub fn seeded(config: &Config, seed: u64) -> Result<Self> {
        config.validate()?;
        Ok(Self::build(config, &mut Init::seeded(seed)))
    }

    fn build(config: &Config, init: &mut Init) -> Self {
        Self {
            self_attention: MultiHead::build(config, Mask::None, init),
            dense: Dense::build(config, init),
            around_self_attention: Residual::build(config),
            around_dense: Residual::build(config),
        }
    }
}

/// Making an encoder.
impl Encoder {
    /// From blocks that you made.
    pub fn new(blocks: Vec<EncoderBlock>) -> Result<Self> {
        check_depth(blocks.len())?;
        Ok(Self { blocks, relative: None, final_norm: None })
    }

    /// With random weights.
    pub fn seeded(config: &Config, seed: u64) -> Result<Self> {
        config.validate()?;
        Ok(Self::build(config, &mut Init::seeded(seed)))
    }

    pub(crate) fn build(config: &Config, init: &mut Init) -> Self {
        Self {
            blocks: (0..config.encoder_blocks).map(|_| EncoderBlock::build(config, init)).collect(),
            relative: RelativePositions::build(config, true, init),
            final_norm: config.norm.filter(|_| config.final_norms).map(|kind| Norm::build(kind, config)),
        }
    }
}
