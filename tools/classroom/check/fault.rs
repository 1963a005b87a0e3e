//! What is wrong with an answer. It is found once, and can be told in any language.

use crate::classroom::wording::Phrase;
use crate::locale::t;

#[derive(Clone)]
pub struct Fault {
    /// A few words, the same for everyone who made this mistake.
    pub name: Phrase,
    pub detail: Phrase,
    /// For the gradebook, if a student's own `cargo build` may not show the fault.
    pub note: Option<Phrase>,
}

impl Fault {
    /// `words` gives the name and the detail.
    pub fn new<A: Into<String>, B: Into<String>>(words: impl Fn() -> (A, B)) -> Self {
        Self { name: Phrase::of(|| words().0), detail: Phrase::of(|| words().1), note: None }
    }

    pub fn noted(self, note: impl Fn() -> String) -> Self {
        Self { note: Some(Phrase::of(note)), ..self }
    }

    /// With more lines of detail.
    pub fn and(self, more: impl Fn() -> String) -> Self {
        Self { detail: Phrase::of(|| format!("{}\n{}", self.detail, more())), ..self }
    }
}

/// The ways of being cut off, which are the same in both languages.
impl Fault {
    pub fn too_slow(seconds: u64) -> Self {
        Self::new(|| {
            (t!("too slow"), t!("It was stopped after {seconds} seconds. Is there a loop that never ends?", seconds))
        })
    }

    pub fn too_much_output() -> Self {
        Self::new(|| (t!("too much output"), t!("It was stopped after printing 1 MB.")))
    }

    pub fn too_much_memory(megabytes: usize) -> Self {
        Self::new(|| (t!("too much memory"), t!("It asked for more than {megabytes} MB.", megabytes)))
    }

    pub fn stack_overflow() -> Self {
        Self::new(|| (t!("stack overflow"), t!("Does the function call itself for ever?")))
    }

    pub fn stopped_early() -> Self {
        Self::new(|| (t!("stopped early"), t!("The program ended before the function had returned.")))
    }
}
