//! Back through a block: from dS to dC to dX.

use crate::engine::{BackwardPass, Matrix, View};
use crate::error::Result;
use crate::models::block::{Block, BlockWorking};

impl Block {
    pub(super) fn backward(
        &self,
        working: &BlockWorking,
        positions: &[usize],
        d_s: &View,
        gradient: &mut Self,
        pass: &mut BackwardPass,
    ) -> Result<Matrix> {
        // dC, back through S = Dense(C)
        let d_c = self.around.1.backward(&working.around.1, d_s, &mut gradient.around.1, |d_s| {
            self.dense.backward(&working.dense, d_s, &mut gradient.dense)
        })?;
        // dX, back through C = MultiHead(X, X)
        let (layer, inside, d_layer) = (&self.self_attention, &working.self_attention, &mut gradient.self_attention);
        self.around.0.backward(&working.around.0, &d_c, &mut gradient.around.0, |d_c| match &self.grouped {
            None => layer.backward_to_x(inside, d_c, d_layer, pass),
            Some(grouped) => grouped.backward(layer, inside, positions, d_c, d_layer, pass),
        })
    }
}
