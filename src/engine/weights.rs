//! A matrix of weights, which may keep a half-size copy of itself for decoding.
//!
//! Writing one token reads every weight once and does little with it, so memory sets the speed. Models that were saved
//! in bfloat16, as t5-small was, use only the upper 16 bits of each `f32`. For them the copy loses nothing, and the
//! product is the same to the last digit.

use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use ndarray::{Array2, ArrayRef2, ArrayView2};

use super::product::{product, thin_product_of};
use super::slices::LANES;
use super::thin_product::Stored;
use super::{Matrix, thin_product};
use crate::error::Result;

/// With more columns than this the arithmetic sets the speed, and a copy would only cost memory.
const FEW_COLUMNS: usize = 8;

#[derive(Clone)]
pub(crate) struct Weights {
    matrix: Matrix,
    /// Made on first use, and dropped whenever the matrix may change. None if it would lose a bit.
    halves: OnceLock<Option<Array2<Halves>>>,
}

/// The upper halves of two numbers that lie `LANES` apart in a row.
#[derive(Clone, Copy)]
struct Halves(u32);

impl Stored for Halves {
    const NUMBERS: usize = 2;

    #[inline(always)]
    fn number(self, which: usize) -> f32 {
        f32::from_bits(if which == 0 { self.0 & 0xffff_0000 } else { self.0 << 16 })
    }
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

    /// Only one of W and Wᵀ can have long rows that are slices, so one copy serves.
    fn multiply(&self, a: ArrayView2<f32>, x: &ArrayRef2<f32>) -> Result<Matrix> {
        let fits = a.ncols() == x.nrows() && a.ncols().is_multiple_of(2 * LANES) && a.is_standard_layout();
        if fits
            && x.ncols() <= FEW_COLUMNS
            && thin_product::suits(&a, &x.view())
            && let Some(halves) = self.halves.get_or_init(|| halved(&a))
        {
            return Ok(thin_product_of(halves.view(), x.view()));
        }
        product(&a, x)
    }
}

fn halved(a: &ArrayView2<f32>) -> Option<Array2<Halves>> {
    let numbers = a.as_slice().filter(|numbers| numbers.iter().all(|number| number.to_bits() << 16 == 0))?;
    let mut halves = Vec::with_capacity(numbers.len() / 2);
    for [first, second] in numbers.as_chunks::<LANES>().0.as_chunks().0 {
        halves.extend(first.iter().zip(second).map(|(first, second)| Halves(first.to_bits() | second.to_bits() >> 16)));
    }
    Array2::from_shape_vec((a.nrows(), a.ncols() / 2), halves).ok()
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
    fn the_copy_changes_no_digit() {
        for (m, k) in [(2, 16), (7, 48), (700, 512)] {
            for n in 1..=FEW_COLUMNS {
                let (a, x) = (in_16_bits(m, k), owned(&random_matrix(k, n, 2).unwrap()));
                let (w, table) = (Weights::from(a.clone()), Weights::from(a.clone().reversed_axes()));
                assert_eq!(w.times(&x).unwrap(), product(&a, &x).unwrap());
                assert_eq!(table.transposed_times(&x).unwrap(), product(&a, &x).unwrap());
                assert!(has_copy(&w) && has_copy(&table));
            }
        }
    }

    #[test]
    fn a_changed_weight_counts_at_once_and_in_full() {
        let (mut w, x) = (Weights::from(in_16_bits(4, 16)), owned(&Matrix::ones((16, 1))));
        w.times(&x).unwrap();
        w.row_mut(3).fill(0.0);
        w[[3, 15]] = 1.000_001;
        assert_eq!(w.times(&x).unwrap()[[3, 0]], 1.000_001);
        assert!(!has_copy(&w));
    }
}
