//! Arithmetic on one column, written as in a formula and done in place with wide instructions.

use std::ops::{Div, Mul, Sub};

use super::matrix::{Matrix, View, by_columns, changed_copy, entries};
use super::{slices, threads};

/// One column of a matrix that is being made. Each operation uses it up and returns the result.
pub(crate) struct Column<'a>(&'a mut [f32]);

/// The matrix whose column j is `formula(x_j)`.
pub(crate) fn each_column(x: &View, formula: impl Fn(Column) -> Column + Sync) -> Matrix {
    let rows = x.nrows().max(1);
    changed_copy(x, rows, 4 * threads::ENTRY, &|_, x| {
        for x_j in x.chunks_exact_mut(rows) {
            formula(Column(x_j));
        }
    })
}

/// The matrix whose column j is `formula(x_j, y_j)`.
pub(crate) fn each_column_with(
    x: &View,
    y: &View,
    formula: impl for<'a> Fn(Column<'a>, &[f32]) -> Column<'a> + Sync,
) -> Matrix {
    let (y, rows) = (by_columns(y), x.nrows().max(1));
    changed_copy(x, rows, 4 * threads::ENTRY, &|first, x| {
        for (x_j, y_j) in x.chunks_exact_mut(rows).zip(entries(&y)[first..].chunks_exact(rows)) {
            formula(Column(x_j), y_j);
        }
    })
}

impl Column<'_> {
    /// The largest entry; or, where all are −∞, the lowest number that can be subtracted from them.
    pub(crate) fn largest_finite(&self) -> f32 {
        slices::max(self.0).max(f32::MIN)
    }

    pub(crate) fn sum(&self) -> f32 {
        slices::sum(self.0)
    }

    pub(crate) fn dot(&self, other: &[f32]) -> f32 {
        slices::dot(self.0, other)
    }

    pub(crate) fn exp(self) -> Self {
        slices::exp_after_subtracting(self.0, 0.0);
        self
    }

    /// `f` of each entry.
    pub(crate) fn map(self, f: impl Fn(f32) -> f32) -> Self {
        slices::update(self.0, f);
        self
    }
}

impl Sub<f32> for Column<'_> {
    type Output = Self;

    fn sub(self, number: f32) -> Self {
        self.map(|entry| entry - number)
    }
}

impl Div<f32> for Column<'_> {
    type Output = Self;

    #[allow(clippy::suspicious_arithmetic_impl, reason = "one division and many products are quicker")]
    fn div(self, number: f32) -> Self {
        let reciprocal = 1.0 / number;
        self.map(|entry| entry * reciprocal)
    }
}

impl Mul<&[f32]> for Column<'_> {
    type Output = Self;

    /// Entry by entry.
    fn mul(self, other: &[f32]) -> Self {
        slices::update_with(self.0, other, |entry, other| entry * other);
        self
    }
}
