//! `A B` at the size of one head in one sentence, where a general product spends longer setting up
//! than multiplying. Each column of the result is a weighted sum of the columns of `A`.

use ndarray::{ArrayView2, ArrayViewMut2};

use super::simd::{Fma, widest};
use super::slices::LANES;

const MAX_MULTIPLICATIONS: usize = 1 << 16;

/// True if the product is small, and the columns of `A` and `C` are slices of whole vectors.
pub(super) fn suits(c: &ArrayView2<f32>, a: &ArrayView2<f32>, b: &ArrayView2<f32>) -> bool {
    let is_small = a.len() * b.ncols() <= MAX_MULTIPLICATIONS;
    is_small && a.nrows().is_multiple_of(LANES) && a.strides()[0] == 1 && c.strides()[0] == 1
}

/// `C += A B`, for matrices that [`suits`] accepts.
pub(super) fn add_small_product(c: ArrayViewMut2<f32>, a: ArrayView2<f32>, b: ArrayView2<f32>) {
    let columns: Vec<&[f32]> = a.columns().into_iter().filter_map(|column| column.to_slice()).collect();
    widest!(c, |fma| {
        let mut c = c;
        for (j, c_j) in c.columns_mut().into_iter().enumerate() {
            let c_j = c_j.into_slice().expect("the columns are slices");
            let done = add_rows::<32, _>(c_j, 0, &columns, &b, j, fma);
            add_rows::<LANES, _>(c_j, done, &columns, &b, j, fma);
        }
    })
}

/// Adds rows of column j, `ROWS` at a time from `first` on. Returns the first row that is left.
#[inline(always)]
fn add_rows<const ROWS: usize, const FUSED: bool>(
    c_j: &mut [f32],
    mut first: usize,
    a: &[&[f32]],
    b: &ArrayView2<f32>,
    j: usize,
    fma: Fma<FUSED>,
) -> usize {
    while let Some(c) = c_j[first..].first_chunk_mut::<ROWS>() {
        let mut sums = *c;
        for (k, a_k) in a.iter().enumerate() {
            let weight = b[[k, j]];
            for (sum, &a) in sums.iter_mut().zip(&a_k[first..first + ROWS]) {
                *sum = fma.mul_add(a, weight, *sum);
            }
        }
        *c = sums;
        first += ROWS;
    }
    first
}
