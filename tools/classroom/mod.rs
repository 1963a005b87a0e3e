//! Assignments: handing out, checking, grading, and worksheets. `assignments/` holds their content.

pub mod answer;
pub mod assignment;
pub mod catalogue;
pub mod check;
pub mod class;
mod code;
pub mod edition;
pub mod gradescope;
pub mod hand_out;
mod language;
pub mod listing;
mod own;
mod own_files;
pub mod python;
mod templates;
pub mod wording;
pub mod work;
pub mod worksheet;

pub const SETTINGS: &str = "assignment.toml";

pub(crate) use code::pattern;
