//! Checks on input, each with an error that names the cause.

use ndarray::ArrayRef2;

use super::slices::all_finite;
use crate::error::{Error, Result};
use crate::limits::{MAX_TOKENS, at_most};

/// `x` holds finite tokens of this width. It may be a whole batch, or none.
pub(crate) fn tokens(operation: &'static str, name: &'static str, x: &ArrayRef2<f32>, width: usize) -> Result<()> {
    let (rows, columns) = x.dim();
    if rows != width {
        let mend = if columns == width { "; it looks transposed, so try .t()" } else { "" };
        let problem = format!("{name} is {rows} × {columns}, but tokens are columns and each needs {width} rows{mend}");
        return Err(Error::shape(operation, problem));
    }
    finite(operation, name, x)
}

/// `x` holds one sentence of finite tokens of this width.
pub(crate) fn sentence(operation: &'static str, name: &'static str, x: &ArrayRef2<f32>, width: usize) -> Result<()> {
    tokens(operation, name, x, width)?;
    length(operation, name, x.ncols())
}

pub(crate) fn length(operation: &'static str, name: &'static str, tokens: usize) -> Result<()> {
    if tokens == 0 {
        return Err(Error::NoTokens { operation, name });
    }
    at_most("the number of tokens in a sentence", tokens, MAX_TOKENS)
}

pub(crate) fn finite(operation: &'static str, name: &str, x: &ArrayRef2<f32>) -> Result<()> {
    if x.as_slice_memory_order().is_some_and(all_finite) {
        return Ok(());
    }
    entries(operation, name, x, f32::is_finite)
}

/// Names the first entry that is not `allowed`.
pub(crate) fn entries(operation: &'static str, name: &str, x: &ArrayRef2<f32>, allowed: fn(f32) -> bool) -> Result<()> {
    match x.indexed_iter().find(|(_, value)| !allowed(**value)) {
        Some(((row, column), &value)) => Err(Error::NotFinite { operation, name: name.to_owned(), row, column, value }),
        None => Ok(()),
    }
}

pub(crate) fn shape(operation: &'static str, name: &str, x: &ArrayRef2<f32>, expected: (usize, usize)) -> Result<()> {
    let ((rows, columns), (expected_rows, expected_columns)) = (x.dim(), expected);
    if x.dim() != expected {
        let problem = format!("{name} is {rows} × {columns}; expected {expected_rows} × {expected_columns}");
        return Err(Error::shape(operation, problem));
    }
    Ok(())
}

/// `d_y` can be the gradient of `y`.
pub(crate) fn gradient(operation: &'static str, d_y: &ArrayRef2<f32>, y: &ArrayRef2<f32>) -> Result<()> {
    shape(operation, "the output's gradient", d_y, y.dim())
}

/// Two sizes that a formula needs to be equal.
pub(crate) fn equal(operation: &'static str, (first, a): (&str, usize), (second, b): (&str, usize)) -> Result<()> {
    if a != b {
        return Err(Error::shape(operation, format!("{first} ({a}) must equal {second} ({b})")));
    }
    Ok(())
}

/// A layer, its gradient and its working all have an optional part, or none of them has it.
pub(crate) fn matching<A, B>(a: Option<A>, b: Option<B>) -> Result<Option<(A, B)>> {
    match (a, b) {
        (Some(a), Some(b)) => Ok(Some((a, b))),
        (None, None) => Ok(None),
        _ => Err(Error::shape("backward", "the gradient or the working comes from a layer with other parts")),
    }
}
