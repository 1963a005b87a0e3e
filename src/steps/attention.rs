//! Attention: project, then attend.

use std::sync::Arc;

use ndarray::ArrayRef2;

use super::alpha::{dot_products, softmax_in_place};
use super::context::weighted_averages;
use super::projection::{project, project_backward};
use super::{Projection, context_vectors_backward, softmax_backward};
use crate::error::Result;
use crate::math::random::mix;
use crate::math::{Matrix, check, owned, product};
use crate::parameters::parameters;
use crate::parts::relative::RelativePositions;
use crate::parts::{Mask, Working};

/// One head of attention: every token of X' gathers what it needs from the tokens of X.
///
/// `C = Attn(X, X') = V softmax(Kᵀ Q)`, with `K = W_K X`, `V = W_V X` and `Q = W_Q X'`
///
/// # Shapes
/// X is d × m and X' is d × t; C is d_v × t.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// // With every query 0 all scores are equal, so c is the plain average of the values.
/// let layer = Attention::new(&array![[0.0]], &array![[1.0]], &array![[10.0]])?;
/// assert_eq!(layer.forward(&array![[1.0, 3.0]], &array![[7.0]])?.c, array![[20.0]]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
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

parameters!(Attention: w_q, w_k, w_v);

/// What [`Attention::forward`] worked out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AttentionWorking {
    /// Keys, d_k × m.
    pub k: Matrix,
    /// Values, d_v × m.
    pub v: Matrix,
    /// Queries, d_k × t.
    pub q: Matrix,
    /// Weights, m × t.
    pub alpha: Matrix,
    /// Context vectors, d_v × t.
    pub c: Matrix,
    pub(super) x: Matrix,
    pub(super) x_prime: Matrix,
    pub(super) scoring: Scoring,
}

impl Attention {
    /// Keys and values come from `x`, queries from `x_prime`.
    pub fn forward(&self, x: &ArrayRef2<f32>, x_prime: &ArrayRef2<f32>) -> Result<AttentionWorking> {
        self.check_shapes()?;
        check::sentence("attention", "X", x, self.w_k.inputs())?;
        check::sentence("attention", "X'", x_prime, self.w_q.inputs())?;
        let [k, v, q] = project([&self.w_k, &self.w_v, &self.w_q], x, x_prime)?;
        let scoring = Scoring { scale: self.scale, mask: self.mask, ..Scoring::default() };
        let (alpha, c) = attend(&k, &v, &q, &scoring)?;
        Ok(AttentionWorking { k, v, q, alpha, c, x: owned(x), x_prime: owned(x_prime), scoring })
    }

    /// Back through attending, then through projecting. Returns the gradients of X and of X'.
    pub fn backward(
        &self,
        working: &AttentionWorking,
        d_c: &ArrayRef2<f32>,
        gradient: &mut Self,
    ) -> Result<(Matrix, Matrix)> {
        let AttentionWorking { k, v, q, alpha, x, x_prime, scoring, .. } = working;
        let d = attend_backward(k, v, q, alpha, d_c, scoring)?;
        let gradients = [&mut gradient.w_k, &mut gradient.w_v, &mut gradient.w_q];
        project_backward([&self.w_k, &self.w_v, &self.w_q], x, x_prime, [d.k, d.v, d.q], gradients)
    }
}

/// The heart of every attention layer: `alpha = softmax(Kᵀ Q)`, `C = V alpha`.
pub(super) fn attend(
    k: &ArrayRef2<f32>,
    v: &ArrayRef2<f32>,
    q: &ArrayRef2<f32>,
    scoring: &Scoring,
) -> Result<(Matrix, Matrix)> {
    let alpha = softmax_in_place(scoring.scores(k, q)?)?;
    let c = weighted_averages(v, &alpha)?;
    Ok((alpha, c))
}

/// The gradients of what went into [`attend`].
pub(super) struct AttendGradients {
    pub k: Matrix,
    pub v: Matrix,
    pub q: Matrix,
    pub scores: Matrix,
}

/// Back through the average and the softmax; then `dK = Q dscoresᵀ / √d_k`, `dQ = K dscores / √d_k`.
/// A masked score has weight 0, so its gradient is 0 with no more said.
pub(super) fn attend_backward(
    k: &ArrayRef2<f32>,
    v: &ArrayRef2<f32>,
    q: &ArrayRef2<f32>,
    alpha: &ArrayRef2<f32>,
    d_c: &ArrayRef2<f32>,
    scoring: &Scoring,
) -> Result<AttendGradients> {
    let (d_v, d_alpha) = context_vectors_backward(v, alpha, d_c)?;
    let d_scores = softmax_backward(alpha, &d_alpha)?;
    let factor = scoring.factor(k.nrows());
    let d_k = product(q, &d_scores.t())? * factor;
    let d_q = product(k, &d_scores)? * factor;
    Ok(AttendGradients { k: d_k, v: d_v, q: d_q, scores: d_scores })
}

/// What happens to `Kᵀ Q` before the softmax. In the bare model, nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct Scoring {
    pub scale: bool,
    pub mask: Mask,
    pub relative: Option<Arc<RelativePositions>>,
    pub head: usize,
    /// The position of the first query: past 0 when earlier tokens are in the cache.
    pub first_query: usize,
}

impl Scoring {
    fn factor(&self, d_k: usize) -> f32 {
        if self.scale { 1.0 / (d_k as f32).sqrt() } else { 1.0 }
    }

    fn scores(&self, k: &ArrayRef2<f32>, q: &ArrayRef2<f32>) -> Result<Matrix> {
        let mut scores = dot_products(k, q)? * self.factor(k.nrows());
        if let Some(relative) = &self.relative {
            relative.add_to(&mut scores, self.head, self.first_query)?;
        }
        self.mask.apply(&mut scores, self.first_query);
        Ok(scores)
    }
}

impl AttentionWorking {
    /// What the softmax received, m × t: `Kᵀ Q` after any scale, position bias and mask.
    pub fn scores(&self) -> Result<Matrix> {
        self.scoring.scores(&self.k, &self.q)
    }
}

impl Working for AttentionWorking {
    fn output(&self) -> &Matrix {
        &self.c
    }
}

/// Making a head.
impl Attention {
    /// From three matrices that you type, with no scale and no mask.
    pub fn new(w_q: &ArrayRef2<f32>, w_k: &ArrayRef2<f32>, w_v: &ArrayRef2<f32>) -> Result<Self> {
        Self::bare(Projection::new(w_q)?, Projection::new(w_k)?, Projection::new(w_v)?)
    }

    /// With random weights, for tokens of `width` rows; keys, queries and values have `d_k` rows.
    pub fn seeded(width: usize, d_k: usize, seed: u64) -> Result<Self> {
        let projection = |index| Projection::seeded(width, d_k, mix(seed, index));
        Self::bare(projection(0)?, projection(1)?, projection(2)?)
    }

    fn bare(w_q: Projection, w_k: Projection, w_v: Projection) -> Result<Self> {
        let layer = Self { w_q, w_k, w_v, scale: false, mask: Mask::None };
        layer.check_shapes()?;
        Ok(layer)
    }

    /// Divides the scores by √d_k.
    #[must_use]
    pub fn scaled(self) -> Self {
        Self { scale: true, ..self }
    }

    /// Hides later keys from each query.
    #[must_use]
    pub fn causal(self) -> Self {
        Self { mask: Mask::Causal, ..self }
    }

    fn check_shapes(&self) -> Result<()> {
        check_projections(&self.w_q, &self.w_k, &self.w_v)
    }
}

pub(super) fn check_projections(w_q: &Projection, w_k: &Projection, w_v: &Projection) -> Result<()> {
    check::equal("attention", ("the rows of W_Q", w_q.outputs()), ("the rows of W_K", w_k.outputs()))?;
    check::equal("attention", ("the columns of W_K", w_k.inputs()), ("the columns of W_V", w_v.inputs()))
}
