//! Back through `c_j = V α_j`.

use crate::engine::{Matrix, View, check, product};
use crate::error::Result;

/// The gradients of V and of alpha, in that order, from the gradient of `C = V alpha`.
///
/// `dV = dC alphaᵀ`, `dalpha = Vᵀ dC`
///
/// # Shapes
/// Each gradient has the shape of its matrix.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let (d_values, d_alpha) = context_vectors_backward(&array![[4.0, 8.0]], &array![[0.75], [0.25]], &array![[1.0]])?;
/// assert_eq!((d_values, d_alpha), (array![[0.75, 0.25]], array![[4.0], [8.0]]));
/// # Ok::<(), Error>(())
/// ```
pub fn context_vectors_backward(v: &View, alpha: &View, d_c: &View) -> Result<(Matrix, Matrix)> {
    check::context_vectors_backward(v, alpha, d_c)?;
    let d_values = product(d_c, &alpha.t())?; // dV = dC alphaᵀ
    let d_alpha = product(&v.t(), d_c)?; // dalpha = Vᵀ dC
    Ok((d_values, d_alpha))
}
