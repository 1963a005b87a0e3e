//! GELU: ReLU with its corner rounded off.

use crate::engine::entrywise::{area_under_bell, bell, each_entry, each_entry_with, sigmoid};
use crate::engine::{Matrix, View, check};
use crate::error::Result;

/// Keeps the share Φ(z) of each entry, where ReLU keeps all of it or none.
///
/// `GELU(z) = z Φ(z)`, where Φ rises from 0 to 1: it is the area under the bell curve φ, up to z.
///
/// # Example
/// ```
/// # use transformer_steps::{parts::gelu, prelude::*};
/// assert_abs_diff_eq!(gelu(&array![[-9.0, 0.0, 1.0, 9.0]]), array![[0.0, 0.0, 0.841345, 9.0]], epsilon = 1e-6);
/// ```
pub fn gelu(z: &View) -> Matrix {
    each_entry(z, |z| z * area_under_bell(z)) // z Φ(z)
}

/// `dz = dy (Φ(z) + z φ(z))`, by the product rule.
pub fn gelu_backward(z: &View, d_y: &View) -> Result<Matrix> {
    check::gradient("GELU", d_y, z)?;
    Ok(each_entry_with(z, d_y, |z, d_y| d_y * (area_under_bell(z) + z * bell(z))))
}

/// 2 √(2/π) and the cube's weight, which together bring σ(a(z)) within 0.0002 of Φ(z).
const SLOPE: f32 = 1.595_769_2;
const CUBE: f32 = 0.044_715;

/// [`gelu`] as GPT-2 works it out.
///
/// `z σ(a)` with `a = 2 √(2/π) (z + 0.044715 z³)` and `σ(a) = 1 / (1 + exp(−a))`, which is `(1 + tanh(a / 2)) / 2`.
///
/// # Example
/// ```
/// # use transformer_steps::{parts::gelu_tanh, prelude::*};
/// assert_abs_diff_eq!(gelu_tanh(&array![[-9.0, 1.0]]), array![[0.0, 0.841192]], epsilon = 1e-6);
/// ```
pub fn gelu_tanh(z: &View) -> Matrix {
    each_entry(z, |z| z * sigmoid(SLOPE * (z + CUBE * z * z * z))) // z σ(a)
}

/// `dz = dy (σ + z σ (1 − σ) da/dz)`
pub fn gelu_tanh_backward(z: &View, d_y: &View) -> Result<Matrix> {
    check::gradient("GELU", d_y, z)?;
    Ok(each_entry_with(z, d_y, |z, d_y| {
        let sigma = sigmoid(SLOPE * (z + CUBE * z * z * z));
        d_y * (sigma + z * sigma * (1.0 - sigma) * SLOPE * (1.0 + 3.0 * CUBE * z * z))
    }))
}
