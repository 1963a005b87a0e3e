//! What every tokenizer returns.

/// A text as token ids.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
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
