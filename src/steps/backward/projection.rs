//! Back through `Y = W X + b`.

use crate::engine::{Matrix, View, add_product, add_row_sums, check};
use crate::error::Result;
use crate::steps::Projection;

impl Projection {
    /// For `Y = W X + b`: `dW += dY Xᵀ`, `db += Σ_i dy_i`, and the result is `dX = Wᵀ dY`.
    pub fn backward(&self, x: &View, d_y: &View, gradient: &mut Self) -> Result<Matrix> {
        check::shape("projection", "the output's gradient", d_y, (self.w.nrows(), x.ncols()))?;
        add_product(&mut gradient.w, d_y, &x.t())?; // dW += dY Xᵀ
        if let Some((_, d_b)) = check::matching(self.b.as_ref(), gradient.b.as_mut())? {
            add_row_sums(d_b, d_y); // db += Σ_i dy_i
        }
        self.w.transposed_times(d_y) // dX = Wᵀ dY
    }
}
