//! The one error type.

use std::path::{Path, PathBuf};

/// A value, or the [`Error`] that says why there is none.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What was wrong, what came and what was expected.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message shows what its fields mean")]
pub enum Error {
    /// Sizes that do not fit together.
    #[error("{operation}: {problem}")]
    Shape { operation: &'static str, problem: String },

    /// A sentence with nothing in it.
    #[error("{operation}: {name} has no tokens; it needs at least one")]
    NoTokens { operation: &'static str, name: &'static str },

    /// NaN or infinity where a number belongs.
    #[error("{operation}: {name} holds {value} at row {row}, column {column}; expected a finite number")]
    NotFinite { operation: &'static str, name: String, row: usize, column: usize, value: f32 },

    /// A setting that cannot work.
    #[error("{0}")]
    Setting(String),

    /// A size past one of the [`limits`](crate::limits).
    #[error("{what} is {size}, past the limit of {limit}")]
    TooLarge { what: String, size: usize, limit: usize },

    /// A token id outside the vocabulary.
    #[error("token id {id} is outside a vocabulary of {vocabulary} tokens (ids count from 0)")]
    UnknownToken { id: usize, vocabulary: usize },

    /// A file or folder whose content cannot be used.
    #[error("{}: {problem}", path.display())]
    File { path: PathBuf, problem: String },

    /// A file that the system would not read or write.
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: std::io::Error },

    /// A model that could not be fetched.
    #[error("{model}: {problem}")]
    Download { model: String, problem: String },

    /// Training whose numbers stopped being finite.
    #[error(
        "the loss stopped being a finite number at step {step}; the last good checkpoint, if one \
         was saved, is untouched. Try a lower learning rate, or put back the norm and the residuals"
    )]
    Diverged { step: u64 },

    /// A picture that could not be drawn.
    #[error("drawing a figure: {0}")]
    Drawing(String),
}

impl Error {
    pub(crate) fn shape(operation: &'static str, problem: impl Into<String>) -> Self {
        Self::Shape { operation, problem: problem.into() }
    }

    pub(crate) fn file(path: &Path, problem: impl Into<String>) -> Self {
        Self::File { path: path.to_owned(), problem: problem.into() }
    }

    /// For `map_err`: adds the path that an I/O error lacks.
    pub(crate) fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}
