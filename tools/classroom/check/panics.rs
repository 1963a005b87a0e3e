//! The commonest panics in the reader's language. The harness, ndarray and the standard library write only English.

use crate::classroom::pattern;
use crate::locale::t;

/// Any other stays as it is.
pub fn retold(panic: &str) -> String {
    match pattern!(r"^(.*) \(on line ([0-9]+)\)$").captures(panic) {
        Some(found) => t!("{panic} (on line {line})", panic = message(&found[1]), line = &found[2]),
        None => message(panic),
    }
}

fn message(text: &str) -> String {
    macro_rules! retell {
        ($pattern:literal, $parts:pat => $words:expr) => {
            if let Some((_, $parts)) = pattern!(concat!("^", $pattern, "$")).captures(text).map(|found| found.extract())
            {
                return $words.into();
            }
        };
    }
    retell!("(.*) may call only earlier exercises, and (.*) is not one", [exercise, other] =>
        t!("{exercise} may call only earlier exercises, and {other} is not one", exercise, other));
    retell!("the result is (.*), which is far too large", [shape] =>
        t!("the result is {shape}, which is far too large", shape));
    retell!("its result could not be read", [] => t!("its result could not be read"));
    retell!("ndarray: inputs (.*) and (.*) are not compatible for matrix multiplication", [left, right] =>
        t!("ndarray: inputs {left} and {right} are not compatible for matrix multiplication", left, right));
    retell!("ndarray: could not broadcast array from shape: (.*) to: (.*)", [from, to] =>
        t!("ndarray: could not broadcast array from shape: {from} to: {to}", from, to));
    retell!(r"called `Result::unwrap\(\)` on an `Err` value: ShapeError/IncompatibleShape: incompatible shapes", [] =>
        t!("called `Result::unwrap()` on an `Err` value: ShapeError/IncompatibleShape: incompatible shapes"));
    retell!("collapse_axis: Index (.*) must be less than axis length (.*) for array with shape (.*)",
        [index, length, shape] =>
        t!("collapse_axis: Index {index} must be less than axis length {length} for array with shape {shape}",
            index, length, shape));
    retell!("ndarray: index (.*) is out of bounds for array of shape (.*)", [index, shape] =>
        t!("ndarray: index {index} is out of bounds for array of shape {shape}", index, shape));
    retell!("index out of bounds: the len is (.*) but the index is (.*)", [length, index] =>
        t!("index out of bounds: the len is {length} but the index is {index}", length, index));
    retell!("attempt to subtract with overflow", [] => t!("attempt to subtract with overflow"));
    retell!(r"called `Option::unwrap\(\)` on a `None` value", [] => t!("called `Option::unwrap()` on a `None` value"));
    text.to_owned()
}
