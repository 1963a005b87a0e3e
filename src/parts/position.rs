//! Positions: attention knows no order, so order has to be put in.

use std::ops::Range;

use ndarray::{Axis, ShapeBuilder};

use crate::engine::{Matrix, check};
use crate::error::Result;
use crate::limits::{MAX_WIDTH, from_one_to};

/// The paper's position vectors, one column for each position p = 0, 1, 2, ….
///
/// `P[2r, p] = sin(p / 10000^(2r/d))`, `P[2r + 1, p] = cos(p / 10000^(2r/d))`
///
/// # Shapes
/// `width` × `tokens`, to be added to X.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let p = sinusoids(2, 2)?;
/// assert_abs_diff_eq!(p, from_columns(&[[0.0, 1.0], [1_f32.sin(), 1_f32.cos()]]), epsilon = 1e-6);
/// # Ok::<(), Error>(())
/// ```
pub fn sinusoids(width: usize, tokens: usize) -> Result<Matrix> {
    from_one_to("the width", width, MAX_WIDTH)?;
    check::length("positions", "the sentence", tokens)?;
    Ok(sinusoids_in(width, 0..tokens))
}

fn sinusoids_in(d: usize, positions: Range<usize>) -> Matrix {
    let slowness: Vec<f64> = (0..d.div_ceil(2)).map(|r| 10_000_f64.powf((2 * r) as f64 / d as f64)).collect();
    Matrix::from_shape_fn((d, positions.len()).f(), |(row, column)| {
        let angle = (positions.start + column) as f64 / slowness[row / 2];
        (if row % 2 == 0 { angle.sin() } else { angle.cos() }) as f32
    })
}

/// A column for each of these positions. A batch repeats them, and each is worked out once.
pub(super) fn sinusoids_at(d: usize, positions: &[usize]) -> Matrix {
    let [first, last] = [positions.iter().min(), positions.iter().max()].map(|end| end.copied().unwrap_or(0));
    let columns: Vec<usize> = positions.iter().map(|position| position - first).collect();
    sinusoids_in(d, first..last + 1).select(Axis(1), &columns)
}
