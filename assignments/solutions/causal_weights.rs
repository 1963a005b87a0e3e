use crate::{Matrix, softmax};

/// The weights under the causal mask: query j sees itself and the keys before it.
///
/// `scores` is t × t, with a row for each key i and a column for each query j. Return t × t.
pub fn causal_weights(scores: &Matrix) -> Matrix {
    let masked = Matrix::from_shape_fn(scores.dim(), |(i, j)| if i > j { f32::NEG_INFINITY } else { scores[[i, j]] });
    softmax(&masked)
}
