//! A conversation. The model has no memory: at each turn it is given all that has been said.

use std::ops::ControlFlow;

use super::inspection::{check_length, check_tokens};
use super::write::Memory;
use super::{Stop, Writer, Writing, Written};
use crate::error::Result;
use crate::text::pretrained::Pretrained;
use crate::text::{Conversation, Message};

/// Keeps a conversation, and the keys and values of its tokens, from turn to turn.
///
/// ```no_run
/// # use transformer_steps::{generate::*, prelude::*};
/// let mut chat = Chat::new(&Writer::load_chat("HuggingFaceTB/SmolLM2-135M-Instruct")?);
/// chat.ask("My name is Ada.", &Writing::at_most(50))?;
/// println!("{}", chat.ask("What is my name?", &Writing::at_most(50))?.written.text);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Chat {
    /// What the model will be given. A first turn of the `system` is never forgotten.
    pub messages: Vec<Message>,
    writer: Writer,
    memory: Memory,
}

/// One turn of a [`Chat`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// The answer. Its prompt is the whole conversation.
    pub written: Written,
    /// The old questions that had to go, each with its answer, to leave room for this one.
    pub forgotten: usize,
    /// The prompt's tokens that were still in the cache.
    pub cached: usize,
}

impl Chat {
    /// One in which nothing has been said.
    pub fn new(writer: &Writer) -> Self {
        Self { messages: Vec::new(), writer: writer.clone(), memory: Memory::default() }
    }

    /// Adds a question and its answer. After an error the conversation is as it was.
    pub fn ask(&mut self, question: &str, writing: &Writing) -> Result<Answer> {
        self.stream(question, writing, |_| ControlFlow::Continue(()))
    }

    /// Like [`ask`](Self::ask), with the `show` of [`Writer::stream`].
    pub fn stream(
        &mut self,
        question: &str,
        writing: &Writing,
        show: impl FnMut(&str) -> ControlFlow<()>,
    ) -> Result<Answer> {
        check_length("the question", question)?;
        let (mut messages, mut forgotten) = ([&self.messages[..], &[Message::new("user", question)]].concat(), 0);
        let (config, first) = (self.writer.model.config(), usize::from(messages[0].role == "system"));
        let room = config.context - writing.max_tokens.min(config.context / 4);
        let prompt = loop {
            let prompt = self.writer.encode_turns(&messages, true)?;
            match (first + 1..messages.len()).find(|&turn| messages[turn].role == "user") {
                Some(next) if prompt.ids.len() > room => drop(messages.drain(first..next)),
                _ => break prompt,
            }
            forgotten += 1;
        };
        check_tokens("the question with its template", &prompt.ids, config)?;
        let (written, cached) = self.writer.go_on(prompt, writing, &mut self.memory, show)?;
        messages.push(Message::new("assistant", &written.text));
        self.messages = messages;
        Ok(Answer { written, forgotten, cached })
    }
}

impl Writer {
    /// A pretrained chat model's own answers to 24 everyday questions, in whole sentences. A model that is taught only
    /// a few answers soon gives them to every question. Taught these beside them, it goes on answering the others.
    pub fn reminders(&self) -> Result<Vec<Conversation>> {
        let (mut all, can) = (Vec::new(), self.can_chat() && self.tokenizer.kind::<Pretrained>().is_some());
        for question in include_str!("reminders.txt").lines().filter(|_| can) {
            let Written { text, stop, .. } = Chat::new(self).ask(question, &Writing::at_most(40))?.written;
            let stops = text.rmatch_indices(". ").map(|(at, _)| at + 1);
            let whole = stops.filter(|&at| text[..at - 1].ends_with(char::is_alphabetic)).max().unwrap_or(0);
            let answer = if stop == Stop::End { text.trim() } else { &text[..whole] };
            all.extend((!answer.is_empty()).then(|| Conversation::new(question, answer)));
        }
        Ok(all)
    }
}
