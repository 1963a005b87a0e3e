//! Learning: the loss, the optimiser, and the loop that joins them.

mod batch;
mod best;
#[cfg(feature = "language-models")]
mod chat;
#[cfg(feature = "language-models")]
mod classifier;
mod examples;
mod history;
mod home;
#[cfg(feature = "language-models")]
mod language_model;
mod loss;
mod optimiser;
mod resume;
#[cfg(feature = "language-models")]
mod rows;
mod saving;
mod settings;
mod trainer;
mod translator;
mod tuning;

pub use batch::Trainable;
pub use history::{History, Progress, Turn};
#[cfg(feature = "language-models")]
pub use language_model::TextLoss;
pub use loss::cross_entropy;
pub use optimiser::{AdamW, clip};
pub use settings::{Length, Training};
pub use trainer::Trainer;
pub use tuning::{Task, Tuning};
