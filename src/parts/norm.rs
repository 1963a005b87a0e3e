//! Layer norm: every column is brought to the same size.

use ndarray::ArrayRef2;

use crate::config::{Config, NormKind};
use crate::engine::entrywise::each_entry_with;
use crate::engine::slices::{add, dot, sum, update, update_with};
use crate::engine::{Matrix, Weights, by_columns, change_columns, check, columns, columns_mut, owned};
use crate::error::Result;
use crate::limits::{MAX_WIDTH, from_one_to};
use crate::parameters::parameters;

/// Normalises each column on its own, then applies a learned gain g and bias b.
///
/// `x̂ = (x − μ) / σ`, `y = g ⊙ x̂ + b`, where μ is the mean of the column's d entries and
/// `σ = √(mean((x − μ)²) + ε)`. The RMS norm takes μ = 0 and has no bias.
///
/// # Shapes
/// d × m to d × m.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let y = Norm::new(NormKind::Layer, 2)?.forward(&from_columns(&[[10.0, 30.0]]))?.y;
/// assert_abs_diff_eq!(y, from_columns(&[[-1.0, 1.0]]), epsilon = 1e-5);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Norm {
    kind: NormKind,
    epsilon: f32,
    gain: Weights,
    bias: Option<Weights>,
}

parameters!(Norm: gain, bias);

/// What [`Norm::forward`] worked out.
#[derive(Clone, Debug)]
pub struct NormWorking {
    /// σ of each column.
    pub sigma: Vec<f32>,
    /// The output, d × m.
    pub y: Matrix,
    x_hat: Matrix,
}

impl Norm {
    /// A norm with gain 1, bias 0 and ε = 1e-5.
    pub fn new(kind: NormKind, width: usize) -> Result<Self> {
        from_one_to("the width", width, MAX_WIDTH)?;
        Ok(Self::build(kind, &Config { width, ..Config::paper() }))
    }

    pub(crate) fn build(kind: NormKind, config: &Config) -> Self {
        let bias = (config.biases && kind == NormKind::Layer).then(|| Matrix::zeros((config.width, 1)).into());
        Self { kind, epsilon: config.norm_epsilon, gain: Matrix::ones((config.width, 1)).into(), bias }
    }

    /// μ of a column: its mean, or 0 for the RMS norm.
    fn centre(&self, column: &[f32]) -> f32 {
        if self.kind == NormKind::Layer { sum(column) / column.len() as f32 } else { 0.0 }
    }

    /// Normalises every column of `x`.
    pub fn forward(&self, x: &ArrayRef2<f32>) -> Result<NormWorking> {
        self.forward_in_place(owned(x))
    }

    /// X arrives in `x_hat`, and becomes X̂ there.
    fn forward_in_place(&self, mut x_hat: Matrix) -> Result<NormWorking> {
        check::tokens("norm", "X", &x_hat, self.gain.dim().0)?;
        for column in self.bias.iter().chain([&self.gain]) {
            check::shape("norm", "the gain or the bias", column.matrix(), (x_hat.nrows(), 1))?;
        }
        let d = x_hat.nrows() as f32;
        let sigmas = change_columns(&mut x_hat, |_, x| {
            let mu = self.centre(x);
            update(x, |x| x - mu);
            let sigma = (dot(x, x) / d + self.epsilon).sqrt();
            update(x, |x| x / sigma);
            sigma
        });
        let mut y = owned(&x_hat);
        change_columns(&mut y, |_, y| {
            columns(self.gain.matrix()).for_each(|g| update_with(y, g, |x_hat, g| g * x_hat));
            self.bias.iter().flat_map(|b| columns(b.matrix())).for_each(|b| add(y, b));
        });
        Ok(NormWorking { sigma: sigmas, y, x_hat })
    }

    /// `dg += dy ⊙ x̂`, `db += dy`, `dx̂ = g ⊙ dy`, `dx = (dx̂ − mean(dx̂) − x̂ mean(dx̂ ⊙ x̂)) / σ`
    pub fn backward(&self, working: &NormWorking, d_y: &ArrayRef2<f32>, gradient: &mut Self) -> Result<Matrix> {
        let x_hat = &working.x_hat;
        check::gradient("norm", d_y, x_hat)?;
        check::shape("norm", "the gain", self.gain.matrix(), (d_y.nrows(), 1))?;
        let d_y = by_columns(d_y);
        gradient.gain.add_columns(&each_entry_with(&d_y, x_hat, |d_y, x_hat| d_y * x_hat))?;
        if let Some((_, d_b)) = check::matching(self.bias.as_ref(), gradient.bias.as_mut())? {
            d_b.add_columns(&d_y)?;
        }
        let d = d_y.nrows() as f32;
        let mut d_x = d_y.into_owned();
        for ((d_x, x_hat), &sigma) in columns_mut(&mut d_x).zip(columns(x_hat)).zip(&working.sigma) {
            columns(self.gain.matrix()).for_each(|g| update_with(d_x, g, |d_y, g| g * d_y));
            let (mean, along_x_hat) = (self.centre(d_x), dot(d_x, x_hat) / d);
            update_with(d_x, x_hat, |d_x_hat, x_hat| (d_x_hat - mean - x_hat * along_x_hat) / sigma);
        }
        Ok(d_x)
    }
}

/// The forward pass of a norm that may be absent. Returns the output beside the working.
pub(crate) fn forward_if_any(norm: Option<&Norm>, x: Matrix) -> Result<(Matrix, Option<NormWorking>)> {
    let Some(norm) = norm else { return Ok((x, None)) };
    let mut working = norm.forward_in_place(x)?;
    Ok((std::mem::take(&mut working.y), Some(working)))
}

/// The backward pass of a norm that may be absent.
pub(crate) fn backward_if_any(
    norm: Option<&Norm>,
    working: Option<&NormWorking>,
    d_y: Matrix,
    gradient: Option<&mut Norm>,
) -> Result<Matrix> {
    match check::matching(check::matching(norm, working)?, gradient)? {
        Some(((norm, working), gradient)) => norm.backward(working, &d_y, gradient),
        None => Ok(d_y),
    }
}
