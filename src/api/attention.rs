//! Making a head, and looking inside it.

use crate::engine::random::mix;
use crate::engine::{Matrix, View, check};
use crate::error::Result;
use crate::parameters::parameters;
use crate::parts::Mask;
use crate::steps::{Attention, AttentionWorking, Projection, scores};

parameters!(Attention: w_q, w_k, w_v);

impl AttentionWorking {
    /// What the softmax received, m × t: `Kᵀ Q` after any scale, position bias and mask.
    pub fn scores(&self) -> Result<Matrix> {
        self.scoring.adjust(scores(&self.k, &self.q)?, self.k.nrows())
    }

    /// What `Kᵀ Q` was divided by: √d_k, or 1 without the scale.
    pub fn divisor(&self) -> f32 {
        1.0 / self.scoring.scaled(Matrix::ones((1, 1)), self.k.nrows())[[0, 0]]
    }
}

impl Attention {
    /// From three matrices that you type, with no scale and no mask.
    pub fn new(w_q: &View, w_k: &View, w_v: &View) -> Result<Self> {
        Self::bare(Projection::new(w_q)?, Projection::new(w_k)?, Projection::new(w_v)?)
    }

    /// With random weights, for tokens of `width` rows; keys, queries and values have `d_k` rows.
    pub fn seeded(width: usize, d_k: usize, seed: u64) -> Result<Self> {
        let projection = |index| Projection::seeded(width, d_k, mix(seed, index));
        Self::bare(projection(0)?, projection(1)?, projection(2)?)
    }

    fn bare(w_q: Projection, w_k: Projection, w_v: Projection) -> Result<Self> {
        check_projections(&w_q, &w_k, &w_v, 1)?;
        Ok(Self { w_q, w_k, w_v, scale: false, mask: Mask::None })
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

    pub(crate) fn check(&self, x: &View, x_prime: &View) -> Result<()> {
        check_projections(&self.w_q, &self.w_k, &self.w_v, 1)?;
        check::sentence("attention", "X", x, self.w_k.inputs())?;
        check::sentence("attention", "X'", x_prime, self.w_q.inputs())
    }
}

/// `sharing` heads of queries have one of keys and values between them.
pub(super) fn check_projections(w_q: &Projection, w_k: &Projection, w_v: &Projection, sharing: usize) -> Result<()> {
    let keys = if sharing == 1 { "the rows of W_K" } else { "the rows of W_K, once for each head that shares them" };
    check::equal("attention", ("the rows of W_Q", w_q.outputs()), (keys, sharing * w_k.outputs()))?;
    check::equal("attention", ("the columns of W_K", w_k.inputs()), ("the columns of W_V", w_v.inputs()))
}
