//! Back through the encoder: from dU to dC to dX, block by block.
//!
//! Going back through a wrapped layer takes three lines: the wrapping after the layer, the layer, and the `rest` of the
//! wrapping, before it. In the bare model the first and the last change nothing.

use super::stack_backward;
use crate::engine::{BackwardPass, Matrix, View};
use crate::error::Result;
use crate::steps::{Encoder, EncoderBlock, EncoderBlockWorking as Working, EncoderWorking};

impl EncoderBlock {
    pub(crate) fn backward_with(
        &self,
        working: &Working,
        d_u: &View,
        gradient: &mut Self,
        pass: &mut BackwardPass,
    ) -> Result<Matrix> {
        let d_c = self.backward_u(working, d_u, gradient)?; // back through U = Dense(C)
        let d_x = self.backward_c(working, &d_c, gradient, pass)?; // back through C = MultiHead(X, X)
        Ok(d_x)
    }

    fn backward_u(&self, working: &Working, d_u: &View, gradient: &mut Self) -> Result<Matrix> {
        let (d_u, rest) = self.around_u.backward(&working.around_u, d_u, &mut gradient.around_u)?;
        let d_c = self.dense.backward(&working.dense, &d_u, &mut gradient.dense)?;
        rest.finish(d_c)
    }

    fn backward_c(
        &self,
        working: &Working,
        d_c: &View,
        gradient: &mut Self,
        pass: &mut BackwardPass,
    ) -> Result<Matrix> {
        let (d_c, rest) = self.around_c.backward(&working.around_c, d_c, &mut gradient.around_c)?;
        let d_x =
            self.self_attention.backward_to_x(&working.self_attention, &d_c, &mut gradient.self_attention, pass)?;
        rest.finish(d_x)
    }
}

impl Encoder {
    /// The blocks in reverse. Returns the gradient of X.
    pub fn backward(&self, working: &EncoderWorking, d_u: &View, gradient: &mut Self) -> Result<Matrix> {
        let (d_top, mut pass) = self.around.backward(&working.around, d_u, &mut gradient.around)?; // dU_6 = dU
        stack_backward(&self.blocks, &working.blocks, &d_top, &mut gradient.blocks, |block, working, d_u, gradient| {
            block.backward_with(working, d_u, gradient, &mut pass) // dU_5, …, dU_1, and at last dX
        })
    }
}
