//! Rotary positions: turn keys and queries, so that a score depends on how far apart two tokens are.

use crate::engine::{Bands, Matrix, Pass, View, change_columns, check, owned};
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

/// What a multi-head layer does to its keys and queries: nothing, or with rotary positions, it turns them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Turn {
    pub(crate) base: Option<u32>,
}

impl Turn {
    pub(crate) fn forward(self, k: Matrix, q: Matrix, heads: usize, pass: &Pass) -> Result<(Matrix, Matrix)> {
        let Some(base) = self.base else { return Ok((k, q)) };
        let ([of_keys, of_queries], d_k) = (pass.positions(k.ncols(), q.ncols())?, q.nrows() / heads);
        Ok((turn(k, d_k, &of_keys, base, FORWARDS)?, turn(q, d_k, &of_queries, base, FORWARDS)?))
    }

    pub(crate) fn backward(self, d_keys: Matrix, d_queries: Matrix, bands: &Bands) -> Result<(Matrix, Matrix)> {
        let Some(base) = self.base else { return Ok((d_keys, d_queries)) };
        let ([of_keys, of_queries], d_k) = (bands.positions(), d_queries.nrows() / bands.count());
        Ok((turn(d_keys, d_k, &of_keys, base, BACKWARDS)?, turn(d_queries, d_k, &of_queries, base, BACKWARDS)?))
    }
}

const FORWARDS: f32 = 1.0;
const BACKWARDS: f32 = -1.0;

/// Turns heads of `d_k` rows that are stacked in `x`, all by the same angles.
fn turn(mut x: Matrix, d_k: usize, positions: &[usize], base: u32, direction: f32) -> Result<Matrix> {
    check(&x, d_k, positions, base)?;
    let speeds: Vec<f32> = (0..d_k / 2).map(|r| direction / (base as f32).powf((2 * r) as f32 / d_k as f32)).collect();
    change_columns(&mut x, |j, column| {
        for (r, speed) in speeds.iter().enumerate() {
            let (sin, cos) = (positions[j] as f32 * speed).sin_cos(); // θ = p / base^(2r/d_k)
            for head in column.chunks_exact_mut(d_k) {
                let (a, b) = (head[r], head[r + d_k / 2]);
                (head[r], head[r + d_k / 2]) = (a * cos - b * sin, a * sin + b * cos);
            }
        }
    });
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
