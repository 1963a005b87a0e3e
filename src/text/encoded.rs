//! What every tokenizer does, and what it returns.

use std::borrow::Cow;

use crate::error::Result;

/// Words, byte pairs or a pretrained model's tokens, behind a [`Tokenizer`](super::Tokenizer).
pub(crate) trait Tokens: std::any::Any + std::fmt::Debug + Send + Sync {
    /// Of a text of any length.
    fn encode(&self, text: &str) -> Result<Encoded>;
    fn decode(&self, ids: &[usize]) -> String;
    fn shown(&self, id: usize) -> Option<String>;
    fn label(&self, token: String) -> String {
        token
    }
    fn size(&self) -> usize;
    /// The start token and the end token.
    fn ends(&self) -> (usize, usize);
    fn unfit_after(&self, _written: &[usize]) -> Cow<'_, [usize]> {
        Cow::Borrowed(&[])
    }
}

/// A text as token ids.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Encoded {
    /// The ids, with the end token last. A GPT's have none.
    pub ids: Vec<usize>,
    /// The words or characters that the vocabulary lacks, each once.
    pub unknown: Vec<String>,
}

impl Encoded {
    pub(super) fn note_unknown(&mut self, piece: &str) {
        if !self.unknown.iter().any(|known| known == piece) {
            self.unknown.push(piece.to_owned());
        }
    }
}
