//! A matrix of weights, which may keep a half-size copy of itself for decoding.
//!
//! Writing one token reads every weight once and does little with it, so memory sets the speed. Models that were saved
//! in bfloat16, as t5-small was, use only the upper 16 bits of each `f32`. For them the copy loses nothing.

use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use ndarray::{ArrayRef2, ArrayView2};

use super::Matrix;
use super::halves::Halves;
use super::product::{product, product_of_halves};
use super::simd::Instructions;
use crate::error::Result;

/// With more columns than this the arithmetic sets the speed, and a copy would only cost memory.
const FEW_COLUMNS: usize = 48;
/// A matrix of fewer entries stays in the cache, and gains nothing from a copy.
const LARGE: usize = 1 << 16;

#[derive(Clone)]
pub(crate) struct Weights {
    matrix: Matrix,
    /// Made on first use, and dropped whenever the matrix may change. None if it would lose a bit.
    halves: OnceLock<Option<Halves>>,
}

impl Weights {
    /// `W X`
    pub(crate) fn times(&self, x: &ArrayRef2<f32>) -> Result<Matrix> {
        self.multiply(self.matrix.view(), x)
    }

    /// `Wᵀ X`
    pub(crate) fn transposed_times(&self, x: &ArrayRef2<f32>) -> Result<Matrix> {
        self.multiply(self.matrix.t(), x)
    }

    /// Only one of W and Wᵀ lies row by row, so one copy serves. A single row or column does both ways.
    fn multiply(&self, a: ArrayView2<f32>, x: &ArrayRef2<f32>) -> Result<Matrix> {
        if a.ncols() == x.nrows()
            && (1..=FEW_COLUMNS).contains(&x.ncols())
            && a.len() >= LARGE
            && a.is_standard_layout()
            && !a.t().is_standard_layout()
            && let Some(halves) = self.halves.get_or_init(|| Halves::of(&a, Instructions::widest()))
        {
            return Ok(product_of_halves(halves, a.nrows(), x.view()));
        }
        product(&a, x)
    }
}

impl From<Matrix> for Weights {
    fn from(matrix: Matrix) -> Self {
        Self { matrix, halves: OnceLock::new() }
    }
}

impl Deref for Weights {
    type Target = Matrix;

    fn deref(&self) -> &Matrix {
        &self.matrix
    }
}

impl DerefMut for Weights {
    fn deref_mut(&mut self) -> &mut Matrix {
        self.halves.take();
        &mut self.matrix
    }
}

impl PartialEq for Weights {
    fn eq(&self, other: &Self) -> bool {
        self.matrix == other.matrix
    }
}

impl std::fmt::Debug for Weights {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.matrix.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{owned, random_matrix};

    fn in_16_bits(rows: usize, columns: usize) -> Matrix {
        let w = random_matrix(rows, columns, 1).unwrap().mapv(|w| f32::from_bits(w.to_bits() & 0xffff_0000));
        w.as_standard_layout().into_owned()
    }

    fn has_copy(w: &Weights) -> bool {
        matches!(w.halves.get(), Some(Some(_)))
    }

    #[test]
    fn a_layer_and_a_table_are_read_from_their_copies() {
        let (a, x) = (in_16_bits(300, 256), owned(&random_matrix(256, 3, 2).unwrap()));
        let (w, table) = (Weights::from(a.clone()), Weights::from(a.clone().reversed_axes()));
        approx::assert_abs_diff_eq!(w.times(&x).unwrap(), a.dot(&x), epsilon = 1e-4);
        assert_eq!(table.transposed_times(&x).unwrap(), w.times(&x).unwrap());
        assert!(has_copy(&w) && has_copy(&table));
        let y = a.dot(&x) / 256.0;
        approx::assert_abs_diff_eq!(w.transposed_times(&y).unwrap(), a.t().dot(&y), epsilon = 1e-4);
    }

    #[test]
    fn a_changed_weight_counts_at_once_and_in_full() {
        let (mut w, x) = (Weights::from(in_16_bits(256, 256)), owned(&Matrix::ones((256, 1))));
        w.times(&x).unwrap();
        assert!(has_copy(&w));
        w.row_mut(3).fill(0.0);
        w[[3, 15]] = 1.000_001;
        assert_eq!(w.times(&x).unwrap()[[3, 0]], 1.000_001);
        assert!(!has_copy(&w));
    }
}
