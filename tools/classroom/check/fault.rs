//! What is wrong with an answer. It is found once, and can be told in any language.

use crate::classroom::wording::Phrase;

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
