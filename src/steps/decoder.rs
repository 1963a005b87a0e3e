//! The decoder: writes the target sentence, looking at the encoder's output.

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

/// Self-attention on the target so far, attention on the source, then a dense layer.
///
/// `C = MultiHead(X', X')`, `Z = MultiHead(U, C)`, `S = Dense(Z)`
///
/// The paper wraps each of the three, `norm(input + layer(input))`, and masks the first.
///
/// # Shapes
/// U is d × m and X' is d × t; S is d × t.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let block = DecoderBlock::seeded(&Config::bare().sized(4, 2, 1), 0)?;
/// let (u, x_prime) = (random_matrix(4, 5, 1)?, random_matrix(4, 2, 2)?);
/// let working = block.forward(&u, &x_prime)?;
/// assert_eq!(working.z, block.cross_attention.forward(&u, &working.c)?.c);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DecoderBlock {
    /// Lets each target token gather from the target.
    pub self_attention: MultiHead,
    /// Lets each target token gather from the source.
    pub cross_attention: MultiHead,
    /// Works on each token alone.
    pub dense: Dense,
    around_self_attention: Residual,
    around_cross_attention: Residual,
    around_dense: Residual,
}

parameters!(DecoderBlock: self_attention, around_self_attention, cross_attention, around_cross_attention, dense, around_dense);

/// What [`DecoderBlock::forward`] worked out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DecoderBlockWorking {
    /// Inside the self-attention.
    pub self_attention: MultiHeadWorking,
    /// After the self-attention, d × t.
    pub c: Matrix,
    /// Inside the attention on U.
    pub cross_attention: MultiHeadWorking,
    /// After the attention on U, d × t.
    pub z: Matrix,
    /// Inside the dense layer.
    pub dense: DenseWorking,
    /// The block's output, d × t.
    pub s: Matrix,
    around: [ResidualWorking; 3],
}

impl DecoderBlock {
    /// `u` is the encoder's output and `x_prime` the target so far.
    pub fn forward(&self, u: &ArrayRef2<f32>, x_prime: &ArrayRef2<f32>) -> Result<DecoderBlockWorking> {
        self.forward_with(u, x_prime, &mut Pass::new())
    }

    fn forward_with(
        &self,
        u: &ArrayRef2<f32>,
        x_prime: &ArrayRef2<f32>,
        pass: &mut Pass,
    ) -> Result<DecoderBlockWorking> {
        let (c, self_attention, first) = self.around_self_attention.forward(x_prime, pass, |x, pass| {
            self.self_attention.forward_with(x, x, pass.at(AttentionKind::Decoder))
        })?;
        let (z, cross_attention, second) = self
            .around_cross_attention
            .forward(&c, pass, |c, pass| self.cross_attention.forward_with(u, c, pass.at(AttentionKind::Cross)))?;
        let (s, dense, third) = self.around_dense.forward(&z, pass, |z, _| self.dense.forward(z))?;
        Ok(DecoderBlockWorking { self_attention, c, cross_attention, z, dense, s, around: [first, second, third] })
    }

    /// The three layers in reverse. Returns the gradients of U and of X'.
    pub fn backward(
        &self,
        working: &DecoderBlockWorking,
        d_s: &ArrayRef2<f32>,
        gradient: &mut Self,
    ) -> Result<(Matrix, Matrix)> {
        self.backward_with(working, d_s, gradient, None)
    }

    fn backward_with(
        &self,
        working: &DecoderBlockWorking,
        d_s: &ArrayRef2<f32>,
        gradient: &mut Self,
        d_relative: Option<&mut RelativePositions>,
    ) -> Result<(Matrix, Matrix)> {
        let [first, second, third] = &working.around;
        let d_z = self.around_dense.backward(third, d_s, &mut gradient.around_dense, |d| {
            self.dense.backward(&working.dense, d, &mut gradient.dense)
        })?;
        let mut d_u = Matrix::default((0, 0));
        let d_c = self.around_cross_attention.backward(second, &d_z, &mut gradient.around_cross_attention, |d| {
            let d_c;
            (d_u, d_c) = self.cross_attention.backward(&working.cross_attention, d, &mut gradient.cross_attention)?;
            Ok(d_c)
        })?;
        let d_x_prime = self.around_self_attention.backward(first, &d_c, &mut gradient.around_self_attention, |d| {
            let gradient = &mut gradient.self_attention;
            self.self_attention.self_attention_backward(&working.self_attention, d, gradient, d_relative)
        })?;
        Ok((d_u, d_x_prime))
    }
}

/// A stack of [`DecoderBlock`]s. Every one of them looks at the same U, the encoder's last output.
///
/// `S = block_6(U, … block_2(U, block_1(U, X')) …)`
///
/// # Shapes
/// U is d × m and X' is d × t; S is d × t.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let decoder = Decoder::seeded(&Config::bare().sized(4, 2, 2), 0)?;
/// let (u, x_prime) = (random_matrix(4, 5, 1)?, random_matrix(4, 2, 2)?);
/// let halfway = decoder.blocks[0].forward(&u, &x_prime)?.s;
/// assert_eq!(decoder.forward(&u, &x_prime)?.s, decoder.blocks[1].forward(&u, &halfway)?.s);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decoder {
    /// The blocks, from the input upwards.
    pub blocks: Vec<DecoderBlock>,
    relative: Option<RelativePositions>,
    final_norm: Option<Norm>,
}

parameters!(Decoder: blocks, relative, final_norm);

/// What [`Decoder::forward`] worked out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DecoderWorking {
    /// Inside each block.
    pub blocks: Vec<DecoderBlockWorking>,
    /// The output, d × t.
    pub s: Matrix,
    final_norm: Option<NormWorking>,
}

impl Decoder {
    /// `u` is the encoder's output and `x_prime` the target so far.
    pub fn forward(&self, u: &ArrayRef2<f32>, x_prime: &ArrayRef2<f32>) -> Result<DecoderWorking> {
        self.forward_with(u, x_prime, &mut Pass::new())
    }

    /// [`forward`](Self::forward) for a batch, with dropout, or with heads switched off.
    pub fn forward_with(
        &self,
        u: &ArrayRef2<f32>,
        x_prime: &ArrayRef2<f32>,
        pass: &mut Pass,
    ) -> Result<DecoderWorking> {
        check_depth(self.blocks.len())?;
        pass.relative = self.relative.clone().map(Arc::new);
        let blocks = stack(self.blocks.iter().enumerate(), x_prime, |(index, block), x_prime| {
            pass.block = index;
            block.forward_with(u, x_prime, pass)
        })?;
        let (s, final_norm) = norm::forward_if_any(self.final_norm.as_ref(), blocks[blocks.len() - 1].s.clone())?;
        Ok(DecoderWorking { blocks, s, final_norm })
    }

    /// Returns the gradients of U and of X'. Every block read U, so U's gradient is the sum of theirs.
    pub fn backward(
        &self,
        working: &DecoderWorking,
        d_s: &ArrayRef2<f32>,
        gradient: &mut Self,
    ) -> Result<(Matrix, Matrix)> {
        let Self { blocks: d_blocks, relative: d_relative, final_norm: d_norm } = gradient;
        let d_s =
            norm::backward_if_any(self.final_norm.as_ref(), working.final_norm.as_ref(), owned(d_s), d_norm.as_mut())?;
        let mut d_us = Vec::new();
        let d_x_prime =
            stack_backward(&self.blocks, &working.blocks, d_s, d_blocks, |block, working, d_s, gradient| {
                let (d_u, d_x_prime) = block.backward_with(working, d_s, gradient, d_relative.as_mut())?;
                d_us.push(d_u);
                Ok(d_x_prime)
            })?;
        Ok((d_us.into_iter().reduce(|sum, d_u| sum + d_u).unwrap_or_default(), d_x_prime))
    }
}

impl Working for DecoderBlockWorking {
    fn output(&self) -> &Matrix {
        &self.s
    }
}

impl Working for DecoderWorking {
    fn output(&self) -> &Matrix {
        &self.s
    }
}

/// Making a block.
impl DecoderBlock {
    /// A bare block, with no residuals and no norm, from layers that you made.
    pub fn new(self_attention: MultiHead, cross_attention: MultiHead, dense: Dense) -> Self {
        Self::wrapped(self_attention, cross_attention, dense, Residual::default())
    }

    /// With random weights.
    pub fn seeded(config: &Config, seed: u64) -> Result<Self> {
        config.validate()?;
        Ok(Self::build(config, &mut Init::seeded(seed)))
    }

    fn build(config: &Config, init: &mut Init) -> Self {
        let self_attention = MultiHead::build(config, if config.causal_mask { Mask::Causal } else { Mask::None }, init);
        let cross_attention = MultiHead::build(config, Mask::None, init);
        Self::wrapped(self_attention, cross_attention, Dense::build(config, init), Residual::build(config))
    }

    fn wrapped(self_attention: MultiHead, cross_attention: MultiHead, dense: Dense, around: Residual) -> Self {
        let [around_self_attention, around_cross_attention, around_dense] = [around.clone(), around.clone(), around];
        Self { self_attention, cross_attention, dense, around_self_attention, around_cross_attention, around_dense }
    }
}

/// Making a decoder.
impl Decoder {
    /// From blocks that you made.
    pub fn new(blocks: Vec<DecoderBlock>) -> Result<Self> {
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
            blocks: (0..config.decoder_blocks).map(|_| DecoderBlock::build(config, init)).collect(),
            relative: RelativePositions::build(config, false, init),
            final_norm: config.norm.filter(|_| config.final_norms).map(|kind| Norm::build(kind, config)),
        }
    }
}
