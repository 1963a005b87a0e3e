//! Later models. Each is an input, a stack of the [steps](crate::steps)' blocks, and an output layer, with a few
//! [parts](crate::parts) swapped. None has a layer of its own.
//!
//! | file | what it is | notebook |
//! |---|---|---|
//! | `gpt.rs` | [`Gpt`]: the decoder alone, as in GPT-2 and Llama | 18 to 20 |
//! | `bert.rs` | [`Bert`]: the encoder alone | 21 |
//! | `sorter.rs` | [`Sorter`]: either of them, giving a text a label | 22 |
//!
//! A [`Config`](crate::Config) says which parts a model has, and `families.rs` has those of three real ones.
//! `backward.rs` has the gradients, and `build.rs` the constructors and checks.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod backward;
mod bert;
mod build;
mod families;
mod gpt;
mod sorter;

pub use bert::{Bert, BertWorking};
pub(crate) use build::{half, weights_needed};
pub use gpt::{Gpt, GptWorking};
pub use sorter::{Sorter, SorterWorking};

/// What one block of a [`Gpt`] or a [`Bert`] worked out.
pub type BlockWorking = crate::steps::EncoderBlockWorking;
