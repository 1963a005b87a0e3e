//! Keys, values and queries: three linear views of the same tokens.

use ndarray::{ArrayRef1, ArrayRef2, Axis, s};

use crate::error::Result;
use crate::limits::{MAX_WIDTH, from_one_to};
use crate::math::random::Init;
use crate::math::{Matrix, Weights, add_product, add_row_sums, check, columns, columns_mut, slices};
use crate::parameters::parameters;

/// One matrix applied to every token. Keys, values and queries each have their own.
///
/// `k_i = W x_i + b`, and for all tokens at once `K = W X + b`. The bare model has no bias b.
///
/// # Shapes
/// W is d_k × d and X is d × m; the result is d_k × m.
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
    w: Weights,
    b: Option<Matrix>,
}

parameters!(Projection: w, b);

impl Projection {
    /// Projects every column of `x`.
    pub fn forward(&self, x: &ArrayRef2<f32>) -> Result<Matrix> {
        check::sentence("projection", "X", x, self.inputs())?;
        self.apply(x)
    }

    /// The formula itself, for callers that have checked `x`.
    pub(crate) fn apply(&self, x: &ArrayRef2<f32>) -> Result<Matrix> {
        let mut y = self.w.times(x)?;
        for b in self.b.iter().flat_map(|b| columns(b)) {
            columns_mut(&mut y).for_each(|y_i| slices::add(y_i, b));
        }
        Ok(y)
    }

    /// For `Y = W X + b`: `dW += dY Xᵀ`, `db += Σ_i dy_i`, and the result is `dX = Wᵀ dY`.
    pub fn backward(&self, x: &ArrayRef2<f32>, d_y: &ArrayRef2<f32>, gradient: &mut Self) -> Result<Matrix> {
        check::shape("projection", "the output's gradient", d_y, (self.outputs(), x.ncols()))?;
        add_product(&mut gradient.w, d_y, &x.t())?;
        if let Some((_, d_b)) = check::matching(self.b.as_ref(), gradient.b.as_mut())? {
            add_row_sums(d_b, d_y);
        }
        self.w.transposed_times(d_y)
    }
}

/// `K = W_K X`, `V = W_V X`, `Q = W_Q X'`
pub(super) fn project(
    [w_k, w_v, w_q]: [&Projection; 3],
    x: &ArrayRef2<f32>,
    x_prime: &ArrayRef2<f32>,
) -> Result<[Matrix; 3]> {
    Ok([w_k.apply(x)?, w_v.apply(x)?, w_q.apply(x_prime)?])
}

/// The gradients of X and of X'. X made both keys and values, so it gets two terms.
pub(super) fn project_backward(
    [w_k, w_v, w_q]: [&Projection; 3],
    x: &Matrix,
    x_prime: &Matrix,
    [d_k, d_v, d_q]: [Matrix; 3],
    [d_w_k, d_w_v, d_w_q]: [&mut Projection; 3],
) -> Result<(Matrix, Matrix)> {
    let d_x = w_k.backward(x, &d_k, d_w_k)? + w_v.backward(x, &d_v, d_w_v)?;
    Ok((d_x, w_q.backward(x_prime, &d_q, d_w_q)?))
}

/// Making a projection, and looking inside it.
impl Projection {
    /// From a matrix that you type.
    pub fn new(w: &ArrayRef2<f32>) -> Result<Self> {
        check_size(w.nrows(), w.ncols())?;
        check::finite("projection", "W", w)?;
        Ok(Self { w: w.as_standard_layout().into_owned().into(), b: None })
    }

    /// With random weights, from `inputs` rows to `outputs` rows.
    pub fn seeded(inputs: usize, outputs: usize, seed: u64) -> Result<Self> {
        check_size(outputs, inputs)?;
        Ok(Self::build(inputs, outputs, false, &mut Init::seeded(seed)))
    }

    /// Adds a bias, with one number for each row of W.
    pub fn with_bias(self, b: &ArrayRef1<f32>) -> Result<Self> {
        let b = Matrix::from_shape_fn((b.len(), 1), |(row, _)| b[row]);
        check::shape("projection", "the bias", &b, (self.outputs(), 1))?;
        check::finite("projection", "the bias", &b)?;
        Ok(Self { b: Some(b), ..self })
    }

    pub(crate) fn build(inputs: usize, outputs: usize, bias: bool, init: &mut Init) -> Self {
        // Glorot's variance: numbers keep about their size, forwards and backwards.
        let deviation = (2.0 / (inputs + outputs) as f32).sqrt();
        Self { w: init.matrix(outputs, inputs, deviation).into(), b: bias.then(|| Matrix::zeros((outputs, 1))) }
    }

    /// The matrix W.
    pub fn w(&self) -> &Matrix {
        &self.w
    }

    /// The bias, as one column.
    pub fn b(&self) -> Option<&Matrix> {
        self.b.as_ref()
    }

    pub(crate) fn inputs(&self) -> usize {
        self.w.ncols()
    }

    pub(crate) fn outputs(&self) -> usize {
        self.w.nrows()
    }

    /// The projection that makes only these rows of the output.
    pub(crate) fn rows(&self, rows: std::ops::Range<usize>) -> Self {
        let cut = |matrix: &Matrix| matrix.slice(s![rows.clone(), ..]).to_owned();
        Self { w: cut(&self.w).into(), b: self.b.as_ref().map(cut) }
    }

    /// Projections of one shape, one above another.
    pub(crate) fn stacked(parts: &[&Self]) -> Result<Self> {
        let (rows, inputs) = parts[0].w.dim();
        let has_bias = parts.iter().any(|part| part.b.is_some());
        let mut all = Self::build(inputs, rows * parts.len(), has_bias, &mut Init::zeros());
        for (index, part) in parts.iter().enumerate() {
            check::shape("multi-head", &format!("a matrix of head {index}"), &part.w, (rows, inputs))?;
            let band = (index * rows..(index + 1) * rows).into();
            all.w.slice_axis_mut(Axis(0), band).assign(&part.w);
            if let (Some(all), Some(b)) = (&mut all.b, &part.b) {
                all.slice_axis_mut(Axis(0), band).assign(b);
            }
        }
        Ok(all)
    }
}

fn check_size(rows: usize, columns: usize) -> Result<()> {
    from_one_to("the number of rows of W", rows, MAX_WIDTH)?;
    from_one_to("the number of columns of W", columns, MAX_WIDTH)
}
