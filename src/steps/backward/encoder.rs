//! Back through the encoder: from dU to dC to dX, block by block.
//!
//! The paper wraps each layer: `y = norm(x + layer(x))`. Going back through that takes three steps. `around.backward`
//! goes through the norm to the sum, which hands its gradient to both terms: `d_layer` is that of the layer's output,
//! and `residual` keeps the other. The layer's own `backward` comes next, and `plus` adds the two ways to x. With
//! pre-norm, it is `plus` that goes through the norm, before it adds. In the bare model only the layer does anything.

use super::stack_backward;
use crate::engine::{BackwardPass as Pass, Matrix, View};
use crate::error::Result;
use crate::parts::NormWorking;
use crate::steps::{Encoder, EncoderBlock, EncoderBlockWorking as Working};

/// A block on its way back, with its working and its gradient. `let Self(…) = self` gives the three their names.
pub(crate) struct Back<'a>(pub &'a EncoderBlock, pub &'a Working, pub &'a mut EncoderBlock);

impl Back<'_> {
    pub(crate) fn through_block(&mut self, d_u: &View, pass: &mut Pass) -> Result<Matrix> {
        let d_c = self.through_dense(d_u)?; // back through U = Dense(C)
        let d_x = self.through_self_attention(&d_c, pass)?; // back through C = MultiHead(X, X)
        Ok(d_x)
    }

    fn through_dense(&mut self, d_u: &View) -> Result<Matrix> {
        let Self(block, working, gradient) = self;
        let (d_layer, residual) = block.around_u.backward(&working.around_u, d_u, &mut gradient.around_u)?;
        let from_layer = block.dense.backward(&working.dense, &d_layer, &mut gradient.dense)?;
        residual.plus(from_layer) // dC
    }

    fn through_self_attention(&mut self, d_c: &View, pass: &mut Pass) -> Result<Matrix> {
        let Self(EncoderBlock { self_attention: layer, around_c, .. }, working, gradient) = self;
        let (d_layer, residual) = around_c.backward(&working.around_c, d_c, &mut gradient.around_c)?;
        let from_layer = layer.self_backward(&working.self_attention, &d_layer, &mut gradient.self_attention, pass)?;
        residual.plus(from_layer) // dX
    }
}

impl Encoder {
    /// [`backward`](Self::backward), from the two parts of the working that it needs.
    pub(crate) fn backward_through(
        &self,
        blocks: &[Working],
        final_norm: &Option<NormWorking>,
        d_u: &View,
        gradient: &mut Self,
    ) -> Result<Matrix> {
        let (d_top, mut pass) = self.around.backward(final_norm, d_u, &mut gradient.around)?; // through any last norm: dU_6
        stack_backward(&self.blocks, blocks, &d_top, &mut gradient.blocks, |block, working, d_u, gradient| {
            Back(block, working, gradient).through_block(d_u, &mut pass) // dU_5, …, dU_1, and at last dX
        })
    }
}
