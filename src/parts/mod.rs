//! What the paper adds around the [steps](crate::steps). A part never calls a step.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod dropout;
mod embedding;
pub(crate) mod input;
mod mask;
pub(crate) mod norm;
mod position;
pub(crate) mod residual;
pub(crate) mod scoring;

pub use embedding::Embedding;
pub use mask::{Mask, causal_mask};
pub use norm::{Norm, NormWorking};
pub use position::sinusoids;

pub use crate::engine::{AttentionKind, Head, Pass, Working};
