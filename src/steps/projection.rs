//! Keys, values and queries: three linear views of the same tokens.

use crate::engine::{Matrix, View, Weights, add_to_columns, check};
use crate::error::Result;
use crate::parts::Lora;

/// One matrix applied to every token. Keys, values and queries each have their own.
///
/// `K = W_K X`, `V = W_V X` and `Q = W_Q X'` are each `Y = W X`. The paper adds a bias: `Y = W X + b`.
///
/// # Shapes
/// W is d_k × d and X is d × m; Y is d_k × m.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let w_k = Projection::new(&array![[1.0, 0.0, 2.0]])?;
/// let x = from_columns(&[[1.0, 5.0, 0.0], [1.0, 5.0, 3.0]]);
/// assert_eq!(w_k.forward(&x)?, array![[1.0, 7.0]]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Projection {
    pub(crate) w: Weights,
    pub(crate) b: Option<Weights>,
    pub(crate) lora: Option<Lora>,
}

impl Projection {
    /// Projects every column of `x`. Columns do not meet, so it takes any number of them.
    pub fn forward(&self, x: &View) -> Result<Matrix> {
        check::tokens("projection", "X", x, self.inputs())?;
        let mut y = self.w.times(x)?; // Y = W X
        self.lora.iter().try_for_each(|lora| lora.forward(x, &mut y))?; // nothing, until a model is tuned
        if let Some(b) = &self.b { add_to_columns(y, b.matrix()) } else { Ok(y) } // + b
    }
}
