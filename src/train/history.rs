//! What a run reports as it goes, and keeps.

use serde::{Deserialize, Serialize};

use crate::locale::t;

/// Where a run stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Batches learned from.
    pub step: u64,
    /// Times through the corpus.
    pub epochs: f64,
    /// Seconds spent training.
    pub seconds: f64,
    /// Target tokens learned from, end tokens counted.
    pub target_tokens: u64,
    /// In a run that tunes a model: every token of the examples that it has learned from.
    #[serde(default)]
    pub tokens: u64,
    /// The share of the run that is done, from 0 to 1.
    pub done: f64,
    /// The loss per token, averaged over the last few batches, with label smoothing and dropout.
    pub loss: f32,
    /// The loss on the held-out pairs, with label smoothing, where it was measured.
    pub dev_loss: Option<f32>,
}

impl Progress {
    /// The speed so far.
    pub fn target_tokens_per_second(&self) -> f64 {
        if self.seconds > 0.0 { self.target_tokens as f64 / self.seconds } else { 0.0 }
    }
}

impl std::fmt::Display for Progress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let left = (self.seconds * (1.0 - self.done) / self.done.max(1e-9)).round() as u64;
        let (epoch, loss) = (format!("{:.1}", self.epochs), format!("{:.3}", self.loss));
        write!(f, "{:3.0}%  {}", 100.0 * self.done, t!("epoch {epoch}  loss {loss}", epoch, loss))?;
        if let Some(loss) = self.dev_loss {
            write!(f, "  {}", t!("held-out loss {loss}", loss = format!("{loss:.3}")))?;
        }
        let speed = if self.tokens > 0 { self.tokens as f64 / self.seconds } else { self.target_tokens_per_second() };
        let (speed, time) = (format!("{speed:.0}"), format!("{}:{:02}", left / 60, left % 60));
        write!(f, "  {}", t!("{speed} tokens/s  {time} left", speed, time))
    }
}

/// The progress after the first step, and after every hundredth of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// In order.
    pub records: Vec<Progress>,
    /// A tuned GPT's loss on all that is held out, before the first step.
    #[serde(default)]
    pub dev_loss_before: Option<f32>,
}

/// A held-out loss that has clearly risen from its lowest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turn {
    /// The epoch at which it was lowest.
    pub epochs: f64,
    /// What it was then.
    pub lowest: f32,
    /// What it is now.
    pub last: f32,
    /// Whether that epoch's weights are the saved model. A translator's loss rises while its translations still get
    /// better, so it keeps them only if they translate the held-out pairs clearly better.
    pub keeps_best: bool,
}

/// The weights that had the lowest held-out loss so far.
#[derive(Debug)]
pub(super) struct Best<Model> {
    pub model: Model,
    pub at: Progress,
    pub loss: f32,
}
