//! A GPT or a BERT with its tokenizer: text in, text out.

pub(crate) mod chat;
mod fill;
mod inspection;
mod sampling;
mod stream;
mod write;

pub use fill::{Filled, Filler};
pub use inspection::{Guess, Inspection};
pub use sampling::Sampling;
pub use write::{Stop, Writer, Writing, Written};
