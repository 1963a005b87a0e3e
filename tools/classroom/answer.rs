//! The code that answers an exercise, in either language.

use std::sync::Arc;

use super::catalogue::Exercise;
use super::code::{after_name, tokens};
use super::python::script::Script;
use super::python::starter;

/// The language that an answer is written in. `Language` is the one that its author reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Rust,
    Python,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    Rust(String),
    /// It may answer other exercises too.
    Python(Arc<Script>),
}

impl Answer {
    pub fn starter(exercise: &Exercise, dialect: Dialect) -> Self {
        match dialect {
            Dialect::Rust => Self::Rust(exercise.starter()),
            Dialect::Python => Self::python("starter.py", &starter::starter(exercise)),
        }
    }

    pub fn solution(exercise: &Exercise, dialect: Dialect) -> Self {
        match dialect {
            Dialect::Rust => Self::Rust(exercise.solution().into()),
            Dialect::Python => Self::python("solution.py", exercise.python_solution()),
        }
    }

    pub fn python(file: &str, text: &str) -> Self {
        Self::Python(Script::of_file(file, text).into())
    }

    pub fn dialect(&self) -> Dialect {
        if self.rust().is_some() { Dialect::Rust } else { Dialect::Python }
    }

    pub fn rust(&self) -> Option<&String> {
        if let Self::Rust(code) = self { Some(code) } else { None }
    }

    pub fn script(&self) -> Option<&Arc<Script>> {
        if let Self::Python(script) = self { Some(script) } else { None }
    }

    pub fn defines(&self, exercise: &Exercise) -> bool {
        match self {
            Self::Rust(code) => code.contains(&exercise.name) && after_name(&tokens(code), &exercise.name).is_some(),
            Self::Python(script) => !script.definitions(&exercise.name).is_empty(),
        }
    }

    /// Those of a Rust file, or of the exercise's function in a script: its last `def` that is not the starter.
    pub fn tokens(&self, exercise: &Exercise) -> Vec<&str> {
        match self {
            Self::Rust(code) => tokens(code),
            Self::Python(script) => {
                let rank = |tokens: &&Vec<String>| (*tokens != exercise.python_tokens(), tokens[0] == "def");
                let best = script.definitions(&exercise.name).iter().max_by_key(rank);
                best.into_iter().flatten().map(String::as_str).collect()
            }
        }
    }

    /// Whether it is still the starter, whatever has become of its comments and layout.
    pub fn is_untouched(&self, exercise: &Exercise) -> bool {
        match self {
            Self::Rust(code) => tokens(code) == tokens(&exercise.starter()),
            Self::Python(_) => self.tokens(exercise) == exercise.python_tokens(),
        }
    }
}
