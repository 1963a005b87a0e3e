//! Making a dense layer.

use crate::config::{Activation, Config};
use crate::engine::random::Init;
use crate::engine::{View, check};
use crate::error::Result;
use crate::parameters::parameters;
use crate::steps::{Dense, Projection};

parameters!(Dense: w_u, w_g, w_2);

impl Dense {
    /// From a W_U that you type.
    pub fn new(w_u: &View) -> Result<Self> {
        Ok(Self::bare(Projection::new(w_u)?))
    }

    /// A bare layer with a random `width` × `width` matrix.
    pub fn seeded(width: usize, seed: u64) -> Result<Self> {
        Ok(Self::bare(Projection::seeded(width, width, seed)?))
    }

    fn bare(w_u: Projection) -> Self {
        Self { w_u, w_g: None, w_2: None, bend: Activation::Relu }
    }

    /// Adds the paper's second matrix.
    pub fn with_w_2(self, w_2: &View) -> Result<Self> {
        check::equal("dense", ("the columns of W_2", w_2.ncols()), ("the rows of W_U", self.w_u.outputs()))?;
        Ok(Self { w_2: Some(Projection::new(w_2)?), ..self })
    }

    pub(super) fn build(config: &Config, init: &mut Init) -> Self {
        let Config { width, biases, two_layer_dense, activation: bend, .. } = *config;
        let hidden = if two_layer_dense { config.hidden } else { width };
        let w_u = Projection::build(width, hidden, biases, init);
        let w_g = (bend == Activation::Gate).then(|| Projection::build(width, hidden, biases, init));
        Self { w_u, w_g, w_2: two_layer_dense.then(|| Projection::build(hidden, width, biases, init)), bend }
    }

    pub(crate) fn check(&self, c: &View) -> Result<()> {
        check::tokens("dense", "C", c, self.w_u.inputs())?;
        check::length("dense", "C", c.ncols().min(1))
    }
}
