//! Context vectors: what each query takes away.

use crate::engine::{Matrix, View, check, product};
use crate::error::Result;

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
pub fn context_vectors(v: &View, alpha: &View) -> Result<Matrix> {
    check::context_vectors(v, alpha)?;
    product(v, alpha) // c_j = V α_j, for every j
}
