//! Back through `C = Attn(X, X)`.

use crate::engine::{BackwardPass, Matrix, View};
use crate::error::Result;
use crate::steps::{MultiHead, MultiHeadWorking};

impl MultiHead {
    /// Back through self-attention. Returns the gradient of X.
    pub(super) fn self_backward(
        &self,
        working: &MultiHeadWorking,
        d_output: &View,
        gradient: &mut Self,
        pass: &mut BackwardPass,
    ) -> Result<Matrix> {
        let (d_x, d_x_prime) = self.backward_with(working, d_output, gradient, pass)?;
        Ok(d_x + d_x_prime) // X served as both X and X', so its two gradients add
    }
}
