//! Text to token ids and back, whichever tokenizer a model has.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::Encoded;
use super::byte_pairs::vocabulary::Vocabulary;
use super::encoded::Tokens;
use super::words::{Use, Words};
use crate::error::Result;
use crate::limits::{MAX_TOKENS, at_most};

/// Turns one language's text into token ids, and ids into text.
///
/// ```
/// # use transformer_steps::prelude::*;
/// let tokenizer = Tokenizer::learn(["The cat sees the dog.", "Is it Tom?"]);
/// let encoded = tokenizer.encode("Tom sees the cat.")?;
/// assert_eq!(tokenizer.tokens(&encoded.ids), ["Tom", "sees", "the", "cat", ".", "</s>"]);
/// assert_eq!(tokenizer.decode(&encoded.ids), "Tom sees the cat.");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tokenizer(pub(crate) Arc<dyn Tokens>);

impl Tokenizer {
    /// Collects the words, Chinese characters and marks of these texts.
    pub fn learn<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        Self::of(Words::learn(texts, &BTreeMap::new(), Use::Writing))
    }

    pub(crate) fn of(tokens: impl Tokens) -> Self {
        Self(Arc::new(tokens))
    }

    /// The ids of a text of at most [`MAX_TOKENS`] tokens and 64 bytes for each of them.
    pub fn encode(&self, text: &str) -> Result<Encoded> {
        at_most("the number of bytes in a sentence", text.len(), 64 * MAX_TOKENS)?;
        let encoded = self.0.encode(text)?;
        at_most("the number of tokens in a sentence", encoded.ids.len(), MAX_TOKENS)?;
        Ok(encoded)
    }

    /// Ordinary text, with its spaces and capitals. The start and end tokens are left out.
    pub fn decode(&self, ids: &[usize]) -> String {
        self.0.decode(ids)
    }

    /// The token that each id stands for; `<id N>` for an id that stands for none.
    ///
    /// `<space>` is a space beside a script that has none between its words. `<lower>` keeps the capital from a
    /// sentence's first word.
    pub fn tokens(&self, ids: &[usize]) -> Vec<String> {
        ids.iter().map(|&id| self.0.shown(id).unwrap_or_else(|| format!("<id {id}>"))).collect()
    }

    /// Labels for pictures: each token, and after it the English gloss of a phrasebook word. GPT-2's tokens are
    /// spelt as in [`BytePairs::labels`](super::BytePairs::labels).
    pub fn labels(&self, ids: &[usize]) -> Vec<String> {
        self.tokens(ids).into_iter().map(|token| self.0.label(token)).collect()
    }

    /// The number of tokens in the vocabulary.
    pub fn size(&self) -> usize {
        self.0.size()
    }

    /// The id that the decoder starts from.
    pub fn start(&self) -> usize {
        self.0.ends().0
    }

    /// The id that ends a sentence.
    pub fn end(&self) -> usize {
        self.0.ends().1
    }

    /// Gives −∞ to the tokens that may not follow `written`.
    pub(crate) fn rule_out(&self, logits: &mut [f32], written: &[usize]) {
        for &id in self.0.unfit_after(written).iter() {
            logits.get_mut(id).into_iter().for_each(|logit| *logit = f32::NEG_INFINITY);
        }
    }

    /// What a model of our own wrote, without the half character at which a limit may have stopped it.
    pub(crate) fn whole_characters(&self, mut text: String) -> String {
        if self.kind::<Vocabulary>().is_some() && text.ends_with(char::REPLACEMENT_CHARACTER) {
            text.pop();
        }
        text
    }

    /// What is inside, if it is of this kind.
    pub(crate) fn kind<Kind: Tokens>(&self) -> Option<&Kind> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}
