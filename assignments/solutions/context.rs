use crate::Matrix;

/// The context vectors: `c_j = α_1j v_1 + … + α_mj v_m`.
///
/// `v` is d_v × m and `alpha` is m × t. Return d_v × t.
pub fn context(v: &Matrix, alpha: &Matrix) -> Matrix {
    v.dot(alpha)
}
