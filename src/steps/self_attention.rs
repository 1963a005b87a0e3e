//! Self-attention: a sentence attends to itself. There is no new formula.

use ndarray::ArrayRef2;

use super::{Attention, AttentionWorking, MultiHead, MultiHeadWorking};
use crate::error::Result;
use crate::math::Matrix;
use crate::parts::relative::RelativePositions;

impl Attention {
    /// Keys, values and queries all come from the same tokens.
    ///
    /// `C = Attn(X, X)`
    ///
    /// Going backward, X's gradient is the sum of the two that [`Attention::backward`] returns.
    ///
    /// # Shapes
    /// X is d × m; C is d_v × m.
    ///
    /// # Example
    /// ```
    /// # use transformer_steps::prelude::*;
    /// let (layer, x) = (Attention::seeded(4, 2, 0)?, random_matrix(4, 3, 1)?);
    /// assert_eq!(layer.self_attention(&x)?.c, layer.forward(&x, &x)?.c);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn self_attention(&self, x: &ArrayRef2<f32>) -> Result<AttentionWorking> {
        self.forward(x, x)
    }
}

impl MultiHead {
    /// [`Attention::self_attention`] in every head.
    pub fn self_attention(&self, x: &ArrayRef2<f32>) -> Result<MultiHeadWorking> {
        self.forward(x, x)
    }

    /// X served as both X and X', so its two gradients add.
    pub(super) fn self_attention_backward(
        &self,
        working: &MultiHeadWorking,
        d_output: &Matrix,
        gradient: &mut Self,
        d_relative: Option<&mut RelativePositions>,
    ) -> Result<Matrix> {
        let (d_x, d_x_prime) = self.backward_with(working, d_output, gradient, d_relative)?;
        Ok(d_x + d_x_prime)
    }
}
