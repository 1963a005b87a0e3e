//! Back through `u_j = ReLU(W_U c_j)`.

use crate::engine::{Matrix, View, check, owned};
use crate::error::Result;
use crate::steps::{Dense, DenseWorking};

impl Dense {
    /// Back through any W_2, the ReLU and W_U. Returns the gradient of C.
    pub fn backward(&self, working: &DenseWorking, d_u: &View, gradient: &mut Self) -> Result<Matrix> {
        let relu = working.hidden.as_ref().unwrap_or(&working.u);
        let d_relu = match check::matching(self.w_2.as_ref(), gradient.w_2.as_mut())? {
            Some((w_2, d_w_2)) => w_2.backward(relu, d_u, d_w_2)?, // W_2ᵀ dU
            None => owned(d_u),
        };
        let d_z = relu_backward(relu, d_relu)?;
        self.w_u.backward(&working.c, &d_z, &mut gradient.w_u) // dC = W_Uᵀ dZ, where Z = W_U C
    }
}

/// The ReLU passes the gradient where its output was positive, and stops it elsewhere.
fn relu_backward(relu: &Matrix, mut d: Matrix) -> Result<Matrix> {
    check::gradient("dense", &d, relu)?;
    d.zip_mut_with(relu, |d, &relu| *d = if relu > 0.0 { *d } else { 0.0 });
    Ok(d)
}
