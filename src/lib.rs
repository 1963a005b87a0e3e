//! The Transformer, derived one step at a time.
//!
//! **A token is a column**: a sentence of m tokens is a d × m [`Matrix`]. Start at [`steps`], which
//! holds the derivation. The same code trains, decodes and runs pretrained models.
//!
//! ```
//! use transformer_steps::prelude::*;
//!
//! let x = random_matrix(512, 5, 1)?; // five tokens
//! let working = Attention::seeded(512, 64, 2)?.self_attention(&x)?;
//! assert_eq!(working.alpha.dim(), (5, 5)); // alpha[[i, j]]: how much query j takes from token i
//! assert_abs_diff_eq!(working.alpha.column(0).sum(), 1.0, epsilon = 1e-6);
//! # Ok::<(), Error>(())
//! ```

mod api;
mod config;
mod engine;
mod error;
pub mod generate;
pub mod limits;
pub mod locale;
#[cfg(feature = "language-models")]
pub mod models;
mod parameters;
pub mod parts;
pub mod plot;
pub mod steps;
pub mod store;
pub mod text;
pub mod train;
pub mod translate;
mod whole_file;
mod working;

pub use config::{Activation, Config, NormKind, NormPlacement, Part, Positions};
pub use engine::{Matrix, Weights, from_columns, random_matrix, shuffled, with_threads};
pub use error::{Error, Result};
pub use ndarray;
pub use parameters::Parameters;

/// Everything that lessons 00 to 16 need, in one `use`.
pub mod prelude {
    pub use approx::{assert_abs_diff_eq, assert_abs_diff_ne};
    pub use ndarray::{self, Array1, Axis, array, concatenate, s};

    pub use crate::parts::{AttentionKind, Embedding, Head, Mask, Norm, NormWorking, Pass, Working};
    pub use crate::parts::{causal_mask, sinusoids};
    pub use crate::plot::{self, Figure};
    pub use crate::steps::*;
    pub use crate::text::{AlignedPair, BleuTokens, Corpus, Direction, Encoded, Lexicon, Pair, Phrasebook};
    pub use crate::text::{Sentence, Skipped, Tokenizer, bleu, chrf};
    pub use crate::train::{AdamW, History, Length, Progress, Trainer, Training, clip, cross_entropy};
    pub use crate::translate::*;
    pub use crate::{Config, Error, Matrix, NormKind, NormPlacement, Parameters, Part, Positions};
    pub use crate::{from_columns, random_matrix, shuffled};
}
