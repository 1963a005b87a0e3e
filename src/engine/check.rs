//! Checks on input, each with an error that names the cause.

use super::matrix::View;
use super::slices::{all, all_in};
use super::threads;
use crate::error::{Error, Result};
use crate::limits::{MAX_BLOCKS, MAX_TOKENS, at_most, from_one_to};
use crate::locale::t;

/// `x` holds finite tokens of this width. It may be a whole batch, or none.
pub(crate) fn tokens(operation: &'static str, name: &'static str, x: &View, width: usize) -> Result<()> {
    let (rows, columns) = x.dim();
    if rows != width {
        let mend = if columns == width { t!("; it looks transposed, so try .t()") } else { "" };
        let problem = t!(
            "{name} is {rows} × {columns}, but tokens are columns and each needs {width} rows{mend}",
            name,
            rows,
            columns,
            width,
            mend
        );
        return Err(Error::shape(operation, problem));
    }
    finite(operation, name, x)
}

/// `x` holds one sentence of finite tokens of this width.
pub(crate) fn sentence(operation: &'static str, name: &'static str, x: &View, width: usize) -> Result<()> {
    tokens(operation, name, x, width)?;
    length(operation, name, x.ncols())
}

pub(crate) fn length(operation: &'static str, name: &'static str, tokens: usize) -> Result<()> {
    if tokens == 0 {
        return Err(Error::NoTokens { operation, name });
    }
    at_most("the number of tokens in a sentence", tokens, MAX_TOKENS)
}

pub(crate) fn depth(blocks: usize) -> Result<()> {
    from_one_to("the number of blocks", blocks, MAX_BLOCKS)
}

pub(crate) fn finite(operation: &'static str, name: &str, x: &View) -> Result<()> {
    entries(operation, name, x, f32::is_finite)
}

/// Names the first entry that is not `allowed`.
pub(crate) fn entries(
    operation: &'static str,
    name: &str,
    x: &View,
    allowed: impl Fn(f32) -> bool + Copy + Sync,
) -> Result<()> {
    let is_fine = match x.as_slice_memory_order() {
        Some(numbers) => threads::all(numbers, &|part| all(part, allowed)),
        // A head's band of a matrix is no slice, but each of its columns is.
        None => x.strides()[0] == 1 && all_in(x.columns().into_iter().filter_map(|column| column.to_slice()), allowed),
    };
    if is_fine {
        return Ok(());
    }
    match x.indexed_iter().find(|(_, value)| !allowed(**value)) {
        Some(((row, column), &value)) => Err(Error::NotFinite { operation, name: name.to_owned(), row, column, value }),
        None => Ok(()),
    }
}

pub(crate) fn shape(operation: &'static str, name: &str, x: &View, expected: (usize, usize)) -> Result<()> {
    let ((rows, columns), (expected_rows, expected_columns)) = (x.dim(), expected);
    if x.dim() != expected {
        let problem = t!(
            "{name} is {rows} × {columns}; expected {expected_rows} × {expected_columns}",
            name,
            rows,
            columns,
            expected_rows,
            expected_columns
        );
        return Err(Error::shape(operation, problem));
    }
    Ok(())
}

/// `d_y` can be the gradient of `y`.
pub(crate) fn gradient(operation: &'static str, d_y: &View, y: &View) -> Result<()> {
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

pub(crate) fn scores(k: &View, q: &View) -> Result<()> {
    sentence("scores", "K", k, k.nrows())?;
    sentence("scores", "Q", q, k.nrows())
}

pub(crate) fn softmax(scores: &View) -> Result<()> {
    const NAME: &str = "the matrix of scores";
    length("softmax", NAME, scores.len().min(1))?;
    entries("softmax", NAME, scores, |score| score < f32::INFINITY).or_else(|error| {
        entries("softmax (a score overflowed)", NAME, scores, |score| score != f32::INFINITY).and(Err(error))
    })
}

pub(crate) fn context_vectors(v: &View, alpha: &View) -> Result<()> {
    equal("context vectors", ("the columns of V, one a token", v.ncols()), ("the rows of alpha", alpha.nrows()))?;
    sentence("context vectors", "V", v, v.nrows())?;
    sentence("context vectors", "alpha", alpha, v.ncols())
}

pub(crate) fn context_vectors_backward(v: &View, alpha: &View, d_c: &View) -> Result<()> {
    equal("context vectors", ("the columns of V", v.ncols()), ("the rows of alpha", alpha.nrows()))?;
    shape("context vectors", "the output's gradient", d_c, (v.nrows(), alpha.ncols()))
}

pub(crate) fn stack_backward(layers: usize, workings: usize, gradients: usize) -> Result<()> {
    equal("stack", ("the blocks", layers), ("the working's blocks", workings))?;
    equal("stack", ("the blocks", layers), ("the gradient's blocks", gradients))
}
