//! Making a projection, and looking inside it.

use ndarray::{ArrayRef1, Axis, s};

use crate::engine::random::Init;
use crate::engine::{Matrix, View, check};
use crate::error::Result;
use crate::limits::{MAX_WIDTH, from_one_to};
use crate::parameters::parameters;
use crate::steps::Projection;

parameters!(Projection: w, b);

impl Projection {
    /// From a matrix that you type.
    pub fn new(w: &View) -> Result<Self> {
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

    pub(super) fn inputs(&self) -> usize {
        self.w.ncols()
    }

    pub(super) fn outputs(&self) -> usize {
        self.w.nrows()
    }

    /// The projection that makes only these rows of the output.
    pub(super) fn rows(&self, rows: std::ops::Range<usize>) -> Self {
        let cut = |matrix: &Matrix| matrix.slice(s![rows.clone(), ..]).to_owned();
        Self { w: cut(&self.w).into(), b: self.b.as_ref().map(cut) }
    }

    /// Projections of one shape, one above another.
    pub(super) fn stacked(parts: &[&Self]) -> Result<Self> {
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
