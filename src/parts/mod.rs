//! What the paper adds around the [steps](crate::steps). A part never calls a step.

pub(crate) mod cache;
pub(crate) mod dropout;
pub(crate) mod embedding;
mod head;
pub(crate) mod mask;
pub(crate) mod norm;
pub(crate) mod pass;
pub(crate) mod position;
pub(crate) mod relative;
pub(crate) mod residual;

pub use embedding::Embedding;
pub use head::{AttentionKind, Head};
pub use mask::{Mask, causal_mask};
pub use norm::{Norm, NormWorking};
pub use pass::Pass;
pub use position::sinusoids;
pub use residual::Working;
