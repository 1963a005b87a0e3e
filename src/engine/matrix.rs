//! The matrix type and its memory order.
//!
//! A caller's matrix may lie in memory any way round. The matrices of tokens made here lie column
//! by column, so that each token is one slice.

use std::slice::{ChunksExact, ChunksExactMut};

use ndarray::{Array2, ArrayRef2, CowArray, Ix2, ShapeBuilder};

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
    keep_freed_memory();
    Matrix::zeros((rows, columns).f())
}

/// glibc gives large freed blocks back to the system, and pays a page fault for every 4 KB when the
/// next pass asks again. Freeing one block of nearly 32 MB raises the size up to which it keeps them.
fn keep_freed_memory() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20))));
}

/// A copy that lies column by column.
pub(crate) fn owned(x: &ArrayRef2<f32>) -> Matrix {
    x.t().as_standard_layout().into_owned().reversed_axes()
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
pub(crate) fn add_to_columns(mut x: Matrix, b: &Matrix) -> Matrix {
    for b in columns(b) {
        columns_mut(&mut x).for_each(|column| super::slices::add(column, b));
    }
    x
}

/// Adds all the columns of `x` into the single column `total`.
pub(crate) fn add_row_sums(total: &mut Matrix, x: &ArrayRef2<f32>) {
    let x = by_columns(x);
    for total in columns_mut(total) {
        columns(&x).for_each(|column| super::slices::add(total, column));
    }
}
