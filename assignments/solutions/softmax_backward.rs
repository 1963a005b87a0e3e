use ndarray::Axis;

use crate::Matrix;

/// The gradient of the scores, given the softmax's output `alpha` and its gradient `d_alpha`.
///
/// Both are m × t. Return m × t.
pub fn softmax_backward(alpha: &Matrix, d_alpha: &Matrix) -> Matrix {
    let average = (alpha * d_alpha).sum_axis(Axis(0));
    alpha * (d_alpha - &average)
}
