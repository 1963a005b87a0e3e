//! Back through the encoder: from dU to dC to dX, block by block.

use crate::engine::{BackwardPass, Matrix, View};
use crate::error::Result;
use crate::steps::{Encoder, EncoderBlock, EncoderBlockWorking, EncoderWorking};

impl EncoderBlock {
    pub(crate) fn backward_with(
        &self,
        working: &EncoderBlockWorking,
        d_u: &View,
        gradient: &mut Self,
        pass: &mut BackwardPass,
    ) -> Result<Matrix> {
        // dC, back through U = Dense(C)
        let d_c = self.around.1.backward(&working.around.1, d_u, &mut gradient.around.1, |d_u| {
            self.dense.backward(&working.dense, d_u, &mut gradient.dense)
        })?;
        // dX, back through C = MultiHead(X, X)
        self.around.0.backward(&working.around.0, &d_c, &mut gradient.around.0, |d_c| {
            self.self_attention.backward_to_x(&working.self_attention, d_c, &mut gradient.self_attention, pass)
        })
    }
}

impl Encoder {
    /// The blocks in reverse. Returns the gradient of X.
    pub fn backward(&self, working: &EncoderWorking, d_u: &View, gradient: &mut Self) -> Result<Matrix> {
        let working = (&working.blocks[..], working.final_norm.as_ref());
        let gradient = (&mut gradient.blocks[..], &mut gradient.stacking);
        self.stacking.backward(&self.blocks, working, d_u, gradient, EncoderBlock::backward_with)
    }
}
