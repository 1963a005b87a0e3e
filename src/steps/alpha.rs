//! Attention weights: how much each query takes from each token.

use crate::engine::{Matrix, View, check, each_column, product};
use crate::error::Result;
use crate::parts::Scoring;

/// Scores: how well each key matches each query.
///
/// `score_ij = k_i · q_j`, and all at once `Kᵀ Q`
///
/// # Shapes
/// `k` is d_k × m and `q` is d_k × t; the result is m × t.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let k = from_columns(&[[1.0, 0.0], [1.0, 1.0]]);
/// assert_eq!(scores(&k, &from_columns(&[[2.0, 3.0]]))?, from_columns(&[[2.0, 5.0]]));
/// # Ok::<(), Error>(())
/// ```
pub fn scores(k: &View, q: &View) -> Result<Matrix> {
    check::scores(k, q)?;
    product(&k.t(), q) // Kᵀ Q
}

/// Softmax of each column: positive numbers that sum to 1, in the order of the scores.
///
/// `α_ij = exp(score_ij) / (exp(score_1j) + … + exp(score_mj))`
///
/// A score of −∞ gets weight 0. A column that is all −∞ becomes all 0.
///
/// # Shapes
/// m × t to m × t.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let alpha = softmax(&from_columns(&[[0.0, 3_f32.ln()]]))?;
/// assert_abs_diff_eq!(alpha, from_columns(&[[0.25, 0.75]]), epsilon = 1e-6);
/// # Ok::<(), Error>(())
/// ```
pub fn softmax(scores: &View) -> Result<Matrix> {
    check::softmax(scores)?;
    Ok(each_column(scores, |score_j| {
        // Subtracting the largest score changes no weight, and keeps exp from overflowing.
        let largest = score_j.largest_finite();
        let e = (score_j - largest).exp(); // e_i = exp(score_ij − largest)
        let total = e.sum(); // e_1 + … + e_m, which is 0 only if every score is −∞
        if total > 0.0 { e / total } else { e } // α_ij = e_i / total
    }))
}

/// Attention weights: `alpha[[i, j]]` is how much query j takes from token i.
///
/// `α_j = softmax(Kᵀ q_j)`
///
/// # Shapes
/// `k` is d_k × m and `q` is d_k × t; the result is m × t, and each column sums to 1.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let k = from_columns(&[[1.0, 0.0], [0.0, 1.0]]);
/// assert_eq!(attention_weights(&k, &from_columns(&[[4.0, 4.0]]))?, from_columns(&[[0.5, 0.5]]));
/// # Ok::<(), Error>(())
/// ```
pub fn attention_weights(k: &View, q: &View) -> Result<Matrix> {
    attention_weights_with(k, q, &Scoring::default())
}

/// Every head runs this. `scoring` puts in the paper's scale and mask; by default it changes nothing.
pub(super) fn attention_weights_with(k: &View, q: &View, scoring: &Scoring) -> Result<Matrix> {
    let scores = scoring.adjust(scores(k, q)?, k.nrows())?; // column j is Kᵀ q_j, after any scale by √d_k and mask
    softmax(&scores) // α_j = softmax(Kᵀ q_j)
}
