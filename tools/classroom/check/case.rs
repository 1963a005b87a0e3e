//! One case, and what cases are made from.

use anyhow::Result;
use transformer_steps::prelude::*;

use super::fault::Fault;

pub struct Case {
    pub inputs: Vec<Matrix>,
    pub expected: Vec<Matrix>,
    /// For a case that is built to be hard: the fault of failing only here.
    pub extreme: Option<Fault>,
}

impl Case {
    pub fn new(inputs: Vec<Matrix>, expected: Vec<Matrix>) -> Self {
        Self { inputs, expected, extreme: None }
    }
}

pub struct Draw(pub u64);

impl Draw {
    pub fn new(seed: u64) -> Self {
        Self(seed.wrapping_mul(1 << 20))
    }

    /// Entries have one decimal, so that a student can redo a case by hand.
    pub fn matrix(&mut self, rows: usize, columns: usize) -> Result<Matrix> {
        self.0 = self.0.wrapping_add(1);
        Ok((random_matrix(rows, columns, self.0)? * 8.0).round() / 10.0 + 0.0)
    }

    /// A layer whose output has this many rows, and its matrices as inputs.
    pub fn heads(&mut self, d: usize, d_k: usize, rows: usize) -> Result<(MultiHead, Vec<Matrix>)> {
        let count = if rows.is_multiple_of(2) { 2 } else { rows };
        let (mut heads, mut inputs) = (Vec::new(), vec![number(count)]);
        for _ in 0..count {
            let w = [self.matrix(d_k, d)?, self.matrix(d_k, d)?, self.matrix(rows / count, d)?];
            heads.push(Attention::new(&w[0], &w[1], &w[2])?);
            inputs.extend(w);
        }
        Ok((MultiHead::new(&heads)?, inputs))
    }
}

pub fn number(value: usize) -> Matrix {
    array![[value as f32]]
}

pub fn row_of(ids: &[usize]) -> Matrix {
    Matrix::from_shape_fn((1, ids.len()), |(_, j)| ids[j] as f32)
}

pub fn norm(x: &Matrix, gain: &Matrix, bias: &Matrix) -> Result<Matrix> {
    Ok(Norm::new(NormKind::Layer, x.nrows())?.forward(x)?.y * gain + bias)
}
