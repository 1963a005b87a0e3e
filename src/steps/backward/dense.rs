//! Back through `U = W_2 ReLU(W_U C)`.

use crate::engine::{Matrix, View, check};
use crate::error::Result;
use crate::steps::{Dense, DenseWorking, IfAny};

impl Dense {
    /// Back through any W_2, the ReLU and W_U. Returns the gradient of C.
    pub fn backward(&self, working: &DenseWorking, d_u: &View, gradient: &mut Self) -> Result<Matrix> {
        let DenseWorking { c, z, g, hidden, .. } = working;
        let d_hidden = self.w_2.backward_if_any(hidden, d_u, &mut gradient.w_2)?; // W_2ᵀ dU, or dU
        let (d_z, d_g) = self.bend.backward(z, g.as_ref(), d_hidden, relu_backward)?; // dZ, back through ReLU(Z)
        let mut d_c = self.w_u.backward(c, &d_z, &mut gradient.w_u)?; // dC = W_Uᵀ dZ
        if let Some((_, d_g)) = check::matching(self.w_g.as_ref(), d_g)? {
            d_c += &self.w_g.backward_if_any(c, &d_g, &mut gradient.w_g)?; // + W_Gᵀ dG: nothing, until lesson 20
        }
        Ok(d_c)
    }
}

/// The ReLU passes the gradient where its input was positive, and stops it elsewhere.
fn relu_backward(z: &View, mut d: Matrix) -> Result<Matrix> {
    check::gradient("dense", &d, z)?;
    d.zip_mut_with(z, |d, &z| *d = if z > 0.0 { *d } else { 0.0 });
    Ok(d)
}
