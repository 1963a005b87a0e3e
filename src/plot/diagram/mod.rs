//! Drawings of the model, made from a [`Config`](crate::Config). They read from the bottom up, each matrix has its
//! shape beside it, and a part that is switched off is not drawn.
//!
//! ```
//! # use transformer_steps::prelude::*;
//! assert!(plot::diagram::decoder_block(&Config::paper())?.svg().contains("layer norm"));
//! assert!(!plot::diagram::decoder_block(&Config::paper().without(Part::Norm))?.svg().contains("layer norm"));
//! # Ok::<(), Error>(())
//! ```

mod block;
#[cfg(feature = "language-models")]
mod family;
mod head;
mod map;
#[cfg(feature = "language-models")]
mod merges;
mod model;
mod rnn;
mod sketch;
mod tower;

pub use block::{decoder_block, encoder_block, multi_head, stack};
#[cfg(feature = "language-models")]
pub use family::{changes, outline};
pub use head::{attention, attention_backward, projections, self_attention, weights};
pub use map::you_are_here;
#[cfg(feature = "language-models")]
pub use merges::merges;
pub use model::model;
pub use rnn::from_rnn;
