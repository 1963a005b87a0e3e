//! Later models. Each is the lecture's with one half taken away and a few parts swapped.
//!
//! | file | what it is | notebook |
//! |---|---|---|
//! | `block.rs` | self-attention, then a dense layer: the block of both families | 18 |
//! | `gpt.rs` | [`Gpt`]: the decoder alone, as in GPT-2 and Llama | 18, 19 |
//! | `dense.rs` | the dense layer, with GELU or a gate for its ReLU | 19, 20 |
//! | `grouped_attention.rs` | multi-head attention with shared keys and rotary positions | 20 |
//! | `bert.rs` | [`Bert`]: the encoder alone | 21 |
//!
//! A [`Config`](crate::Config) says which parts a model has, and `families.rs` has those of three real ones.
//! `backward/` has the gradients, and `build.rs` the constructors and checks.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod backward;
mod bert;
mod block;
mod build;
mod dense;
mod families;
mod gpt;
mod grouped_attention;

pub use bert::{Bert, BertWorking};
pub use block::BlockWorking;
pub(crate) use build::weights_needed;
pub use gpt::{Gpt, GptWorking};
