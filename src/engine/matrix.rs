//! The matrix type and its memory order.
//!
//! A caller's matrix may lie in memory any way round. The matrices of tokens made here lie column
//! by column, so that each token is one slice.

use std::slice::{ChunksExact, ChunksExactMut};

use ndarray::{Array2, ArrayRef2, CowArray, Ix2, ShapeBuilder};

use super::{check, slices, threads};
use crate::error::Result;

/// A matrix of `f32`. Where it holds a sentence, each token is a column.
pub type Matrix = Array2<f32>;

/// A borrowed matrix, or part of one. `&x`, `&x.t()` and `&x.slice(…)` all pass for a `&View`.
pub(crate) type View = ArrayRef2<f32>;

/// A matrix typed one column, that is one token, at a time.
///
/// ```
/// # use transformer_steps::prelude::*;
/// let x = from_columns(&[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]);
/// assert_eq!(x, array![[1.0, 3.0, 5.0], [2.0, 4.0, 6.0]]);
/// ```
pub fn from_columns<const ROWS: usize>(columns: &[[f32; ROWS]]) -> Matrix {
    Matrix::from_shape_fn((ROWS, columns.len()).f(), |(row, column)| columns[column][row])
}

pub(crate) fn zeros(rows: usize, columns: usize) -> Matrix {
    Matrix::zeros((rows, columns).f())
}

/// A copy that lies column by column.
pub(crate) fn owned(x: &ArrayRef2<f32>) -> Matrix {
    match x.t().to_slice() {
        Some(numbers) => from_numbers(x.dim(), threads::copied(numbers)),
        None => x.t().as_standard_layout().into_owned().reversed_axes(),
    }
}

/// A copy in which `change` has worked on each column, while that was still in the nearest cache.
#[inline(always)]
pub(super) fn from_each_column(x: &ArrayRef2<f32>, mut change: impl FnMut(&mut [f32])) -> Matrix {
    let mut numbers = Vec::with_capacity(x.len());
    for column in columns(&by_columns(x)) {
        let first = numbers.len();
        numbers.extend_from_slice(column);
        change(&mut numbers[first..]);
    }
    from_numbers(x.dim(), numbers)
}

/// The matrix that has these numbers, column after column.
fn from_numbers(dim: (usize, usize), numbers: Vec<f32>) -> Matrix {
    Matrix::from_shape_vec(dim.f(), numbers).expect("one number for each entry")
}

/// `x` lying column by column, copied only if it does not already.
pub(crate) fn by_columns(x: &ArrayRef2<f32>) -> CowArray<'_, f32, Ix2> {
    if x.t().is_standard_layout() { x.view().into() } else { owned(x).into() }
}

/// The columns of a matrix that came from [`zeros`], [`owned`] or [`by_columns`].
pub(crate) fn columns(x: &ArrayRef2<f32>) -> ChunksExact<'_, f32> {
    let numbers = x.t().to_slice().expect("the matrix lies column by column");
    numbers.chunks_exact(x.nrows().max(1))
}

pub(crate) fn columns_mut(x: &mut Matrix) -> ChunksExactMut<'_, f32> {
    if !x.t().is_standard_layout() {
        *x = owned(x);
    }
    let rows = x.nrows().max(1);
    x.as_slice_memory_order_mut().expect("the matrix is contiguous").chunks_exact_mut(rows)
}

/// `x` with the single column `b` added to each of its columns.
pub(crate) fn add_to_columns(mut x: Matrix, b: &Matrix) -> Result<Matrix> {
    check::shape("adding a bias", "the bias", b, (x.nrows(), 1))?;
    if !x.t().is_standard_layout() {
        x = owned(&x);
    }
    let (rows, b) = (x.nrows().max(1), b.column(0).to_vec());
    let numbers = x.as_slice_memory_order_mut().expect("the matrix is contiguous");
    threads::each_column(numbers, rows, &|column| slices::add(column, &b));
    Ok(x)
}

/// A matrix of `all` columns, in which those of `x` are added at these places.
#[cfg(feature = "language-models")]
pub(crate) fn spread(x: &View, places: &[usize], all: usize) -> Matrix {
    let mut wide = zeros(x.nrows(), all);
    places.iter().zip(x.columns()).for_each(|(&j, x_j)| wide.column_mut(j).scaled_add(1.0, &x_j));
    wide
}

/// Adds all the columns of `x` into the single column `total`.
pub(super) fn add_row_sums(total: &mut [f32], x: &ArrayRef2<f32>) {
    columns(&by_columns(x)).for_each(|column| slices::add(total, column));
}
