//! Turns tokens into text as they come. A character may be spread over several, and is held back until it is whole.

use crate::text::Tokenizer;

pub(super) struct Stream<'a> {
    tokenizer: &'a Tokenizer,
    /// The last tokens that were given out, since some tokenizers spell a text's first token otherwise; then the rest.
    ids: Vec<usize>,
    given: usize,
}

impl<'a> Stream<'a> {
    pub fn after(prompt: &[usize], tokenizer: &'a Tokenizer) -> Self {
        Self { tokenizer, ids: prompt.to_vec(), given: prompt.len() }
    }

    /// The text that is now whole, if any.
    pub fn push(&mut self, id: usize) -> String {
        self.ids.push(id);
        let text = self.rest();
        if text.is_empty() || text.ends_with(char::REPLACEMENT_CHARACTER) {
            return String::new();
        }
        self.ids.drain(..self.given);
        self.given = self.ids.len();
        text
    }

    /// What has not been given out.
    pub fn rest(&self) -> String {
        let [before, all] = [&self.ids[..self.given], &self.ids].map(|ids| self.tokenizer.decode(ids));
        all.strip_prefix(&before).map_or_else(|| self.tokenizer.decode(&self.ids[self.given..]), String::from)
    }
}
