//! Learned positions: a second embedding, whose tokens are the places 0, 1, 2, ….

use super::Embedding;
use crate::engine::{Matrix, View};
use crate::error::Result;

/// `x_j + P[:, position_j]`. P has a column for each place of the context, and none beyond.
pub(crate) fn add(p: Option<&Embedding>, x: Matrix, positions: &[usize]) -> Result<Matrix> {
    Ok(if let Some(p) = p { x + p.forward(positions)? } else { x })
}

/// `dP[:, position_j] += dx_j`. The sum hands the same gradient on to x.
pub(crate) fn add_backward(p: &Embedding, positions: &[usize], d_x: &View, d_p: &mut Embedding) -> Result<()> {
    p.backward(positions, d_x, d_p)
}
