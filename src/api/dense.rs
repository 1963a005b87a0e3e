//! Making a dense layer.

use crate::config::Config;
use crate::engine::random::Init;
use crate::engine::{View, check};
use crate::error::Result;
use crate::parameters::parameters;
use crate::steps::{Dense, Projection};

parameters!(Dense: w_u, w_2);

impl Dense {
    /// From a W_U that you type.
    pub fn new(w_u: &View) -> Result<Self> {
        Ok(Self { w_u: Projection::new(w_u)?, w_2: None })
    }

    /// A bare layer with a random `width` × `width` matrix.
    pub fn seeded(width: usize, seed: u64) -> Result<Self> {
        Ok(Self { w_u: Projection::seeded(width, width, seed)?, w_2: None })
    }

    /// Adds the paper's second matrix.
    pub fn with_w_2(self, w_2: &View) -> Result<Self> {
        check::equal("dense", ("the columns of W_2", w_2.ncols()), ("the rows of W_U", self.w_u.outputs()))?;
        Ok(Self { w_2: Some(Projection::new(w_2)?), ..self })
    }

    pub(super) fn build(config: &Config, init: &mut Init) -> Self {
        let Config { width, biases, two_layer_dense, .. } = *config;
        let hidden = if two_layer_dense { config.hidden } else { width };
        let w_u = Projection::build(width, hidden, biases, init);
        Self { w_u, w_2: two_layer_dense.then(|| Projection::build(hidden, width, biases, init)) }
    }

    pub(crate) fn check(&self, c: &View) -> Result<()> {
        check::tokens("dense", "C", c, self.w_u.inputs())?;
        check::length("dense", "C", c.ncols().min(1))
    }
}
