//! Set 5's formulas, for the checker's cases and the worksheet's key. They are written apart from the solutions, so
//! that each checks the other.

use std::collections::BTreeMap;

use anyhow::Result;
use transformer_steps::prelude::*;

/// All the pairs of neighbours that share the highest count, smallest first.
pub fn commonest_pairs(ids: &[usize]) -> Vec<[usize; 2]> {
    let mut counts = BTreeMap::<[usize; 2], usize>::new();
    ids.windows(2).for_each(|pair| *counts.entry([pair[0], pair[1]]).or_default() += 1);
    let most = counts.values().max();
    counts.iter().filter(|(_, count)| Some(*count) == most).map(|(pair, _)| *pair).collect()
}

/// `new_id` must not be among `ids`.
pub fn merged(ids: &[usize], new_id: usize) -> Vec<usize> {
    let (best, mut merged) = (commonest_pairs(ids).first().copied(), Vec::new());
    for &id in ids {
        match merged.last_mut() {
            Some(last) if Some([*last, id]) == best => *last = new_id,
            _ => merged.push(id),
        }
    }
    merged
}

pub struct Nucleus {
    /// Before any token is cut.
    pub probabilities: Matrix,
    pub kept: Matrix,
    /// How near to p a running total comes. If it is very near, rounding decides what is kept.
    pub margin: f32,
}

pub fn nucleus(logits: &Matrix, temperature: f32, p: f32) -> Result<Nucleus> {
    let probabilities = softmax(&(logits / temperature))?;
    let ahead = Matrix::from_shape_fn(logits.dim(), |(i, j)| {
        let is_ahead = |&n: &usize| (logits[[n, j]], i) > (logits[[i, j]], n);
        (0..logits.nrows()).filter(is_ahead).map(|n| probabilities[[n, j]]).sum()
    });
    let kept = &probabilities * ahead.mapv(|total| f32::from(total < p));
    let margin = ahead.fold(1.0, |least, total| (total - p).abs().min(least));
    Ok(Nucleus { kept: &kept / &kept.sum_axis(Axis(0)), probabilities, margin })
}

/// Turns rows r and r + d_k/2 of column j by `angle(r, j)` radians.
pub fn turned(x: &Matrix, angle: impl Fn(usize, usize) -> f64) -> Matrix {
    let half = x.nrows() / 2;
    Matrix::from_shape_fn(x.dim(), |(row, j)| {
        let (sin, cos) = angle(row % half, j).sin_cos();
        let across = if row < half { -x[[row + half, j]] } else { x[[row - half, j]] };
        (f64::from(x[[row, j]]) * cos + f64::from(across) * sin) as f32
    })
}
