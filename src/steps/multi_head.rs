//! Multi-head attention: growing wider.

use super::attention::attend;
use super::{IfAny, MultiHeadWorking, Projection};
use crate::engine::{View, owned};
use crate::error::Result;
use crate::parts::{Mask, Pass, Scoring, Turn};

/// h heads that look at the same tokens, each with its own W_Q, W_K and W_V.
///
/// `C = [C_1; …; C_h]`, stacked one above another, where `C_l = Attn_l(X, X')`.
/// That is the layer's output, unless it has the paper's W_O, which mixes the heads: `W_O C`.
///
/// The heads' matrices are kept stacked too. One product then makes every head's keys, and each
/// head attends within its own band of rows.
///
/// # Shapes
/// X is d × m and X' is d × t; C is h·d_v × t.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let (layer, x) = (MultiHead::seeded(4, 2, 0)?, random_matrix(4, 3, 1)?);
/// let second_head = layer.head(1)?.forward(&x, &x)?.c;
/// assert_abs_diff_eq!(layer.forward(&x, &x)?.c.slice(s![2..4, ..]), second_head, epsilon = 1e-6);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct MultiHead {
    /// Every head's W_Q, stacked.
    pub w_q: Projection,
    /// Every head's W_K, stacked.
    pub w_k: Projection,
    /// Every head's W_V, stacked.
    pub w_v: Projection,
    /// Mixes the stacked heads. The bare model has none.
    pub w_o: Option<Projection>,
    /// Whether the scores are divided by √d_k.
    pub scale: bool,
    /// Which keys a query may see.
    pub mask: Mask,
    /// h, the number of bands in Q.
    pub(crate) heads: usize,
    /// The number of bands in K and V. It is h too, until lesson 20 lets neighbouring heads share one.
    pub(crate) key_heads: usize,
    /// Rotary positions, from lesson 20 on.
    pub(crate) turn: Turn,
}

impl MultiHead {
    /// [`forward`](Self::forward) for a batch, or with heads switched off. `scoring.at(l)` is head l's scoring.
    pub fn forward_with(&self, x: &View, x_prime: &View, pass: &mut Pass) -> Result<MultiHeadWorking> {
        self.check(x, x_prime, pass)?;
        let k = self.w_k.forward(x)?; // [K_1; …; K_h] = W_K X
        let v = self.w_v.forward(x)?; // [V_1; …; V_h] = W_V X
        let q = self.w_q.forward(x_prime)?; // [Q_1; …; Q_h] = W_Q X'
        let (k, q) = self.turn.forward(k, q, self.heads, pass)?; // nothing, until lesson 20
        let scoring = Scoring::new(self.scale, self.mask);
        let split = pass.split(self.heads, self.key_heads, [&k, &v, &q])?; // K_l, V_l and Q_l are the l-th band of rows
        let (alpha, c_of_each) = split.each_head(|[k, v, q], l| attend(k, v, q, &scoring.at(l)))?; // C_1, …, C_h
        let c = split.one_above_another(c_of_each); // C = [C_1; …; C_h]
        let mixed = self.w_o.forward_if_any(&c)?; // W_O C
        let (bands, x, x_prime) = (split.bands, owned(x), owned(x_prime));
        Ok(MultiHeadWorking { alpha, c, mixed, k, v, q, x, x_prime, scoring, bands })
    }
}
