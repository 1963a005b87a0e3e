//! What the paper and later models add around the [steps](crate::steps). A part never calls a step.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod dropout;
mod embedding;
#[cfg(feature = "language-models")]
mod gate;
#[cfg(feature = "language-models")]
mod gelu;
pub(crate) mod input;
#[cfg(feature = "language-models")]
pub(crate) mod learned_positions;
mod mask;
pub(crate) mod norm;
mod position;
pub(crate) mod residual;
#[cfg(feature = "language-models")]
pub(crate) mod rotary;
pub(crate) mod scoring;

pub use embedding::Embedding;
#[cfg(feature = "language-models")]
pub use gate::{gate, gate_backward};
#[cfg(feature = "language-models")]
pub use gelu::{gelu, gelu_backward, gelu_tanh, gelu_tanh_backward};
pub use mask::{Mask, causal_mask};
pub use norm::{Norm, NormWorking};
pub use position::sinusoids;
#[cfg(feature = "language-models")]
pub use rotary::{rotary, rotary_backward};

pub use crate::engine::{AttentionKind, Head, Pass, Working};
