//! The dense layer: each token thinks over what it has gathered.

use ndarray::ArrayRef2;

use super::Projection;
use crate::config::Config;
use crate::error::Result;
use crate::math::random::Init;
use crate::math::{Matrix, check, owned};
use crate::parameters::parameters;
use crate::parts::Working;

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

parameters!(Dense: w_u, w_2);

/// What [`Dense::forward`] worked out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DenseWorking {
    /// The ReLU's output, where a second matrix follows it.
    pub hidden: Option<Matrix>,
    /// The output.
    pub u: Matrix,
    c: Matrix,
}

impl Dense {
    /// Applies the layer to every column of `c`. Columns do not meet, so a batch needs no spans.
    pub fn forward(&self, c: &ArrayRef2<f32>) -> Result<DenseWorking> {
        check::tokens("dense", "C", c, self.w_u.inputs())?;
        check::length("dense", "C", c.ncols().min(1))?;
        let relu = self.w_u.apply(c)?.mapv_into(|z| z.max(0.0));
        Ok(match &self.w_2 {
            None => DenseWorking { u: relu, hidden: None, c: owned(c) },
            Some(w_2) => DenseWorking { u: w_2.apply(&relu)?, hidden: Some(relu), c: owned(c) },
        })
    }

    /// The ReLU passes the gradient where its output was positive, and stops it elsewhere.
    pub fn backward(&self, working: &DenseWorking, d_u: &ArrayRef2<f32>, gradient: &mut Self) -> Result<Matrix> {
        let relu = working.hidden.as_ref().unwrap_or(&working.u);
        let mut d_z = match check::matching(self.w_2.as_ref(), gradient.w_2.as_mut())? {
            Some((w_2, d_w_2)) => w_2.backward(relu, d_u, d_w_2)?,
            None => owned(d_u),
        };
        check::gradient("dense", &d_z, relu)?;
        d_z.zip_mut_with(relu, |d, &relu| *d = if relu > 0.0 { *d } else { 0.0 });
        self.w_u.backward(&working.c, &d_z, &mut gradient.w_u)
    }
}

impl Working for DenseWorking {
    fn output(&self) -> &Matrix {
        &self.u
    }
}

/// Making a dense layer.
impl Dense {
    /// From a W_U that you type.
    pub fn new(w_u: &ArrayRef2<f32>) -> Result<Self> {
        Ok(Self { w_u: Projection::new(w_u)?, w_2: None })
    }

    /// A bare layer with a random `width` × `width` matrix.
    pub fn seeded(width: usize, seed: u64) -> Result<Self> {
        Ok(Self { w_u: Projection::seeded(width, width, seed)?, w_2: None })
    }

    /// Adds the paper's second matrix.
    pub fn with_w_2(self, w_2: &ArrayRef2<f32>) -> Result<Self> {
        check::equal("dense", ("the columns of W_2", w_2.ncols()), ("the rows of W_U", self.w_u.outputs()))?;
        Ok(Self { w_2: Some(Projection::new(w_2)?), ..self })
    }

    pub(super) fn build(config: &Config, init: &mut Init) -> Self {
        let Config { width, biases, two_layer_dense, .. } = *config;
        let hidden = if two_layer_dense { config.hidden } else { width };
        let w_u = Projection::build(width, hidden, biases, init);
        Self { w_u, w_2: two_layer_dense.then(|| Projection::build(hidden, width, biases, init)) }
    }
}
