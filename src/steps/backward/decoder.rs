//! Back through the decoder: from dS to dZ to dC to dX', block by block. Read `encoder.rs` first.

use super::stack_backward;
use crate::engine::{BackwardPass, Matrix, View, zeros};
use crate::error::Result;
use crate::steps::{Decoder, DecoderBlock, DecoderBlockWorking as Working, DecoderWorking};

impl DecoderBlock {
    pub(crate) fn backward_with(
        &self,
        working: &Working,
        d_s: &View,
        gradient: &mut Self,
        pass: &mut BackwardPass,
    ) -> Result<(Matrix, Matrix)> {
        let d_z = self.backward_s(working, d_s, gradient)?; // back through S = Dense(Z)
        let (d_u, d_c) = self.backward_z(working, &d_z, gradient)?; // back through Z = MultiHead(U, C)
        let d_x_prime = self.backward_c(working, &d_c, gradient, pass)?; // back through C = MultiHead(X', X')
        Ok((d_u, d_x_prime))
    }

    fn backward_s(&self, working: &Working, d_s: &View, gradient: &mut Self) -> Result<Matrix> {
        let (d_s, rest) = self.around_s.backward(&working.around_s, d_s, &mut gradient.around_s)?;
        let d_z = self.dense.backward(&working.dense, &d_s, &mut gradient.dense)?;
        rest.finish(d_z)
    }

    fn backward_z(&self, working: &Working, d_z: &View, gradient: &mut Self) -> Result<(Matrix, Matrix)> {
        let (d_z, rest) = self.around_z.backward(&working.around_z, d_z, &mut gradient.around_z)?;
        let (d_u, d_c) =
            self.cross_attention.backward(&working.cross_attention, &d_z, &mut gradient.cross_attention)?;
        Ok((d_u, rest.finish(d_c)?)) // U went straight into the layer, and only C through the wrapping
    }

    fn backward_c(
        &self,
        working: &Working,
        d_c: &View,
        gradient: &mut Self,
        pass: &mut BackwardPass,
    ) -> Result<Matrix> {
        let (d_c, rest) = self.around_c.backward(&working.around_c, d_c, &mut gradient.around_c)?;
        let d_x_prime =
            self.self_attention.backward_to_x(&working.self_attention, &d_c, &mut gradient.self_attention, pass)?;
        rest.finish(d_x_prime)
    }
}

impl Decoder {
    /// The blocks in reverse. Returns the gradients of U and of X'.
    pub fn backward(&self, working: &DecoderWorking, d_s: &View, gradient: &mut Self) -> Result<(Matrix, Matrix)> {
        let (d_top, mut pass) = self.around.backward(&working.around, d_s, &mut gradient.around)?; // dS_6 = dS
        let mut d_u = zeros(working.u_shape.0, working.u_shape.1);
        let back = |block: &DecoderBlock, working: &Working, d_s: &View, gradient: &mut DecoderBlock| {
            let (from_this_block, d_below) = block.backward_with(working, d_s, gradient, &mut pass)?;
            d_u += &from_this_block; // every block read U, so dU is the sum of what they hand back
            Ok(d_below) // dS_5, …, dS_1, and at last dX'
        };
        let d_x_prime = stack_backward(&self.blocks, &working.blocks, &d_top, &mut gradient.blocks, back)?;
        Ok((d_u, d_x_prime))
    }
}
