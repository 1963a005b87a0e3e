//! Attention weights: how much each query takes from each token.

use ndarray::ArrayRef2;

use crate::error::Result;
use crate::math::slices::{dot, exp_after_subtracting, max, sum, update, update_with};
use crate::math::{Matrix, by_columns, check, columns, columns_mut, owned, product};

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
pub fn scores(k: &ArrayRef2<f32>, q: &ArrayRef2<f32>) -> Result<Matrix> {
    check::sentence("scores", "K", k, k.nrows())?;
    check::sentence("scores", "Q", q, k.nrows())?;
    dot_products(k, q)
}

/// The formula itself, for callers that have checked `k` and `q`.
pub(super) fn dot_products(k: &ArrayRef2<f32>, q: &ArrayRef2<f32>) -> Result<Matrix> {
    product(&k.t(), q)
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
pub fn softmax(scores: &ArrayRef2<f32>) -> Result<Matrix> {
    check::length("softmax", "the matrix of scores", scores.len().min(1))?;
    check::entries("softmax", "the matrix of scores", scores, |score| score < f32::INFINITY)?;
    softmax_in_place(owned(scores))
}

pub(crate) fn softmax_in_place(mut alpha: Matrix) -> Result<Matrix> {
    for alpha_j in columns_mut(&mut alpha) {
        // Subtracting the largest score changes no weight, and keeps exp from overflowing.
        let largest = max(alpha_j).max(f32::MIN);
        exp_after_subtracting(alpha_j, largest);
        let total = sum(alpha_j);
        let share = if total == 0.0 { 0.0 } else { 1.0 / total };
        update(alpha_j, |exponential| exponential * share);
    }
    check::finite("softmax (a score overflowed)", "alpha", &alpha)?;
    Ok(alpha)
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
pub fn attention_weights(k: &ArrayRef2<f32>, q: &ArrayRef2<f32>) -> Result<Matrix> {
    softmax_in_place(scores(k, q)?)
}

/// The gradient of the scores, from the gradient of their softmax.
///
/// `dscore_ij = α_ij (dα_ij − α_j · dα_j)`
///
/// # Shapes
/// All are m × t.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let d_scores = softmax_backward(&from_columns(&[[0.5, 0.5]]), &from_columns(&[[1.0, 0.0]]))?;
/// assert_eq!(d_scores, from_columns(&[[0.25, -0.25]]));
/// # Ok::<(), Error>(())
/// ```
pub fn softmax_backward(alpha: &ArrayRef2<f32>, d_alpha: &ArrayRef2<f32>) -> Result<Matrix> {
    check::gradient("softmax", d_alpha, alpha)?;
    let (alpha, mut d_scores) = (by_columns(alpha), owned(d_alpha));
    for (d_j, alpha_j) in columns_mut(&mut d_scores).zip(columns(&alpha)) {
        let average = dot(alpha_j, d_j);
        update_with(d_j, alpha_j, |d_alpha, alpha| alpha * (d_alpha - average));
    }
    Ok(d_scores)
}
