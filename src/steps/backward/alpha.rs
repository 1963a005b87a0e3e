//! Back through `α_j = softmax(Kᵀ q_j)`.

use crate::engine::{Matrix, View, check, each_column_with, product};
use crate::error::Result;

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
pub fn softmax_backward(alpha: &View, d_alpha: &View) -> Result<Matrix> {
    check::gradient("softmax", d_alpha, alpha)?;
    Ok(each_column_with(d_alpha, alpha, |d_alpha_j, alpha_j| {
        let average = d_alpha_j.dot(alpha_j); // α_j · dα_j
        (d_alpha_j - average) * alpha_j // dscore_ij = α_ij (dα_ij − α_j · dα_j)
    }))
}

/// The gradients of K and of Q, from the gradient of `Kᵀ Q`.
pub(super) fn scores_backward(k: &View, q: &View, d_scores: &View) -> Result<(Matrix, Matrix)> {
    let d_keys = product(q, &d_scores.t())?; // dK = Q dscoresᵀ
    let d_queries = product(k, d_scores)?; // dQ = K dscores
    Ok((d_keys, d_queries))
}
