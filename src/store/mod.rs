//! Files: safetensors, PyTorch's names, checkpoints, the shipped models, and pretrained ones.
//!
//! Whole models open with [`Translator::load`](crate::translate::Translator::load), and with the `language-models`
//! feature, `Writer::load`, `Filler::load` and `Classifier::load`.

pub(crate) mod checkpoint;
pub(crate) mod folder;
#[cfg(feature = "pretrained")]
mod generation;
#[cfg(feature = "pretrained")]
mod hub;
#[cfg(feature = "language-models")]
mod language_models;
#[cfg(feature = "pretrained")]
mod model_files;
mod origin;
#[cfg(feature = "pretrained")]
mod settings;
mod shipped;
#[cfg(feature = "pretrained")]
mod t5;
pub(crate) mod tensors;
#[cfg(feature = "pretrained")]
mod tokenizer;
pub(crate) mod torch;
mod translator;

#[cfg(feature = "language-models")]
pub use language_models::Export;
#[cfg(feature = "language-models")]
pub(crate) use language_models::{get_ready, usual_rank};
pub use origin::Family;
pub use tensors::{read_matrices, write_matrices};
pub use torch::{load_torch, load_weights, save_weights, torch_config};

pub use crate::whole_file::write_whole;
