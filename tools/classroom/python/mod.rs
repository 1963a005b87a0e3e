//! Answers in NumPy, as text: students' files, and the starters. `check/numpy.rs` judges them.

pub mod notebook;
pub mod script;
pub mod starter;

pub const ANSWERS: &str = "answers.py";
