//! Where a model came from, which saving and exporting it need to know.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    /// A pretrained model's settings and tokenizer, by the files' names.
    pub files: Arc<BTreeMap<String, String>>,
    /// The files of the weights that LoRA would stand beside.
    pub weights: Vec<PathBuf>,
    pub base: Base,
    pub is_tuned: bool,
}

/// The model that has those weights.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Base {
    /// Its hub id, or its folder.
    pub model: PathBuf,
    pub commit: Option<String>,
    /// Worked out only for a model with LoRA.
    pub sha256: String,
}
