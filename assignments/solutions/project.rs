use crate::Matrix;

/// Applies one matrix to every token: `K = W X`.
///
/// `w` is d_k × d and `x` is d × m. Return d_k × m.
pub fn project(w: &Matrix, x: &Matrix) -> Matrix {
    w.dot(x)
}
