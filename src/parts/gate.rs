//! The gate of SwiGLU: one set of numbers says how much of another gets through.

use crate::engine::entrywise::{each_entry_with, sigmoid};
use crate::engine::{Matrix, View, check};
use crate::error::Result;

/// Multiplies each entry of Z by its own gate, which is shut where g is far below 0.
///
/// `y = SiLU(g) z`, with `SiLU(g) = g σ(g)` and `σ(g) = 1 / (1 + exp(−g))`
///
/// # Shapes
/// G, Z and the result have one shape.
///
/// # Example
/// ```
/// # use transformer_steps::{parts::gate, prelude::*};
/// assert_abs_diff_eq!(gate(&array![[-20.0, 20.0]], &array![[3.0, 3.0]])?, array![[0.0, 60.0]], epsilon = 1e-5);
/// # Ok::<(), Error>(())
/// ```
pub fn gate(g: &View, z: &View) -> Result<Matrix> {
    check::shape("gate", "Z", z, g.dim())?;
    Ok(each_entry_with(g, z, |g, z| g * sigmoid(g) * z)) // SiLU(g) z
}

/// `dg = dy z σ (1 + g (1 − σ))` and `dz = dy SiLU(g)`, in that order.
pub fn gate_backward(g: &View, z: &View, d_y: &View) -> Result<(Matrix, Matrix)> {
    check::shape("gate", "Z", z, g.dim())?;
    check::gradient("gate", d_y, z)?;
    let d_g = each_entry_with(g, &(d_y * z), |g, d_silu| d_silu * sigmoid(g) * (1.0 + g * (1.0 - sigmoid(g))));
    Ok((d_g, gate(g, d_y)?))
}
