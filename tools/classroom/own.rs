//! What a teacher wrote for an exercise of their own. `own_files.rs` reads and stores it.

use serde::{Deserialize, Serialize};
use transformer_steps::Matrix;

use super::answer::Answer;

pub struct Own {
    pub starter: String,
    /// If the teacher wrote one. Otherwise it is made from the other.
    pub python_starter: Option<String>,
    pub signature: String,
    pub hints: Vec<String>,
    pub source: Source,
}

pub enum Source {
    /// `secret` is a number that only the solution's holder knows.
    Teacher {
        solution: Answer,
        secret: u64,
        cases: Vec<Vec<Input>>,
    },
    Stored(Vec<StoredCase>),
}

pub enum Input {
    Given(Matrix),
    Random(usize, usize),
}

/// Each matrix is a list of its rows.
#[derive(Deserialize, Serialize)]
pub struct StoredCase {
    pub inputs: Vec<Vec<Vec<f32>>>,
    pub expected: Vec<Vec<Vec<f32>>>,
}
