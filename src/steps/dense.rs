//! The dense layer: each token thinks over what it has gathered.

use super::{DenseWorking, Projection};
use crate::engine::{Matrix, View, owned};
use crate::error::Result;

/// The same small network applied to every column on its own.
///
/// `u_j = ReLU(W_U c_j)`, where `ReLU(z) = max(z, 0)`.
/// The paper adds a second matrix: `u_j = W_2 ReLU(W_U c_j)`.
///
/// # Shapes
/// C is d × m; U has m columns too, and the rows of the last matrix.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let dense = Dense::new(&array![[1.0, -1.0]])?;
/// assert_eq!(dense.forward(&from_columns(&[[5.0, 2.0], [2.0, 5.0]]))?.u, array![[3.0, 0.0]]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dense {
    /// The matrix before the ReLU.
    pub w_u: Projection,
    /// The matrix after the ReLU. The bare model has none.
    pub w_2: Option<Projection>,
}

impl Dense {
    /// Applies the layer to every column of `c`.
    pub fn forward(&self, c: &View) -> Result<DenseWorking> {
        self.check(c)?;
        let hidden = relu(self.w_u.forward(c)?); // ReLU(W_U c_j), for every j
        let (u, hidden) = match &self.w_2 {
            None => (hidden, None),                             // u_j = ReLU(W_U c_j)
            Some(w_2) => (w_2.forward(&hidden)?, Some(hidden)), // u_j = W_2 ReLU(W_U c_j)
        };
        Ok(DenseWorking { u, hidden, c: owned(c) })
    }
}

fn relu(z: Matrix) -> Matrix {
    z.mapv_into(|z| z.max(0.0)) // ReLU(z) = max(z, 0), entry by entry
}
