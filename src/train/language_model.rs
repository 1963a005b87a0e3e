//! Training a GPT on one text.

use std::path::Path;

use super::batch::{self, Group, Learner, Trainable};
use super::examples::{Example, Examples};
use super::trainer::{check_memory, counts};
use super::{Length, Task, Trainer, Training};
use crate::config::Config;
use crate::engine::check;
use crate::engine::random::fingerprint;
use crate::error::Result;
use crate::generate::Writer;
use crate::limits::{MAX_TRAINING_TEXT_BYTES, at_most};
use crate::models::{Gpt, weights_needed};
use crate::parameters::Parameters;
use crate::parts::{AttentionKind, Pass};
use crate::store::checkpoint::is_adapter;
use crate::store::get_ready;
use crate::text::Tokenizer;
use crate::text::byte_pairs::vocabulary::Vocabulary;

/// During a run, the held-out loss is measured on about this many tokens, spread over the held-out text.
const DEV_TOKENS: usize = 8192;

impl Trainable for Writer {}

impl Learner for Writer {
    fn learn(model: &Gpt, group: &Group, pass: &mut Pass, gradient: Option<&mut Gpt>) -> Result<f32> {
        let mut working = model.forward_at(&group.inputs, &group.columns, pass)?;
        let (loss, d_logits) = group.cross_entropy(std::mem::take(&mut working.logits))?;
        gradient.map_or(Ok(()), |gradient| model.backward(&working, &d_logits, gradient)).map(|()| loss)
    }
}

impl Training {
    /// For a book's worth of text: a small GPT-2 that reads 64 characters at once.
    pub fn language_model() -> Self {
        Self {
            config: Config { context: 64, dropout: 0.0, ..Config::gpt2().sized(128, 4, 4) },
            length: Length::Steps(2000),
            batch: 12,
            learning_rate: 2e-3,
            warm_up: 0.05,
            label_smoothing: 0.0,
            ..Self::default()
        }
    }
}

impl Trainer<Writer> {
    /// Learns a vocabulary from the text, and makes a GPT with random weights. Start from [`Training::language_model`];
    /// or from [`Training::tuning`], to go on training a GPT that there is.
    ///
    /// ```
    /// # use transformer_steps::{generate::Writing, prelude::*};
    /// let mut settings = Training::language_model();
    /// (settings.config, settings.length) = (settings.config.sized(32, 2, 1), Length::Steps(150));
    /// let mut trainer = Trainer::language_model(&"一二三四五。".repeat(30), &settings)?;
    /// trainer.run(|_| {})?;
    /// assert_eq!(trainer.writer().write("一二", &Writing::at_most(5))?.text, "三四五。一");
    /// # Ok::<(), Error>(())
    /// ```
    pub fn language_model(text: &str, settings: &Training) -> Result<Self> {
        settings.validate()?;
        check_text(text)?;
        let mut writer = if settings.tuning.is_some() {
            pretrained(settings, Task::LanguageModel)?
        } else {
            let (config, tokenizer) =
                (&settings.config, Tokenizer::of(Vocabulary::learn(&[text], settings.subwords, false)?));
            let weights = weights_needed(config, AttentionKind::Decoder, tokenizer.size())?;
            check_memory(settings, config, [weights; 2], tokenizer.size(), config.context)?;
            Writer::new(Gpt::seeded(config, tokenizer.size(), settings.seed)?, tokenizer)
        };
        settings.tuning.iter().for_each(|_| reads(&mut writer, &[text]));
        let examples = examples(text, &writer, settings)?;
        Ok(Self::from_model(writer, examples, fingerprint(text.bytes()), settings))
    }

    /// Like [`resume`](Trainer::resume), for a language model and its text.
    pub fn resume_language_model(folder: impl AsRef<Path>, text: &str, settings: &Training) -> Result<Self> {
        check_text(text)?;
        let data = ("the text or its split", fingerprint(text.bytes()));
        Self::reopen(folder.as_ref(), data, settings, |writer| examples(text, writer, settings))
    }

    /// Measures the loss on about 8,000 tokens of this held-out text after every tenth of the run.
    pub fn with_dev_text(mut self, dev: &str) -> Result<Self> {
        let (ids, context) = (ids(dev, &self.trained.tokenizer)?, self.settings.config.context);
        if self.settings.tuning.is_some() {
            let all = stretches(&ids, context.min(self.trained.model.config().context)).collect();
            return self.hold_out_all(all).map(|()| self);
        }
        self.hold_out(stretches(&ids, context).step_by(ids.len().div_ceil(DEV_TOKENS)).collect()).map(|()| self)
    }

    /// The model as it is now.
    pub fn writer(&self) -> &Writer {
        &self.trained
    }
}

/// How surprised a language model is by a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextLoss {
    /// The mean of `−ln p` over the text's tokens.
    pub per_token: f64,
    /// The sum of `−log₂ p`, divided by the text's bytes in UTF-8. Models with other tokens compare by this.
    pub bits_per_byte: f64,
}

impl Writer {
    /// The loss on every token of a text, which is cut into stretches as long as the context.
    pub fn loss(&self, text: &str) -> Result<TextLoss> {
        let (ids, mut nats) = (ids(text, &self.tokenizer)?, 0.0);
        check::length("the loss", "the text", ids.len().min(2) - 1)?;
        let all: Vec<Example> = stretches(&ids, self.model.config().context).collect();
        for some in all.chunks(256) {
            let some: Vec<&Example> = some.iter().collect();
            let mean = batch::loss::<Self>(&self.model, &some, 0.0)?;
            nats += f64::from(mean) * batch::predictions(&some) as f64;
        }
        let bits_per_byte = nats / std::f64::consts::LN_2 / text.len() as f64;
        Ok(TextLoss { per_token: nats / (ids.len() - 1) as f64, bits_per_byte })
    }
}

fn check_text(text: &str) -> Result<()> {
    check::length("a language model", "the text", text.len().min(1))?;
    at_most("the number of bytes in a language model's text", text.len(), MAX_TRAINING_TEXT_BYTES)
}

/// The start token comes first, so that every token of the text is predicted.
fn ids(text: &str, tokenizer: &Tokenizer) -> Result<Vec<usize>> {
    check_text(text)?;
    let mut ids = match tokenizer.kind::<Vocabulary>() {
        Some(vocabulary) => vocabulary.pairs.encode(text),
        None => tokenizer.0.encode(text)?.ids,
    };
    if tokenizer.kind::<Vocabulary>().is_some() || ids.first() != Some(&tokenizer.start()) || ids.len() == 1 {
        ids.insert(0, tokenizer.start());
    }
    Ok(ids)
}

/// Each begins with the last token of the one before.
fn stretches(ids: &[usize], context: usize) -> impl Iterator<Item = Example> {
    let stretch = move |start: usize| Example::stretch(&ids[start..ids.len().min(start + context + 1)]);
    (0..ids.len() - 1).step_by(context).map(stretch)
}

fn examples(text: &str, Writer { model, tokenizer, .. }: &Writer, settings: &Training) -> Result<Examples> {
    let context = settings.config.context.min(model.config().context);
    check_memory(settings, model.config(), counts(model), tokenizer.size(), context)?;
    Ok(Examples::Text { ids: ids(text, tokenizer)?, context })
}

/// The GPT that a tuned one starts from, with LoRA if that is asked for.
pub(super) fn pretrained(settings: &Training, task: Task) -> Result<Writer> {
    let tuning = settings.tuning_for(task)?;
    let mut writer = Writer::load(&tuning.from)?;
    get_ready(&mut writer.model.stack, &mut writer.source, tuning.lora, settings.seed)?;
    writer.model.freeze(|name| tuning.lora > 0 && !is_adapter(name));
    Ok(writer)
}

/// A GPT that was made here writes only characters that it has learned from, and these are more.
pub(super) fn reads(writer: &mut Writer, texts: &[&str]) {
    if let Some(Vocabulary { list, pairs, .. }) = writer.tokenizer.kind().cloned() {
        writer.tokenizer = Tokenizer::of(Vocabulary::after_reading(list, pairs, texts));
    }
}
