//! A GPT or a BERT with its tokenizer: text in, text out. All but [`Sampling`] needs the `language-models` feature.

#[cfg(feature = "language-models")]
mod chat;
#[cfg(feature = "language-models")]
pub(crate) mod classify;
#[cfg(feature = "language-models")]
mod fill;
#[cfg(feature = "language-models")]
mod inspection;
mod sampling;
#[cfg(feature = "language-models")]
mod source;
#[cfg(feature = "language-models")]
mod stream;
#[cfg(feature = "language-models")]
pub(crate) mod template;
#[cfg(feature = "language-models")]
mod write;

pub use sampling::Sampling;
#[cfg(feature = "language-models")]
pub(crate) use source::{Base, Source};
#[cfg(feature = "language-models")]
pub use {
    chat::{Answer, Chat},
    classify::{Classified, Classifier},
    fill::{Filled, Filler},
    inspection::{Guess, Inspection},
    write::{Stop, Writer, Writing, Written},
};
