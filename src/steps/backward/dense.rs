//! Back through `u_j = ReLU(W_U c_j)`.

use crate::engine::{Matrix, View, check, owned};
use crate::error::Result;
use crate::steps::{Dense, DenseWorking};

impl Dense {
    /// Back through any W_2, the ReLU and W_U. Returns the gradient of C.
    pub fn backward(&self, working: &DenseWorking, d_u: &View, gradient: &mut Self) -> Result<Matrix> {
        let hidden = working.hidden.as_ref().unwrap_or(&working.u); // ReLU(W_U C)
        let d_hidden = match check::matching(self.w_2.as_ref(), gradient.w_2.as_mut())? {
            Some((w_2, d_w_2)) => w_2.backward(hidden, d_u, d_w_2)?, // W_2ᵀ dU
            None => owned(d_u),
        };
        let d_product = relu_backward(hidden, d_hidden)?; // d(W_U C)
        self.w_u.backward(&working.c, &d_product, &mut gradient.w_u) // dC = W_Uᵀ d(W_U C)
    }
}

/// The ReLU passes the gradient where its output was positive, and stops it elsewhere.
fn relu_backward(output: &Matrix, mut d: Matrix) -> Result<Matrix> {
    check::gradient("dense", &d, output)?;
    d.zip_mut_with(output, |d, &output| *d = if output > 0.0 { *d } else { 0.0 });
    Ok(d)
}
