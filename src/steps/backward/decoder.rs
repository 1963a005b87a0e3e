//! Back through the decoder: from dS to dZ to dC to dX', block by block. Read `encoder.rs` first.

use super::stack_backward;
use crate::engine::{BackwardPass as Pass, Matrix, View, zeros};
use crate::error::Result;
use crate::steps::{Decoder, DecoderBlock, DecoderBlockWorking as Working, DecoderWorking};

/// A block on its way back, with its working and its gradient.
pub(crate) struct Back<'a>(pub &'a DecoderBlock, pub &'a Working, pub &'a mut DecoderBlock);

impl Back<'_> {
    pub(crate) fn through_block(&mut self, d_s: &View, pass: &mut Pass) -> Result<(Matrix, Matrix)> {
        let d_z = self.through_dense(d_s)?; // back through S = Dense(Z)
        let (d_u, d_c) = self.through_cross_attention(&d_z)?; // back through Z = MultiHead(U, C)
        let d_x_prime = self.through_self_attention(&d_c, pass)?; // back through C = MultiHead(X', X')
        Ok((d_u, d_x_prime))
    }

    fn through_dense(&mut self, d_s: &View) -> Result<Matrix> {
        let Self(block, working, gradient) = self;
        let (d_layer, residual) = block.around_s.backward(&working.around_s, d_s, &mut gradient.around_s)?;
        let from_layer = block.dense.backward(&working.dense, &d_layer, &mut gradient.dense)?;
        residual.plus(from_layer) // dZ
    }

    fn through_cross_attention(&mut self, d_z: &View) -> Result<(Matrix, Matrix)> {
        let Self(DecoderBlock { cross_attention: layer, around_z, .. }, working, gradient) = self;
        let (d_layer, residual) = around_z.backward(&working.around_z, d_z, &mut gradient.around_z)?;
        let (d_u, from_layer) = layer.backward(&working.cross_attention, &d_layer, &mut gradient.cross_attention)?;
        Ok((d_u, residual.plus(from_layer)?)) // dU and dC: only C has a residual connection
    }

    fn through_self_attention(&mut self, d_c: &View, pass: &mut Pass) -> Result<Matrix> {
        let Self(DecoderBlock { self_attention: layer, around_c, .. }, working, gradient) = self;
        let (d_layer, residual) = around_c.backward(&working.around_c, d_c, &mut gradient.around_c)?;
        let from_layer = layer.self_backward(&working.self_attention, &d_layer, &mut gradient.self_attention, pass)?;
        residual.plus(from_layer) // dX'
    }
}

impl Decoder {
    /// The blocks in reverse. Returns the gradients of U and of X'.
    pub fn backward(&self, working: &DecoderWorking, d_s: &View, gradient: &mut Self) -> Result<(Matrix, Matrix)> {
        let DecoderWorking { blocks, final_norm, u_shape: (d, m), .. } = working;
        let (d_top, mut pass) = self.around.backward(final_norm, d_s, &mut gradient.around)?; // through any last norm: dS_6
        let mut d_u = zeros(*d, *m);
        let back = |block: &DecoderBlock, working: &Working, d_s: &View, gradient: &mut DecoderBlock| {
            let (from_this_block, d_below) = Back(block, working, gradient).through_block(d_s, &mut pass)?;
            d_u += &from_this_block; // every block read U, so dU is the sum of what they hand back
            Ok(d_below) // dS_5, …, dS_1, and at last dX'
        };
        let d_x_prime = stack_backward(&self.blocks, blocks, &d_top, &mut gradient.blocks, back)?;
        Ok((d_u, d_x_prime))
    }
}
