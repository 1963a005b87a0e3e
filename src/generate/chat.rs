//! A conversation. The model has no memory: at each turn it is given all that has been said.

use std::ops::ControlFlow;

use super::inspection::{check_length, check_tokens};
use super::write::Memory;
use super::{Writer, Writing, Written};
use crate::error::Result;
use crate::text::Message;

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
