//! What an answer gave on its cases, as either harness writes it.

use std::sync::Arc;

use transformer_steps::Matrix;

use super::fault::Fault;
use super::panics;
use super::troubles::Trouble;
use crate::classroom::pattern;
use crate::classroom::python::script::Script;
use crate::classroom::wording::{Phrase, excerpt};
use crate::locale::t;

/// A case's matrices, or why it has none.
pub type Output = Result<Vec<Matrix>, Stop>;

#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    Panic(String),
    Python(Trouble, Arc<Script>),
}

#[derive(Default)]
pub struct Run {
    /// One for each case that was reached.
    pub outputs: Vec<Output>,
    /// Whatever stopped it before the last case.
    pub cut_off: Option<Fault>,
    /// For each case, or in one piece for them all.
    pub printed: Vec<String>,
}

impl Stop {
    pub fn is_a_starters(&self) -> bool {
        match self {
            Self::Panic(panic) => panic.starts_with("not yet implemented"),
            Self::Python(trouble, _) => matches!(trouble, Trouble::NotStarted),
        }
    }

    pub fn fault(&self) -> Fault {
        let fault = match self {
            Self::Panic(panic) => {
                Fault::new(|| (t!("panicked"), t!("It panicked: {panic}", panic = excerpt(&panics::retold(panic), 1))))
            }
            Self::Python(trouble, script) => trouble.fault(script),
        };
        let misfit =
            pattern!("not compatible for matrix|IncompatibleShape|broadcast|^matmul|not aligned|concatenation axis");
        match self {
            Self::Panic(message) | Self::Python(Trouble::Raised { message, .. }, _) if misfit.is_match(message) => {
                Fault { name: Phrase::of(|| t!("shapes do not fit")), ..fault }
            }
            _ => fault,
        }
    }

    /// Whether the case's numbers help to find it.
    pub fn needs_example(&self) -> bool {
        match self {
            Self::Panic(_) => true,
            Self::Python(trouble, _) => trouble.needs_example(),
        }
    }
}

/// `;` stands between the matrices. Each is its rows, its columns, and its entries.
pub fn line(matrices: &[Matrix]) -> String {
    let text = |x: &Matrix| {
        format!("{} {} {}", x.nrows(), x.ncols(), x.iter().map(f32::to_string).collect::<Vec<_>>().join(" "))
    };
    matrices.iter().map(text).collect::<Vec<_>>().join(";")
}

/// The line of a panic begins with `!`.
pub fn parse(line: &str) -> Output {
    if let Some(message) = line.strip_prefix('!') {
        return Err(Stop::Panic(message.to_owned()));
    }
    let matrix = |text: &str| {
        let mut words = text.split(' ');
        let shape: (u16, u16) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        let entries = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
        Matrix::from_shape_vec((shape.0.into(), shape.1.into()), entries).ok()
    };
    let matrices = line.split(';').map(matrix).collect::<Option<_>>();
    matrices.ok_or_else(|| Stop::Panic("its result could not be read".into()))
}
