//! Judging one student's files: compile those in Rust, run them on cases, and name what is wrong.

mod assistant_cases;
pub mod build;
mod case;
mod cases;
pub mod confinement;
mod example;
mod fault;
pub mod finale;
mod helpers;
pub mod judge;
mod language_cases;
mod messages;
pub mod numpy;
pub mod output;
mod own_cases;
mod panics;
mod probe;
mod python;
pub mod report;
pub mod run;
pub mod runners;
pub mod stored;
mod toolchain;
mod trial;
mod troubles;
