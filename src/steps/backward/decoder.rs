//! Back through the decoder: from dS to dZ to dC to dX', block by block.

use crate::engine::{BackwardPass, Matrix, View};
use crate::error::Result;
use crate::steps::{Decoder, DecoderBlock, DecoderBlockWorking, DecoderWorking};

impl DecoderBlock {
    pub(crate) fn backward_with(
        &self,
        working: &DecoderBlockWorking,
        d_s: &View,
        gradient: &mut Self,
        pass: &mut BackwardPass,
    ) -> Result<(Matrix, Matrix)> {
        // dZ, back through S = Dense(Z)
        let d_z = self.around.2.backward(&working.around.2, d_s, &mut gradient.around.2, |d_s| {
            self.dense.backward(&working.dense, d_s, &mut gradient.dense)
        })?;
        // dU and dC, back through Z = MultiHead(U, C). The wrapping only hands on dC, so dU is set aside.
        let mut d_u = Matrix::default((0, 0));
        let d_c = self.around.1.backward(&working.around.1, &d_z, &mut gradient.around.1, |d_z| {
            let d_c;
            (d_u, d_c) = self.cross_attention.backward(&working.cross_attention, d_z, &mut gradient.cross_attention)?;
            Ok(d_c)
        })?;
        // dX', back through C = MultiHead(X', X')
        let d_x_prime = self.around.0.backward(&working.around.0, &d_c, &mut gradient.around.0, |d_c| {
            self.self_attention.backward_to_x(&working.self_attention, d_c, &mut gradient.self_attention, pass)
        })?;
        Ok((d_u, d_x_prime))
    }
}

impl Decoder {
    /// Returns the gradients of U and of X'. Every block read U, so U's gradient is the sum of theirs.
    pub fn backward(&self, working: &DecoderWorking, d_s: &View, gradient: &mut Self) -> Result<(Matrix, Matrix)> {
        let working = (&working.blocks[..], working.final_norm.as_ref());
        let gradient = (&mut gradient.blocks[..], &mut gradient.stacking);
        let mut d_us = Vec::new();
        let d_x_prime =
            self.stacking.backward(&self.blocks, working, d_s, gradient, |block, working, d, gradient, pass| {
                let (d_u, d_x_prime) = block.backward_with(working, d, gradient, pass)?;
                d_us.push(d_u);
                Ok(d_x_prime)
            })?;
        let d_u = d_us.into_iter().reduce(|sum, d_u| sum + d_u).unwrap_or_default(); // dU = dU_6 + … + dU_1
        Ok((d_u, d_x_prime))
    }
}
