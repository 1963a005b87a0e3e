//! Making a projection, and looking inside it.

use ndarray::{ArrayRef1, Axis, s};

use crate::engine::random::Init;
use crate::engine::{Matrix, View, Weights, check, owned};
use crate::error::Result;
use crate::limits::{MAX_WIDTH, from_one_to};
use crate::parameters::parameters;
use crate::parts::Lora;
use crate::steps::Projection;

parameters!(Projection: w, b, lora);

impl Projection {
    /// From a matrix that you type.
    pub fn new(w: &View) -> Result<Self> {
        check_size(w.nrows(), w.ncols())?;
        check::finite("projection", "W", w)?;
        Ok(Self { w: w.as_standard_layout().into_owned().into(), b: None, lora: None })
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
        Ok(Self { b: Some(b.into()), ..self })
    }

    /// Adds `s B A X` to its output.
    pub fn with_lora(self, lora: Lora) -> Result<Self> {
        check::equal("LoRA", ("the columns of A", lora.a.dim().1), ("those of W", self.inputs()))?;
        check::equal("LoRA", ("the rows of B", lora.b.dim().0), ("those of W", self.outputs()))?;
        Ok(Self { lora: Some(lora), ..self })
    }

    /// The same function without LoRA: its W is `W + s B A`.
    pub fn merged(&self) -> Self {
        let mut w = self.w.clone();
        // Only weights that were replaced by others of another shape could fail, and they do in `forward`.
        Self { lora: self.lora.clone().filter(|lora| lora.merge_into(&mut w).is_err()), w, b: self.b.clone() }
    }

    pub(crate) fn build(inputs: usize, outputs: usize, bias: bool, init: &mut Init) -> Self {
        // Glorot's variance: numbers keep about their size, forwards and backwards.
        let deviation = (2.0 / (inputs + outputs) as f32).sqrt();
        let b = bias.then(|| Matrix::zeros((outputs, 1)).into());
        Self { w: init.matrix(outputs, inputs, deviation), b, lora: None }
    }

    /// The matrix W.
    pub fn w(&self) -> &Matrix {
        self.w.matrix()
    }

    /// The bias, as one column.
    pub fn b(&self) -> Option<&Matrix> {
        self.b.as_ref().map(Weights::matrix)
    }

    pub(crate) fn inputs(&self) -> usize {
        self.w.dim().1
    }

    pub(crate) fn outputs(&self) -> usize {
        self.w.dim().0
    }

    /// The projection that makes only these rows of the output.
    pub(super) fn rows(&self, rows: std::ops::Range<usize>) -> Self {
        let cut = |whole: &Weights| whole.glimpse().slice(s![rows.clone(), ..]).to_owned().into();
        Self { w: cut(&self.merged().w), b: self.b.as_ref().map(cut), lora: None }
    }

    /// Projections of one shape, one above another.
    pub(super) fn stacked(parts: &[&Self]) -> Result<Self> {
        let (rows, inputs) = parts[0].w.dim();
        let has_bias = parts.iter().any(|part| part.b.is_some());
        let mut all = Self::build(inputs, rows * parts.len(), has_bias, &mut Init::zeros());
        for (index, part) in parts.iter().enumerate() {
            check::shape("multi-head", &format!("a matrix of head {index}"), &part.w.glimpse(), (rows, inputs))?;
            let band = (index * rows..(index + 1) * rows).into();
            all.w.matrix_mut().slice_axis_mut(Axis(0), band).assign(&part.merged().w.glimpse());
            if let (Some(all), Some(b)) = (&mut all.b, part.b()) {
                all.matrix_mut().slice_axis_mut(Axis(0), band).assign(b);
            }
        }
        Ok(all)
    }
}

/// A matrix that a layer may lack.
pub(crate) trait IfAny {
    fn forward_if_any(&self, x: &View) -> Result<Option<Matrix>>;

    /// Without the matrix, the output's gradient is the input's.
    fn backward_if_any(&self, x: &View, d_y: &View, gradient: &mut Self) -> Result<Matrix>;
}

impl IfAny for Option<Projection> {
    fn forward_if_any(&self, x: &View) -> Result<Option<Matrix>> {
        self.as_ref().map(|projection| projection.forward(x)).transpose()
    }

    fn backward_if_any(&self, x: &View, d_y: &View, gradient: &mut Self) -> Result<Matrix> {
        Ok(match check::matching(self.as_ref(), gradient.as_mut())? {
            Some((projection, gradient)) => projection.backward(x, d_y, gradient)?,
            None => owned(d_y),
        })
    }
}

fn check_size(rows: usize, columns: usize) -> Result<()> {
    from_one_to("the number of rows of W", rows, MAX_WIDTH)?;
    from_one_to("the number of columns of W", columns, MAX_WIDTH)
}
