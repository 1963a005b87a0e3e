//! Teaching a GPT to answer. It reads whole conversations, and the loss is on the answers alone.

use std::path::Path;

use super::examples::{Example, Examples};
use super::language_model::{pretrained, reads};
use super::rows::{Cut, cut_to_fit, fingerprint_of};
use super::{Task, Trainer, Training};
use crate::error::{Error, Result};
use crate::generate::Writer;
use crate::generate::template::PLAIN;
use crate::text::Conversation;

impl Trainer<Writer> {
    /// Starts from [`Training::tuning`]. A model that has no chat template gets a plain one.
    ///
    /// ```no_run
    /// # use transformer_steps::{generate::*, prelude::*, text::Conversation, train::Task};
    /// let mut rows = vec![Conversation::new("What is your name?", "I am Pip."); 10];
    /// rows.extend(Writer::load("SmolLM2-135M-Instruct")?.reminders()?);
    /// let mut trainer = Trainer::chat(&rows, &Training::tuning("SmolLM2-135M-Instruct", Task::Chat, None))?;
    /// trainer.run(|progress| println!("{progress}"))?;
    /// println!("{}", trainer.kept().write("Who are you?", &Writing::at_most(20))?.text);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn chat(rows: &[Conversation], settings: &Training) -> Result<Self> {
        if rows.is_empty() || rows.iter().any(|row| row.0.iter().skip(1).all(|turn| turn.role != "assistant")) {
            return Err(Error::Setting("there must be conversations, each with a turn of the assistant".into()));
        }
        let mut writer = pretrained(settings, Task::Chat)?;
        if !writer.model.config().causal_mask {
            return Err(Error::Setting("a model without the mask would read the answers that it is to predict".into()));
        }
        if !writer.can_chat() {
            let start = if writer.tokenizer.encode("")?.ids.is_empty() { "" } else { "{{ bos_token }}" };
            writer.set_template(&format!("{start}{PLAIN}"));
        }
        writer.answers = true;
        let said = rows.iter().flat_map(|row| &row.0).map(|turn| &*turn.content);
        reads(&mut writer, &Vec::from_iter(said.chain(["System: User: Assistant:\n\u{3}"])));
        let (examples, notes) = examples(&writer, rows, settings, "conversations")?;
        Ok(Self { notes, ..Self::from_model(writer, Examples::Pairs(examples), fingerprint_of(rows), settings) })
    }

    /// Like [`resume`](Trainer::resume), for these conversations.
    pub fn resume_chat(folder: impl AsRef<Path>, rows: &[Conversation], settings: &Training) -> Result<Self> {
        let data = ("the file of conversations", fingerprint_of(rows));
        let all = |writer: &Writer| Ok(Examples::Pairs(examples(writer, rows, settings, "conversations")?.0));
        let mut trainer = Self::reopen(folder.as_ref(), data, settings, all)?;
        trainer.trained.answers = true;
        Ok(trainer)
    }

    /// Measures the loss on these held-out answers now and then, and before the first step.
    pub fn with_dev_chats(mut self, dev: &[Conversation]) -> Result<Self> {
        let (dev, notes) = examples(&self.trained, dev, &self.settings, "held-out conversations")?;
        self.notes.extend(notes);
        self.hold_out_all(dev).map(|()| self)
    }
}

fn examples(writer: &Writer, rows: &[Conversation], settings: &Training, kind: &str) -> Result<Cut> {
    cut_to_fit(rows, settings, (writer.model.config(), &writer.model), kind, |row, most| example(writer, row, most))
}

/// An answer runs from where the model would begin to write, to the token that ends its turn.
fn example(writer: &Writer, Conversation(turns): &Conversation, most: usize) -> Result<(Example, bool)> {
    let mut ids = writer.encode_turns(turns, false)?.ids;
    let mut counted = Vec::new();
    for turn in (1..turns.len()).filter(|&turn| turns[turn].role == "assistant") {
        let prompt = writer.encode_turns(&turns[..turn], true)?.ids;
        let first = prompt.iter().zip(&ids).take_while(|(a, b)| a == b).count().max(1);
        let is_last = turn + 1 == turns.len();
        let mut after = if is_last { ids.len() } else { writer.encode_turns(&turns[..=turn], false)?.ids.len() };
        match (first..after.min(ids.len())).rfind(|&j| writer.ends.contains(&ids[j])) {
            Some(end) => after = end + 1,
            None if is_last => (ids, after) = ([&ids[..], &[writer.tokenizer.end()]].concat(), after + 1),
            None => {}
        }
        counted.extend(first - 1..after.min(ids.len()) - 1); // column j predicts token j + 1
    }
    let is_cut = counted.last() >= Some(&most);
    counted.retain(|&j| j < most);
    ids.truncate(counted.last().map_or(1, |last| last + 2));
    Ok((Example { source: Vec::new(), target: ids, counted: Some(counted) }, is_cut))
}
