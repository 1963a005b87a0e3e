//! Attention: project, then attend.

use super::alpha::attention_weights_with;
use super::{AttentionWorking, Projection, context_vectors};
use crate::engine::{Matrix, View, owned};
use crate::error::Result;
use crate::parts::{Mask, Scoring};

/// One head of attention: every token of X' gathers what it needs from the tokens of X.
///
/// `C = Attn(X, X') = V softmax(Kᵀ Q)`, with `K = W_K X`, `V = W_V X` and `Q = W_Q X'`
///
/// For one query, in one line: `c_j = V softmax((W_K X)ᵀ W_Q x'_j)`
///
/// # Shapes
/// X is d × m and X' is d × t; C is d_v × t.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// // With every query 0 all scores are equal, so c is the plain average of the values.
/// let (w_q, w_k, w_v) = (array![[0.0]], array![[1.0]], array![[10.0]]);
/// let layer = Attention::new(&w_q, &w_k, &w_v)?;
/// assert_eq!(layer.forward(&array![[1.0, 3.0]], &array![[7.0]])?.c, array![[20.0]]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Attention {
    /// Makes the queries from X'.
    pub w_q: Projection,
    /// Makes the keys from X.
    pub w_k: Projection,
    /// Makes the values from X.
    pub w_v: Projection,
    /// Whether the scores are divided by √d_k.
    pub scale: bool,
    /// Which keys a query may see.
    pub mask: Mask,
}

impl Attention {
    /// Keys and values come from `x`, queries from `x_prime`.
    pub fn forward(&self, x: &View, x_prime: &View) -> Result<AttentionWorking> {
        self.check(x, x_prime)?;
        let k = self.w_k.forward(x)?; // K = W_K X
        let v = self.w_v.forward(x)?; // V = W_V X
        let q = self.w_q.forward(x_prime)?; // Q = W_Q X'
        let scoring = Scoring::new(self.scale, self.mask);
        let (alpha, c) = attend(&k, &v, &q, &scoring)?; // C = Attn(X, X')
        Ok(AttentionWorking { k, v, q, alpha, c, x: owned(x), x_prime: owned(x_prime), scoring })
    }
}

/// A single head and every head of a multi-head layer run this.
pub(super) fn attend(k: &View, v: &View, q: &View, scoring: &Scoring) -> Result<(Matrix, Matrix)> {
    let alpha = attention_weights_with(k, q, scoring)?; // α_j = softmax(Kᵀ q_j)
    let c = context_vectors(v, &alpha)?; // c_j = V α_j
    Ok((alpha, c))
}
