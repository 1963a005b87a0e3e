//! The causal mask: a query may not look at a later key.

use crate::engine::{Matrix, check, columns_mut, zeros};
use crate::error::Result;

/// Which keys a query may see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mask {
    /// All of them.
    #[default]
    None,
    /// Query j sees the keys i ≤ j.
    Causal,
}

impl Mask {
    /// Sets the hidden scores to −∞, which softmax turns into a weight of exactly 0.
    /// Column 0 is the query at position `first_query`.
    pub(crate) fn apply(self, scores: &mut Matrix, first_query: usize) {
        if self == Self::Causal {
            for (j, column) in (first_query..).zip(columns_mut(scores)) {
                column.iter_mut().skip(j + 1).for_each(|score| *score = f32::NEG_INFINITY);
            }
        }
    }
}

/// The causal mask as a matrix to add to the scores.
///
/// `M_ij = 0 if i ≤ j, and −∞ otherwise`
///
/// # Shapes
/// t × t, with a row for each key and a column for each query.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// assert_eq!(softmax(&causal_mask(2)?)?, from_columns(&[[1.0, 0.0], [0.5, 0.5]]));
/// # Ok::<(), Error>(())
/// ```
pub fn causal_mask(tokens: usize) -> Result<Matrix> {
    check::length("causal mask", "the sentence", tokens)?;
    let mut mask = zeros(tokens, tokens);
    Mask::Causal.apply(&mut mask, 0);
    Ok(mask)
}
