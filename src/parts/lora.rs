//! LoRA (Hu and others, 2021): leave W as it is, and learn a change to it that has a low rank.

use crate::engine::{View, Weights, add_product, check};
use crate::error::Result;
use crate::parameters::parameters;

/// Two thin matrices beside a projection's W. Only they are trained.
///
/// `Y = W X + s B A X`
///
/// B starts at 0, so the model starts as it was.
///
/// # Shapes
/// For a W of n × d and a rank r, A is r × d and B is n × r.
///
/// # Example
/// ```
/// # use transformer_steps::{parts::Lora, prelude::*};
/// let lora = Lora::new(&array![[1.0, -1.0]], &array![[3.0], [0.0]], 2.0)?;
/// let layer = Projection::new(&Matrix::eye(2))?.with_lora(lora)?;
/// assert_eq!(layer.forward(&from_columns(&[[5.0, 4.0]]))?, from_columns(&[[11.0, 4.0]]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Lora {
    pub(crate) a: Weights,
    pub(crate) b: Weights,
    pub(crate) s: f32,
}

parameters!(Lora: a, b);

impl Lora {
    /// From matrices that you type, and the scale s.
    pub fn new(a: &View, b: &View, s: f32) -> Result<Self> {
        check::shape("LoRA", "B", b, (b.nrows(), a.nrows()))?;
        Ok(Self { a: a.as_standard_layout().into_owned().into(), b: b.as_standard_layout().into_owned().into(), s })
    }

    /// `y` comes as `W X`.
    pub(crate) fn forward(&self, x: &View, y: &mut View) -> Result<()> {
        let h = self.a.times(x)? * self.s; // H = s A X, only r rows
        add_product(y, self.b.matrix(), &h) // Y += B H
    }

    /// `d_x` comes as `Wᵀ dY`.
    pub(crate) fn backward(&self, x: &View, d_y: &View, d_x: &mut View, gradient: &mut Self) -> Result<()> {
        let h = self.a.times(x)? * self.s; // H again, which costs less than keeping it
        gradient.b.add_product(d_y, &h.t())?; // dB += dY Hᵀ
        let d_ax = self.b.transposed_times(d_y)? * self.s; // d(A X) = s Bᵀ dY
        gradient.a.add_product(&d_ax, &x.t())?; // dA += d(A X) Xᵀ
        add_product(d_x, &self.a.matrix().t(), &d_ax) // dX += Aᵀ d(A X)
    }

    /// `W += s B A`: one matrix that does the work of the three.
    pub(crate) fn merge_into(&self, w: &mut Weights) -> Result<()> {
        add_product(&mut w.matrix_mut(), self.b.matrix(), &(self.a.matrix() * self.s))
    }
}
