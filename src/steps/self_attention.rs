//! Self-attention: a sentence attends to itself. There is no new formula.

use super::{Attention, AttentionWorking, MultiHead, MultiHeadWorking};
use crate::engine::View;
use crate::error::Result;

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
    pub fn self_attention(&self, x: &View) -> Result<AttentionWorking> {
        self.forward(x, x) // C = Attn(X, X)
    }
}

impl MultiHead {
    /// [`Attention::self_attention`] in every head.
    pub fn self_attention(&self, x: &View) -> Result<MultiHeadWorking> {
        self.forward(x, x) // C = Attn(X, X)
    }
}
