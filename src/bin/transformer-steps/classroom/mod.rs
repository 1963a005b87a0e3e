//! Assignments: handing out, checking, grading, and worksheets. `assignments/` holds their content.

pub mod assignment;
mod build;
mod cases;
pub mod catalogue;
mod example;
pub mod finale;
pub mod gradebook;
pub mod gradescope;
pub mod judge;
pub mod report;
pub mod roster;
mod run;
pub mod submissions;
mod toolchain;
pub mod worksheet;

/// Each exercise's name and its file's text.
pub type Sources = std::collections::BTreeMap<String, String>;
