//! What later models put in the place of the dense layer's ReLU.

use super::{gate, gate_backward, gelu, gelu_backward, gelu_tanh, gelu_tanh_backward};
use crate::config::Activation;
use crate::engine::{Matrix, View};
use crate::error::Result;

impl Activation {
    /// `relu(Z)`, or `GELU(Z)`; or where there is a G, `SiLU(G) ⊙ Z`.
    pub(crate) fn forward(self, z: &View, g: Option<&Matrix>, relu: fn(&View) -> Matrix) -> Result<Matrix> {
        Ok(match (g, self) {
            (Some(g), _) => gate(g, z)?,
            (None, Self::Gelu) => gelu(z),
            (None, Self::GeluTanh) => gelu_tanh(z),
            (None, _) => relu(z),
        })
    }

    /// The gradient of Z, and that of any G.
    pub(crate) fn backward(
        self,
        z: &View,
        g: Option<&Matrix>,
        d_hidden: Matrix,
        relu_backward: fn(&View, Matrix) -> Result<Matrix>,
    ) -> Result<(Matrix, Option<Matrix>)> {
        Ok(match (g, self) {
            (Some(g), _) => gate_backward(g, z, &d_hidden).map(|(d_g, d_z)| (d_z, Some(d_g)))?,
            (None, Self::Gelu) => (gelu_backward(z, &d_hidden)?, None),
            (None, Self::GeluTanh) => (gelu_tanh_backward(z, &d_hidden)?, None),
            (None, _) => (relu_backward(z, d_hidden)?, None),
        })
    }
}
