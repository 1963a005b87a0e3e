use crate::{Head, Matrix, dense, multi_head};

/// A bare encoder block: multi-head self-attention, then dense. It has no residual and no norm.
///
/// `x` is d × m. Return d × m.
pub fn encoder_block(heads: &[Head], w_u: &Matrix, x: &Matrix) -> Matrix {
    dense(w_u, &multi_head(heads, x, x))
}
