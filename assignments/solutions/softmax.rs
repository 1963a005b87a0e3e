use ndarray::Axis;

use crate::Matrix;

/// Turns each column of scores into weights that sum to 1. It must work for scores such as 1000.
///
/// `scores` is m × t. Return m × t.
pub fn softmax(scores: &Matrix) -> Matrix {
    let largest = scores.fold_axis(Axis(0), f32::NEG_INFINITY, |a, b| a.max(*b));
    let e = (scores - &largest).exp();
    &e / &e.sum_axis(Axis(0))
}
