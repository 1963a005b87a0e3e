use ndarray::Axis;

use crate::{Matrix, project, softmax};

/// A classification head: `p = softmax(W_head u + b)`, where u is column 0 of
/// the encoder's output U, that of `[CLS]`.
///
/// `w_head` is labels × d, `b` is labels × 1, and `u` is the whole of U, d × m.
/// Return p, which is labels × 1.
pub fn classify(w_head: &Matrix, b: &Matrix, u: &Matrix) -> Matrix {
    let cls = u.select(Axis(1), &[0]);
    softmax(&(project(w_head, &cls) + b))
}
