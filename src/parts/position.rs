//! Positions: attention knows no order, so order has to be put in.

use std::ops::Range;

use ndarray::{ShapeBuilder, s};

use crate::error::Result;
use crate::limits::{MAX_WIDTH, from_one_to};
use crate::math::{Matrix, Spans, check};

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
    Ok(sinusoids_at(width, 0..tokens))
}

fn sinusoids_at(d: usize, positions: Range<usize>) -> Matrix {
    let slowness: Vec<f64> = (0..d.div_ceil(2)).map(|r| 10_000_f64.powf((2 * r) as f64 / d as f64)).collect();
    Matrix::from_shape_fn((d, positions.len()).f(), |(row, column)| {
        let angle = (positions.start + column) as f64 / slowness[row / 2];
        (if row % 2 == 0 { angle.sin() } else { angle.cos() }) as f32
    })
}

/// Adds positions to a batch. Each sentence counts from `first`.
pub(crate) fn add_sinusoids(x: &mut Matrix, spans: &Spans, first: usize) {
    let p = sinusoids_at(x.nrows(), first..first + spans.longest());
    for span in spans.iter() {
        x.slice_mut(s![.., span.clone()]).scaled_add(1.0, &p.slice(s![.., ..span.len()]));
    }
}
