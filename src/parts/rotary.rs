//! Rotary positions: turn keys and queries, so that a score depends on how far apart two tokens are.

use crate::engine::{Matrix, View, check, columns_mut, owned};
use crate::error::{Error, Result};

/// Turns each column of one head's K or Q by its position p.
///
/// Row r and row r + d_k/2 are a point (a, b) in a plane, and each such pair has its own speed:
///
/// `θ = p / base^(2r/d_k)`, `(a, b) → (a cos θ − b sin θ, a sin θ + b cos θ)`
///
/// # Shapes
/// d_k × m to d_k × m, with d_k even, and a position for each column.
///
/// # Example
/// ```
/// # use transformer_steps::{parts::rotary, prelude::*};
/// let turned = rotary(&from_columns(&[[1.0, 0.0], [1.0, 0.0]]), &[0, 2], 10_000)?;
/// assert_abs_diff_eq!(turned, from_columns(&[[1.0, 0.0], [2_f32.cos(), 2_f32.sin()]]), epsilon = 1e-6);
/// # Ok::<(), Error>(())
/// ```
pub fn rotary(x: &View, positions: &[usize], base: u32) -> Result<Matrix> {
    turn(owned(x), x.nrows(), positions, base, FORWARDS)
}

/// A turn's transpose is the opposite turn, so the gradient is turned back by the same angles.
pub fn rotary_backward(d_y: &View, positions: &[usize], base: u32) -> Result<Matrix> {
    turn(owned(d_y), d_y.nrows(), positions, base, BACKWARDS)
}

pub(crate) const FORWARDS: f32 = 1.0;
pub(crate) const BACKWARDS: f32 = -1.0;

/// Turns heads of `d_k` rows that are stacked in `x`, all by the same angles.
pub(crate) fn turn(mut x: Matrix, d_k: usize, positions: &[usize], base: u32, direction: f32) -> Result<Matrix> {
    check(&x, d_k, positions, base)?;
    let speeds: Vec<f32> = (0..d_k / 2).map(|r| direction / (base as f32).powf((2 * r) as f32 / d_k as f32)).collect();
    for (column, &p) in columns_mut(&mut x).zip(positions) {
        for (r, speed) in speeds.iter().enumerate() {
            let (sin, cos) = (p as f32 * speed).sin_cos(); // θ = p / base^(2r/d_k)
            for head in column.chunks_exact_mut(d_k) {
                let (a, b) = (head[r], head[r + d_k / 2]);
                (head[r], head[r + d_k / 2]) = (a * cos - b * sin, a * sin + b * cos);
            }
        }
    }
    Ok(x)
}

fn check(x: &View, d_k: usize, positions: &[usize], base: u32) -> Result<()> {
    if d_k % 2 == 1 || base == 0 {
        let problem =
            format!("a head has {d_k} rows and the base is {base}; expected pairs of rows and a base above 0");
        return Err(Error::shape("rotary positions", problem));
    }
    check::equal("rotary positions", ("the columns, one a token", x.ncols()), ("the positions", positions.len()))
}
