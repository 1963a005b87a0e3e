//! What the paper and later models add around the [steps](crate::steps). A part never calls a step, and in the bare
//! model it does nothing.
//!
//! | lesson | files |
//! |---|---|
//! | 09 | `embedding.rs`; `input.rs` and `output.rs`, the two ends of a model |
//! | 10 | `scoring.rs` with `mask.rs`; `position.rs`; `residual.rs` with `norm.rs` and `dropout.rs`; `around_stack.rs` |
//! | 19 | `bend.rs` with `gelu.rs`; the learned positions in `input.rs` |
//! | 20 | `gate.rs`, `rotary.rs` |
//! | `docs/tuning.md` | `lora.rs` |

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod around_stack;
mod bend;
mod dropout;
mod embedding;
mod gate;
mod gelu;
mod input;
mod lora;
mod mask;
mod norm;
mod output;
mod position;
mod residual;
mod rotary;
mod scoring;

pub(crate) use around_stack::AroundStack;
pub use embedding::Embedding;
pub use gate::{gate, gate_backward};
pub use gelu::{gelu, gelu_backward, gelu_tanh, gelu_tanh_backward};
pub(crate) use input::{Input, InputWorking};
pub use lora::Lora;
pub use mask::{Mask, causal_mask};
pub use norm::{Norm, NormWorking};
pub(crate) use output::Output;
pub use position::sinusoids;
pub(crate) use residual::{Residual, ResidualWorking, Wrapped};
pub(crate) use rotary::Turn;
pub use rotary::{rotary, rotary_backward};
pub(crate) use scoring::Scoring;

pub use crate::engine::{AttentionKind, Head, Pass, Working};
