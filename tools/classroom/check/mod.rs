//! Judging one student's files: compile them, run them on cases, and name what is wrong.

mod build;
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
mod own_cases;
mod panics;
pub mod probe;
pub mod report;
pub mod run;
pub mod stored;
pub mod toolchain;
