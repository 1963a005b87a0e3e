//! The dense layer: each token thinks over what it has gathered.

use super::{DenseWorking, IfAny, Projection};
use crate::config::Activation;
use crate::engine::{Matrix, View, each_entry, owned};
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
pub struct Dense {
    /// The matrix before the ReLU.
    pub w_u: Projection,
    /// The matrix after the ReLU. The bare model has none.
    pub w_2: Option<Projection>,
    /// The matrix that makes a gate, from lesson 20 on. The bare model and the paper have none.
    pub w_g: Option<Projection>,
    /// What later models put in the ReLU's place. In the bare model, `bend.forward(z, g, relu)` only runs `relu(z)`.
    pub(crate) bend: Activation,
}

impl Dense {
    /// Applies the layer to every column of `c`.
    pub fn forward(&self, c: &View) -> Result<DenseWorking> {
        self.check(c)?;
        let z = self.w_u.forward(c)?; // Z = W_U C, which is not the decoder's Z
        let g = self.w_g.forward_if_any(c)?; // G, for a gate: nothing, until lesson 20
        let hidden = self.bend.forward(&z, g.as_ref(), relu)?; // ReLU(Z)
        let u = self.w_2.forward_if_any(&hidden)?.unwrap_or_else(|| hidden.clone()); // U = W_2 ReLU(Z), or ReLU(Z)
        Ok(DenseWorking { c: owned(c), z, g, hidden, u })
    }
}

fn relu(z: &View) -> Matrix {
    each_entry(z, |z| z.max(0.0)) // ReLU(z) = max(z, 0)
}
