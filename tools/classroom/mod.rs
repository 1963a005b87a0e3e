//! Assignments: handing out, checking, grading, and worksheets. `assignments/` holds their content.

pub mod assignment;
pub mod catalogue;
pub mod check;
pub mod class;
mod code;
pub mod edition;
pub mod gradescope;
mod language;
pub mod listing;
mod own;
mod templates;
pub mod wording;
pub mod work;
pub mod worksheet;

pub const SETTINGS: &str = "assignment.toml";

/// A regular expression, compiled on first use.
macro_rules! pattern {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is valid"));
        &*REGEX
    }};
}
pub(crate) use pattern;
