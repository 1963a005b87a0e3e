//! What the paper wraps around every layer: dropout, the residual connection and the norm.

use super::dropout::Dropout;
use super::norm::{self, Norm, NormWorking};
use crate::config::{Config, NormPlacement};
use crate::engine::{Matrix, Pass, View, Working, check, owned};
use crate::error::Result;
use crate::parameters::parameters;

/// `y = norm(x + dropout(layer(x)))`, or with the norm before, `y = x + dropout(layer(norm(x)))`.
/// In the bare model all three are off, and `y = layer(x)`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Residual {
    add_input: bool,
    norm: Option<Norm>,
    norm_before: bool,
    dropout: f32,
}

parameters!(Residual: norm);

#[derive(Clone, Debug)]
pub(crate) struct ResidualWorking {
    norm: Option<NormWorking>,
    dropout: Dropout,
}

/// What a wrapped layer worked out.
pub(crate) struct Wrapped<W> {
    pub(crate) output: Matrix,
    pub(crate) layer: W,
    pub(crate) around: ResidualWorking,
}

impl Residual {
    pub(crate) fn build(config: &Config) -> Self {
        Self {
            add_input: config.residuals,
            norm: config.norm.map(|kind| Norm::build(kind, config)),
            norm_before: config.norm_placement == NormPlacement::Before,
            dropout: config.dropout,
        }
    }

    pub(crate) fn forward<W: Working>(
        &self,
        x: &View,
        pass: &mut Pass,
        layer: impl FnOnce(&View, &mut Pass) -> Result<W>,
    ) -> Result<Wrapped<W>> {
        let before = self.norm.as_ref().filter(|_| self.norm_before).map(|norm| norm.forward(x)).transpose()?;
        let working = layer(before.as_ref().map_or(x, |normed| &normed.y), pass)?;
        let dropout = Dropout::draw(self.dropout, pass);
        let mut y = dropout.apply(working.output().clone());
        if self.add_input {
            check::shape("residual connection", "the layer's output", &y, x.dim())?;
            y += &x.view();
        }
        let (y, after) = norm::forward_if_any(self.norm.as_ref().filter(|_| !self.norm_before), y)?;
        Ok(Wrapped { output: y, layer: working, around: ResidualWorking { norm: before.or(after), dropout } })
    }

    /// A sum hands its gradient to both terms, so `dx` is the layer's share plus the gradient itself.
    pub(crate) fn backward(
        &self,
        working: &ResidualWorking,
        d_y: &View,
        gradient: &mut Self,
        layer: impl FnOnce(&Matrix) -> Result<Matrix>,
    ) -> Result<Matrix> {
        let mut through_norm = |here: bool, d: Matrix| match here {
            true => norm::backward_if_any(self.norm.as_ref(), working.norm.as_ref(), d, gradient.norm.as_mut()),
            false => Ok(d),
        };
        let d_sum = through_norm(!self.norm_before, owned(d_y))?;
        let mut d_x = through_norm(self.norm_before, layer(&working.dropout.apply(d_sum.clone()))?)?;
        if self.add_input {
            check::gradient("residual connection", &d_sum, &d_x)?;
            d_x += &d_sum;
        }
        Ok(d_x)
    }
}
