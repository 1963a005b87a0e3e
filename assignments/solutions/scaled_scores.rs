use crate::Matrix;

/// The paper's scores, before the softmax: `Kᵀ Q / √d_k`.
///
/// `k` is d_k × m and `q` is d_k × t. Return m × t.
pub fn scaled_scores(k: &Matrix, q: &Matrix) -> Matrix {
    k.t().dot(q) / (k.nrows() as f32).sqrt()
}
