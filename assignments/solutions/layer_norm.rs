use ndarray::Axis;

use crate::Matrix;

/// Normalises each column: `gain ⊙ (x − μ) / √(variance + 0.00001) + bias`, where μ and the
/// variance are those of the column's d entries.
///
/// `x` is d × m; `gain` and `bias` are d × 1. Return d × m.
pub fn layer_norm(x: &Matrix, gain: &Matrix, bias: &Matrix) -> Matrix {
    let centred = x - &x.mean_axis(Axis(0)).unwrap();
    let variance = centred.pow2().sum_axis(Axis(0)) / x.nrows() as f32;
    centred / (variance + 1e-5).sqrt() * gain + bias
}
