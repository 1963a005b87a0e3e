//! Learning: the loss, the optimiser, and the loop that joins them.

mod batch;
mod history;
mod loss;
mod optimiser;
mod resume;
mod settings;
mod trainer;

pub use history::{History, Progress};
pub use loss::cross_entropy;
pub use optimiser::{AdamW, clip};
pub use settings::{Length, Training};
pub use trainer::Trainer;
