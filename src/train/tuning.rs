//! Teaching a model that has been trained before: the settings.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// What a tuned model starts from, and what it learns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    /// A GPT's or a BERT's folder, or its hub id.
    pub from: PathBuf,
    /// What it learns.
    pub task: Task,
    /// The rank of [LoRA](crate::parts::Lora) in every matrix of the blocks. With 0, every weight is trained.
    pub lora: usize,
}

/// What a pretrained model can be taught.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    /// To give texts their labels.
    Classifier,
    /// To go on with plain text.
    LanguageModel,
    /// To answer.
    Chat,
}

#[cfg(feature = "language-models")]
impl super::Training {
    /// For teaching the model `from` your own data. Without a rank, LoRA has 8; but a GPT that was made here trains every
    /// weight. Of `config`, only `context` counts, as the most tokens of an example. There is no dropout.
    pub fn tuning(from: impl Into<PathBuf>, task: Task, lora: Option<usize>) -> Self {
        let from = from.into();
        let (usual, is_own) = crate::store::usual_rank(&from);
        let lora = lora.unwrap_or(usual);
        let (epochs, steps, batch, context) = match task {
            Task::Classifier => (3, 80, 8, 512),
            Task::LanguageModel => (2, 20, 4, 256),
            Task::Chat => (2, 36, 16, 512),
        };
        let learning_rate = if lora == 0 { 5e-5 } else { 5e-4 };
        let mut settings = Self::language_model();
        settings.config.context = context;
        Self {
            length: super::Length::Within { epochs, steps: if is_own { 300 } else { steps }, minutes: 8.0 },
            batch,
            learning_rate: if is_own { 1e-3 } else { learning_rate },
            warm_up: 0.1,
            weight_decay: 0.01,
            tuning: Some(Tuning { from: from.canonicalize().unwrap_or(from), task, lora }),
            ..settings
        }
    }

    pub(super) fn tuning_for(&self, task: Task) -> crate::Result<&Tuning> {
        self.validate()?;
        let problem =
            || crate::Error::Setting(format!("these settings are not those of Training::tuning with Task::{task:?}"));
        self.tuning.as_ref().filter(|tuning| tuning.task == task).ok_or_else(problem)
    }
}
