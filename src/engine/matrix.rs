//! The matrix type and its memory order.
//!
//! A caller's matrix may lie in memory any way round. The matrices of tokens made here lie column
//! by column, so that each token is one slice.

use std::mem::MaybeUninit;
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
    match x.t().is_standard_layout() {
        true => changed_copy(x, 1, threads::ENTRY, &|_, _| {}),
        false => x.t().as_standard_layout().into_owned().reversed_axes(),
    }
}

/// A copy in which `change` has worked on each stretch of whole `unit`s, while that was still in the nearest cache. It
/// is told where the stretch starts, counting down the columns. An entry costs it as much as `cost` multiplications.
#[allow(unsafe_code)]
pub(super) fn changed_copy(x: &View, unit: usize, cost: usize, change: threads::Change<f32>) -> Matrix {
    let (x, length) = (by_columns(x), 2048_usize.next_multiple_of(unit));
    let write = |first: usize, part: &mut [MaybeUninit<f32>]| {
        for (first, stretch) in (first..).step_by(length).zip(part.chunks_mut(length)) {
            change(first, stretch.write_copy_of_slice(&entries(&x)[first..first + stretch.len()]));
        }
    };
    // SAFETY: the stretches cover the part.
    unsafe { written(x.dim(), unit, cost, &write) }
}

/// A matrix in memory that was never zeroed. The arguments are those of [`threads::each_part`].
///
/// # Safety
/// `write` writes all of the part that it is given.
#[allow(unsafe_code)]
pub(super) unsafe fn written(
    dim: (usize, usize),
    unit: usize,
    cost: usize,
    write: threads::Change<MaybeUninit<f32>>,
) -> Matrix {
    let mut x = Array2::uninit(dim.f());
    threads::each_part(x.as_slice_memory_order_mut().expect("it is new"), unit, cost, write);
    unsafe { x.assume_init() }
}

/// Those of a matrix that came from [`zeros`], [`owned`] or [`by_columns`], column after column.
pub(super) fn entries(x: &View) -> &[f32] {
    x.t().to_slice().expect("the matrix lies column by column")
}

pub(super) fn entries_mut(x: &mut Matrix) -> &mut [f32] {
    if !x.t().is_standard_layout() {
        *x = owned(x);
    }
    x.as_slice_memory_order_mut().expect("the matrix is contiguous")
}

/// `x` lying column by column, copied only if it does not already.
pub(crate) fn by_columns(x: &ArrayRef2<f32>) -> CowArray<'_, f32, Ix2> {
    if x.t().is_standard_layout() { x.view().into() } else { owned(x).into() }
}

/// The columns of a matrix that came from [`zeros`], [`owned`] or [`by_columns`].
pub(crate) fn columns(x: &ArrayRef2<f32>) -> ChunksExact<'_, f32> {
    entries(x).chunks_exact(x.nrows().max(1))
}

pub(crate) fn columns_mut(x: &mut Matrix) -> ChunksExactMut<'_, f32> {
    let rows = x.nrows().max(1);
    entries_mut(x).chunks_exact_mut(rows)
}

/// Calls `change` with each column and its number, and returns what it says of each.
pub(crate) fn change_columns<T: Send>(x: &mut Matrix, change: impl Fn(usize, &mut [f32]) -> T + Sync) -> Vec<T> {
    let work = 2 * threads::ENTRY * x.len();
    let (columns, pieces) = (columns_mut(x).enumerate(), threads::pieces(work));
    if pieces < 2 {
        return columns.map(|(j, x_j)| change(j, x_j)).collect();
    }
    let mut columns: Vec<_> = columns.collect();
    let length = columns.len().div_ceil(pieces);
    let some = |some: &mut [(usize, &mut [f32])]| Vec::from_iter(some.iter_mut().map(|(j, x_j)| change(*j, x_j)));
    threads::map(columns.chunks_mut(length).collect(), work, some).into_iter().flatten().collect()
}

/// `x` with the single column `b` added to each of its columns.
pub(crate) fn add_to_columns(mut x: Matrix, b: &Matrix) -> Result<Matrix> {
    check::shape("adding a bias", "the bias", b, (x.nrows(), 1))?;
    let b = b.column(0).to_vec();
    change_columns(&mut x, |_, column| slices::add(column, &b));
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
