//! Context vectors: what each query takes away.

use ndarray::ArrayRef2;

use crate::error::Result;
use crate::math::{Matrix, check, product};

/// Context vectors: each query's weighted average of the values.
///
/// `c_j = α_1j v_1 + … + α_mj v_m = V α_j`
///
/// # Shapes
/// `v` is d_v × m and `alpha` is m × t; the result is d_v × t.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let v = from_columns(&[[4.0, 0.0], [0.0, 8.0]]);
/// assert_eq!(context_vectors(&v, &from_columns(&[[0.75, 0.25]]))?, from_columns(&[[3.0, 2.0]]));
/// # Ok::<(), Error>(())
/// ```
pub fn context_vectors(v: &ArrayRef2<f32>, alpha: &ArrayRef2<f32>) -> Result<Matrix> {
    check::equal(
        "context vectors",
        ("the columns of V, one a token", v.ncols()),
        ("the rows of alpha", alpha.nrows()),
    )?;
    check::sentence("context vectors", "V", v, v.nrows())?;
    check::sentence("context vectors", "alpha", alpha, v.ncols())?;
    weighted_averages(v, alpha)
}

/// The formula itself, for callers that have checked `v` and `alpha`.
pub(super) fn weighted_averages(v: &ArrayRef2<f32>, alpha: &ArrayRef2<f32>) -> Result<Matrix> {
    product(v, alpha)
}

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
/// let (d_v, d_alpha) = context_vectors_backward(&array![[4.0, 8.0]], &array![[0.75], [0.25]], &array![[1.0]])?;
/// assert_eq!((d_v, d_alpha), (array![[0.75, 0.25]], array![[4.0], [8.0]]));
/// # Ok::<(), Error>(())
/// ```
pub fn context_vectors_backward(
    v: &ArrayRef2<f32>,
    alpha: &ArrayRef2<f32>,
    d_c: &ArrayRef2<f32>,
) -> Result<(Matrix, Matrix)> {
    check::equal("context vectors", ("the columns of V", v.ncols()), ("the rows of alpha", alpha.nrows()))?;
    check::shape("context vectors", "the output's gradient", d_c, (v.nrows(), alpha.ncols()))?;
    Ok((product(d_c, &alpha.t())?, product(&v.t(), d_c)?))
}
