//! The folder of a run, and what it holds beside the model.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{History, Progress, Training};
use crate::error::{Error, Result};
use crate::store::folder::{self, Folder, TRAINING, has, holds_a_model};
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
    /// The training loss of the finished model that this run trains further.
    pub to_beat: f32,
    pub set_aside: Option<PathBuf>,
}

impl Home {
    /// The folder that holds the latest run.
    pub fn of_run(folder: &Path) -> PathBuf {
        Some(folder.join(UNFINISHED)).filter(|inner| has(inner, TRAINING)).unwrap_or(folder.to_owned())
    }

    pub fn claim(folder: &Path) -> Result<Self> {
        Ok(Self {
            folder: Folder::claim(folder, true)?,
            unfinished: None,
            has_learned: false,
            to_beat: f32::INFINITY,
            set_aside: None,
        })
    }

    /// From now on the folder's model stays as it is, until the run has ended.
    pub fn spare_the_model(&mut self) -> Result<()> {
        self.unfinished = Some(Folder::claim(&self.folder.path.join(UNFINISHED), true)?);
        Ok(())
    }

    pub fn saving_in(&self) -> &Folder {
        self.unfinished.as_ref().unwrap_or(&self.folder)
    }
}

/// A run that saved only its start has nothing to lose.
pub(super) fn is_empty(folder: &Path) -> bool {
    !holds_a_model(folder) || open(folder).is_ok_and(|(_, run)| run.progress.step == 0)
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
