//! Back through `Y = W X + b`.

use crate::engine::{Matrix, View, check};
use crate::error::Result;
use crate::steps::Projection;

impl Projection {
    /// For `Y = W X + b`: `dW += dY Xᵀ`, `db += Σ_i dy_i`, and the result is `dX = Wᵀ dY`.
    pub fn backward(&self, x: &View, d_y: &View, gradient: &mut Self) -> Result<Matrix> {
        check::shape("projection", "the output's gradient", d_y, (self.outputs(), x.ncols()))?;
        gradient.w.add_product(d_y, &x.t())?; // dW += dY Xᵀ
        if let Some((_, d_b)) = check::matching(self.b.as_ref(), gradient.b.as_mut())? {
            d_b.add_columns(d_y)?; // db += Σ_i dy_i, if there is a bias
        }
        let mut d_x = self.w.transposed_times(d_y)?; // dX = Wᵀ dY
        if let Some((lora, d_lora)) = check::matching(self.lora.as_ref(), gradient.lora.as_mut())? {
            lora.backward(x, d_y, &mut d_x, d_lora)?; // nothing, until a model is tuned
        }
        Ok(d_x)
    }
}
