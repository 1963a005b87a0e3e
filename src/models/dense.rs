//! The paper's dense layer, with a choice of bend.

use crate::config::Activation;
use crate::engine::{Matrix, View, owned};
use crate::error::Result;
use crate::parts::{Working, gate, gelu, gelu_tanh};
use crate::steps::Projection;

/// `u_j = W_2 GELU(W_U c_j)`, or with a gate, `u_j = W_2 (SiLU(W_G c_j) ⊙ W_U c_j)`
#[derive(Clone, Debug, PartialEq)]
pub(super) struct BentDense {
    pub w_u: Projection,
    pub w_g: Option<Projection>,
    pub w_2: Projection,
    pub activation: Activation,
}

impl BentDense {
    pub fn forward(&self, c: &View) -> Result<BentDenseWorking> {
        let z = self.w_u.forward(c)?; // Z = W_U C
        let g = self.w_g.as_ref().map(|w_g| w_g.forward(c)).transpose()?; // G = W_G C
        let hidden = match (&g, self.activation) {
            (Some(g), _) => gate(g, &z)?,                  // SiLU(G) ⊙ Z
            (None, Activation::Gelu) => gelu(&z),          // z Φ(z)
            (None, Activation::GeluTanh) => gelu_tanh(&z), // nearly the same
            (None, _) => z.mapv(|z| z.max(0.0)),           // ReLU
        };
        let u = self.w_2.forward(&hidden)?; // U = W_2 hidden
        Ok(BentDenseWorking { c: owned(c), z, g, hidden, u })
    }
}

#[derive(Clone, Debug)]
pub(super) struct BentDenseWorking {
    pub c: Matrix,
    pub z: Matrix,
    pub g: Option<Matrix>,
    pub hidden: Matrix,
    pub u: Matrix,
}

impl Working for BentDenseWorking {
    fn output(&self) -> &Matrix {
        &self.u
    }
}
