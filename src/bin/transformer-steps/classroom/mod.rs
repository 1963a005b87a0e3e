//! Assignments: handing out, checking, grading, and worksheets. `assignments/` holds their content.

pub mod assignment;
pub mod catalogue;
pub mod check;
pub mod class;
mod code;
pub mod gradescope;
mod language;
mod listing;
mod own;
pub mod work;
pub mod worksheet;

/// A regular expression, compiled on first use.
macro_rules! pattern {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is valid"));
        &*REGEX
    }};
}
use pattern;
