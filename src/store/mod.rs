//! Files: safetensors, PyTorch's names, checkpoints, the shipped models, and T5.
//!
//! Whole models open with [`Translator::load`](crate::translate::Translator::load).

pub(crate) mod checkpoint;
#[cfg(feature = "pretrained")]
mod hub;
#[cfg(feature = "pretrained")]
mod model_files;
mod shipped;
#[cfg(feature = "pretrained")]
mod t5;
pub(crate) mod tensors;
pub(crate) mod torch;

pub use tensors::{read_matrices, write_matrices};
pub use torch::{load_torch, load_weights, save_weights, torch_config};
