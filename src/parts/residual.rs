//! What the paper wraps around every layer: dropout, the residual connection and the norm.

use super::dropout::Dropout;
use super::norm::{self, Norm, NormWorking};
use crate::config::{Config, NormPlacement};
use crate::engine::entrywise::each_entry_with;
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
        let mut y = dropout.apply(owned(working.output()));
        if self.add_input {
            check::shape("residual connection", "the layer's output", &y, x.dim())?;
            y = each_entry_with(&y, x, |y, x| y + x);
        }
        let (y, after) = norm::forward_if_any(self.norm.as_ref().filter(|_| !self.norm_before), y)?;
        Ok(Wrapped { output: y, layer: working, around: ResidualWorking { norm: before.or(after), dropout } })
    }

    /// Back as far as the layer's output, whose gradient it returns. [`Rest::plus`] goes on from the layer's input.
    pub(crate) fn backward<'a>(
        &'a self,
        working: &'a ResidualWorking,
        d_y: &View,
        gradient: &'a mut Self,
    ) -> Result<(Matrix, Rest<'a>)> {
        let mut rest = Rest { around: self, working, gradient, d_sum: Matrix::default((0, 0)) };
        rest.d_sum = if self.norm_before { owned(d_y) } else { rest.through_norm(owned(d_y))? };
        Ok((working.dropout.apply(rest.d_sum.clone()), rest))
    }
}

/// What is left of a [`Residual`]'s backward pass while the layer inside it runs its own.
pub(crate) struct Rest<'a> {
    around: &'a Residual,
    working: &'a ResidualWorking,
    gradient: &'a mut Residual,
    d_sum: Matrix,
}

impl Rest<'_> {
    /// A sum hands its gradient to both terms, so `dx` is the layer's share plus the sum's gradient itself.
    pub(crate) fn plus(mut self, from_layer: Matrix) -> Result<Matrix> {
        let d_x = if self.around.norm_before { self.through_norm(from_layer)? } else { from_layer };
        if !self.around.add_input {
            return Ok(d_x);
        }
        check::gradient("residual connection", &self.d_sum, &d_x)?;
        Ok(d_x + self.d_sum)
    }

    fn through_norm(&mut self, d_y: Matrix) -> Result<Matrix> {
        norm::backward_if_any(self.around.norm.as_ref(), self.working.norm.as_ref(), d_y, self.gradient.norm.as_mut())
    }
}
