//! The loss: how surprised the model is by the right tokens.

use ndarray::ArrayRef2;

use crate::engine::slices::{exp_after_subtracting, max, sum, update};
use crate::engine::{Matrix, check, columns_mut, owned};
use crate::error::{Error, Result};

/// The mean cross-entropy of the columns, and its gradient with respect to the logits.
///
/// `loss_j = −Σ_w y_wj ln p_wj` with `p_j = softmax(logits_j)`, and `dlogits_j = (p_j − y_j) / t`
///
/// y_j puts `1 − smoothing` on the right token and spreads the rest evenly over all tokens.
///
/// # Shapes
/// `logits` is vocabulary × t, and `right` has t ids.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let (loss, d_logits) = cross_entropy(&array![[0.0], [0.0]], &[1], 0.0)?;
/// assert_abs_diff_eq!(loss, 2_f32.ln());
/// assert_eq!(d_logits, array![[0.5], [-0.5]]);
/// # Ok::<(), Error>(())
/// ```
pub fn cross_entropy(logits: &ArrayRef2<f32>, right: &[usize], smoothing: f32) -> Result<(f32, Matrix)> {
    check::length("cross-entropy", "the list of right tokens", right.len().min(1))?;
    check::finite("cross-entropy", "the matrix of logits", logits)?;
    let mut d_logits = owned(logits);
    let loss = into_gradient(&mut d_logits, right, smoothing, 1.0 / right.len() as f32)?;
    Ok((loss, d_logits))
}

/// Turns the logits into their gradient and returns the loss. Every column counts `weight` times.
pub(super) fn into_gradient(logits: &mut Matrix, right: &[usize], smoothing: f32, weight: f32) -> Result<f32> {
    check_smoothing(smoothing)?;
    check::equal("cross-entropy", ("the columns of the logits", logits.ncols()), ("the right tokens", right.len()))?;
    let vocabulary = logits.nrows();
    if let Some(&id) = right.iter().find(|&&id| id >= vocabulary) {
        return Err(Error::UnknownToken { id, vocabulary });
    }
    let spread = smoothing / vocabulary as f32;
    let mut loss = 0.0;
    for (z, &right) in columns_mut(logits).zip(right) {
        // ln p_w = z_w − ln Σ exp(z). Working with logits never takes the logarithm of 0.
        let wanted = (1.0 - smoothing) * z[right] + spread * sum(z);
        let largest = max(z);
        exp_after_subtracting(z, largest);
        let total = sum(z);
        loss += weight * (largest - wanted + total.ln());

        let share = 1.0 / total;
        update(z, |exponential| weight * (exponential * share - spread));
        z[right] -= weight * (1.0 - smoothing);
    }
    Ok(loss)
}

pub(super) fn check_smoothing(smoothing: f32) -> Result<()> {
    if !(0.0..=1.0).contains(&smoothing) {
        return Err(Error::Setting(format!("label smoothing is {smoothing}; it must be from 0 to 1")));
    }
    Ok(())
}
