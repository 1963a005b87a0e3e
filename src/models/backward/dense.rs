//! Back through `U = W_2 bend(W_U C)`.

use crate::config::Activation;
use crate::engine::entrywise::each_entry_with;
use crate::engine::{Matrix, View, check};
use crate::error::Result;
use crate::models::dense::{BentDense, BentDenseWorking};
use crate::parts::{gate_backward, gelu_backward, gelu_tanh_backward};

impl BentDense {
    pub(super) fn backward(&self, working: &BentDenseWorking, d_u: &View, gradient: &mut Self) -> Result<Matrix> {
        let BentDenseWorking { c, z, g, hidden, .. } = working;
        let d_hidden = self.w_2.backward(hidden, d_u, &mut gradient.w_2)?; // W_2ᵀ dU
        let gated = check::matching(check::matching(self.w_g.as_ref(), gradient.w_g.as_mut())?, g.as_ref())?;
        if let Some(((w_g, d_w_g), g)) = gated {
            let (d_g, d_z) = gate_backward(g, z, &d_hidden)?;
            // C made both G and Z, so dC = W_Gᵀ dG + W_Uᵀ dZ.
            return Ok(w_g.backward(c, &d_g, d_w_g)? + self.w_u.backward(c, &d_z, &mut gradient.w_u)?);
        }
        let d_z = match self.activation {
            Activation::Gelu => gelu_backward(z, &d_hidden)?,
            Activation::GeluTanh => gelu_tanh_backward(z, &d_hidden)?,
            _ => each_entry_with(z, &d_hidden, |z, d| if z > 0.0 { d } else { 0.0 }), // ReLU
        };
        self.w_u.backward(c, &d_z, &mut gradient.w_u) // dC = W_Uᵀ dZ
    }
}
