//! What to train, for how long, and how fast.

use serde::{Deserialize, Serialize};

use super::Tuning;
use super::loss::check_smoothing;
use crate::config::{Config, NormPlacement};
use crate::error::{Error, Result};
use crate::limits::{MAX_RANK, at_most, from_one_to};

/// In a browser, asking `Instant` for the time panics.
pub(super) const HAS_CLOCK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// How long to train.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Length {
    /// This many times through the corpus. The same seed and thread count give the same weights.
    Epochs(usize),
    /// This many batches. The same seed and thread count give the same weights.
    Steps(u64),
    /// This many minutes, however far that gets.
    Minutes(f64),
    /// Enough for a file of any size.
    Within {
        /// At least this many times through it,
        epochs: usize,
        /// and at least this many batches;
        steps: u64,
        /// but for no longer than this.
        minutes: f64,
    },
}

/// The settings of a training run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Training {
    /// The model.
    pub config: Config,
    /// How long to train.
    pub length: Length,
    /// Sentences, or stretches of a text, in each step.
    pub batch: usize,
    /// The learning rate at its peak. After changing the model's size, set it to [`usual_rate`](Self::usual_rate).
    pub learning_rate: f32,
    /// The share of the run in which the rate climbs from 0 to its peak. It then falls to 0.
    pub warm_up: f32,
    /// How strongly every weight is pulled towards 0.
    pub weight_decay: f32,
    /// See [`cross_entropy`](super::cross_entropy).
    pub label_smoothing: f32,
    /// See [`clip`](super::clip).
    pub clip: f32,
    /// Decides the first weights, the order of the sentences and the dropout.
    pub seed: u64,
    /// Learn a byte-pair vocabulary of this many tokens. Without it, a translator's tokens are words and a language
    /// model's are characters.
    #[serde(default)]
    pub subwords: Option<usize>,
    /// Save the last weights even where the held-out loss has [turned](super::Trainer::turn) upwards.
    #[serde(default)]
    pub keep_last: bool,
    /// The model to start from, where it is not to be one with random weights.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning: Option<Tuning>,
    /// Your own record of how the data was read. It is saved with the run, and the library does not look at it.
    #[serde(default)]
    pub reading: serde_json::Value,
    /// Settings that would need more bytes than this, or than the process may use, are refused. 8 GB by default.
    #[serde(skip, default = "default_memory")]
    pub memory: u64,
}

fn default_memory() -> u64 {
    8_000_000_000
}

impl Default for Training {
    /// For some tens of thousands of real sentence pairs.
    fn default() -> Self {
        let config = Config {
            norm_placement: NormPlacement::Before,
            final_norms: true,
            tied_output: true,
            embedding_scale: true,
            ..Config::paper().sized(128, 4, 2)
        };
        Self {
            config,
            length: Length::Epochs(20),
            batch: 128,
            learning_rate: 3e-3,
            warm_up: 0.1,
            weight_decay: 0.1,
            label_smoothing: 0.1,
            clip: 1.0,
            seed: 0,
            subwords: None,
            keep_last: false,
            tuning: None,
            reading: serde_json::Value::Null,
            memory: default_memory(),
        }
    }
}

impl Training {
    /// For the generated phrasebook: the settings of `demo`. The shipped models had more steps of them.
    pub fn phrasebook() -> Self {
        let usual = Self::default();
        let config = Config { hidden: 128, ..usual.config.clone().sized(64, 4, 2) };
        Self { config, length: Length::Steps(1200), batch: 64, learning_rate: 0.005, ..usual }
    }

    /// The peak learning rate that suits a new model of this [`config`](#structfield.config), and that `train` takes.
    ///
    /// AdamW moves every weight by about the rate, so a layer's output moves in proportion to its width. The blocks'
    /// changes add up too. A model smaller than the default one has that one's rate.
    ///
    /// ```
    /// # use transformer_steps::prelude::*;
    /// let mut settings = Training::default();
    /// assert_eq!(settings.usual_rate(), 0.006);
    /// settings.config = settings.config.sized(256, 4, 8);
    /// assert_eq!(settings.usual_rate(), 0.0015);
    /// ```
    pub fn usual_rate(&self) -> f32 {
        let Config { width, hidden, encoder_blocks, decoder_blocks, .. } = self.config;
        let (rate, blocks) = if encoder_blocks == 0 { (0.002, 4.0) } else { (0.006, 2.0) };
        let wider = (width as f32 / 128.0).max(hidden as f32 / 512.0);
        let larger = (wider * (encoder_blocks.max(decoder_blocks) as f32 / blocks).sqrt()).max(1.0);
        (1e5 * rate / larger).round().max(1.0) / 1e5
    }

    /// The learning rate when this share of the run is done: up in a line, then down in a line.
    pub fn rate_at(&self, done: f32) -> f32 {
        let height = if done < self.warm_up { done / self.warm_up } else { (1.0 - done) / (1.0 - self.warm_up) };
        self.learning_rate * height.clamp(0.0, 1.0)
    }

    pub(super) fn validate(&self) -> Result<()> {
        self.config.validate()?;
        check_smoothing(self.label_smoothing)?;
        from_one_to("the batch", self.batch, 1_000_000)?;
        at_most("the rank of LoRA", self.tuning.as_ref().map_or(0, |tuning| tuning.lora), MAX_RANK)?;
        let length = match self.length {
            Length::Epochs(epochs) => ("the number of epochs", epochs as f64),
            Length::Steps(steps) => ("the number of steps", steps as f64),
            Length::Minutes(_) if !HAS_CLOCK => {
                return Err(Error::Setting("there is no clock here; give the length in steps or epochs".into()));
            }
            Length::Minutes(minutes) | Length::Within { minutes, .. } => ("the number of minutes", minutes),
        };
        for (name, value) in [length, ("the learning rate", self.learning_rate.into()), ("clip", self.clip.into())] {
            if !(value > 0.0 && value.is_finite()) {
                return Err(Error::Setting(format!("{name} is {value}; it must be a number above 0")));
            }
        }
        for (name, value) in [("warm_up", self.warm_up), ("the weight decay", self.weight_decay)] {
            if !(0.0..1.0).contains(&value) {
                return Err(Error::Setting(format!("{name} is {value}; it must be at least 0 and below 1")));
            }
        }
        Ok(())
    }
}
