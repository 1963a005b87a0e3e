//! The folder of a run, and what it holds beside the model.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{History, Progress, Training};
use crate::error::{Error, Result};
use crate::store::folder::{self, Folder, TRAINING, has};
use crate::store::tensors::TensorFile;

/// The prefixes of the last weights and of Adam's two averages.
pub(super) const PREFIXES: [&str; 3] = ["weights.", "exp_avg.", "exp_avg_sq."];
/// That of the best weights, which are stored only if they are not the last.
pub(super) const BEST: &str = "best.";
/// A run that is to replace a model is saved in this folder inside the model's, until it has ended well.
const UNFINISHED: &str = "unfinished";

/// Where a run is saved.
#[derive(Debug)]
pub(super) struct Home {
    pub folder: Folder,
    pub unfinished: Option<Folder>,
    /// Whether the run's last saved weights were better than guessing.
    pub has_learned: bool,
    pub set_aside: Option<PathBuf>,
}

impl Home {
    /// The folder that holds the latest run.
    pub fn of_run(folder: &Path) -> PathBuf {
        Some(folder.join(UNFINISHED)).filter(|inner| has(inner, TRAINING)).unwrap_or(folder.to_owned())
    }

    pub fn claim(folder: &Path, replaces: bool) -> Result<Self> {
        let claim = |path: &Path| Folder::claim(path, true);
        let (folder, unfinished) = (claim(folder)?, replaces.then(|| claim(&folder.join(UNFINISHED))).transpose()?);
        Ok(Self { folder, unfinished, has_learned: false, set_aside: None })
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct State {
    pub settings: Training,
    pub progress: Progress,
    pub history: History,
    pub corpus: String,
    /// When the held-out loss was lowest.
    pub best: Option<Progress>,
}

pub(super) fn open(folder: &Path) -> Result<(TensorFile, State)> {
    if !has(folder, TRAINING) {
        return Err(Error::file(folder, format!("there is no run to resume: it has no {TRAINING}")));
    }
    let file = folder::open(folder, TRAINING, TensorFile::open)?;
    let damaged = |cause| Error::file(&file.path, format!("damaged, or from a newer transformer-steps ({cause})"));
    let state = serde_json::from_str(file.note("state").unwrap_or_default()).map_err(damaged)?;
    Ok((file, state))
}
