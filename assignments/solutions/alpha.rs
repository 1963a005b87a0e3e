use crate::{Matrix, softmax};

/// The attention weights, with no scale: `α_j = softmax(Kᵀ q_j)`.
///
/// `k` is d_k × m and `q` is d_k × t. Return m × t.
pub fn alpha(k: &Matrix, q: &Matrix) -> Matrix {
    softmax(&k.t().dot(q))
}
