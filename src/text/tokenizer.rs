//! Text to token ids and back, whichever tokenizer a model has.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Encoded;
use super::byte_pairs::vocabulary::Vocabulary;
#[cfg(feature = "pretrained")]
use super::pretrained::Pretrained;
use super::words::{self, Use, Words};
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
pub struct Tokenizer(pub(crate) Kind);

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Words(Box<Words>),
    BytePairs(Arc<Vocabulary>),
    #[cfg(feature = "pretrained")]
    Pretrained(Arc<Pretrained>),
}

impl From<Vocabulary> for Tokenizer {
    fn from(vocabulary: Vocabulary) -> Self {
        Self(Kind::BytePairs(Arc::new(vocabulary)))
    }
}

#[cfg(feature = "pretrained")]
impl From<Pretrained> for Tokenizer {
    fn from(pretrained: Pretrained) -> Self {
        Self(Kind::Pretrained(Arc::new(pretrained)))
    }
}

impl From<Words> for Tokenizer {
    fn from(words: Words) -> Self {
        Self(Kind::Words(Box::new(words)))
    }
}

impl Tokenizer {
    /// Collects the words, Chinese characters and marks of these texts.
    pub fn learn<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        Words::learn(texts, &BTreeMap::new(), Use::Writing).into()
    }

    /// The ids of a text of at most [`MAX_TOKENS`] tokens and 64 bytes for each of them.
    pub fn encode(&self, text: &str) -> Result<Encoded> {
        at_most("the number of bytes in a sentence", text.len(), 64 * MAX_TOKENS)?;
        let encoded = self.encode_any_length(text)?;
        at_most("the number of tokens in a sentence", encoded.ids.len(), MAX_TOKENS)?;
        Ok(encoded)
    }

    pub(crate) fn encode_any_length(&self, text: &str) -> Result<Encoded> {
        match &self.0 {
            Kind::Words(words) => Ok(words.encode(text)),
            Kind::BytePairs(vocabulary) => Ok(vocabulary.encode(text)),
            #[cfg(feature = "pretrained")]
            Kind::Pretrained(pretrained) => pretrained.encode(text, true),
        }
    }

    /// Ordinary text, with its spaces and capitals. The start and end tokens are left out.
    pub fn decode(&self, ids: &[usize]) -> String {
        match &self.0 {
            Kind::Words(words) => words.decode(ids),
            Kind::BytePairs(vocabulary) => vocabulary.pairs.decode(ids),
            #[cfg(feature = "pretrained")]
            Kind::Pretrained(pretrained) => pretrained.decode(ids),
        }
    }

    /// The token that each id stands for; `<id N>` for an id that stands for none.
    ///
    /// `<space>` is a space beside a script that has none between its words. `<lower>` keeps the capital from a
    /// sentence's first word.
    pub fn tokens(&self, ids: &[usize]) -> Vec<String> {
        let token = |id| match &self.0 {
            Kind::Words(words) => words.label(id).map(String::from),
            Kind::BytePairs(vocabulary) => vocabulary.token(id),
            #[cfg(feature = "pretrained")]
            Kind::Pretrained(pretrained) => pretrained.token(id),
        };
        ids.iter().map(|&id| token(id).unwrap_or_else(|| format!("<id {id}>"))).collect()
    }

    /// Labels for pictures: each token, and after it the English gloss of a phrasebook word. GPT-2's tokens are
    /// spelt as in [`BytePairs::labels`](super::BytePairs::labels).
    pub fn labels(&self, ids: &[usize]) -> Vec<String> {
        let label = |token: String| match &self.0 {
            Kind::Words(words) if let Some(gloss) = words.gloss(&token) => format!("{token} {gloss}"),
            #[cfg(feature = "pretrained")]
            Kind::Pretrained(pretrained) => pretrained.label(token),
            _ => token,
        };
        self.tokens(ids).into_iter().map(label).collect()
    }

    /// The number of tokens in the vocabulary.
    pub fn size(&self) -> usize {
        match &self.0 {
            Kind::Words(words) => words.size(),
            Kind::BytePairs(vocabulary) => vocabulary.size(),
            #[cfg(feature = "pretrained")]
            Kind::Pretrained(pretrained) => pretrained.inner.get_vocab_size(true),
        }
    }

    /// The id that the decoder starts from.
    pub fn start(&self) -> usize {
        match &self.0 {
            Kind::Words(_) => words::START,
            Kind::BytePairs(vocabulary) => vocabulary.start(),
            #[cfg(feature = "pretrained")]
            Kind::Pretrained(pretrained) => pretrained.start,
        }
    }

    /// The id that ends a sentence.
    pub fn end(&self) -> usize {
        match &self.0 {
            Kind::Words(_) => words::END,
            Kind::BytePairs(vocabulary) => vocabulary.end(),
            #[cfg(feature = "pretrained")]
            Kind::Pretrained(pretrained) => pretrained.end,
        }
    }

    /// Gives −∞ to the tokens that may not follow `written`. A guess helps a reader more than `<unk>` does.
    pub(crate) fn rule_out(&self, logits: &mut [f32], written: &[usize]) {
        let mut rule_out = |id: usize| logits.get_mut(id).into_iter().for_each(|logit| *logit = f32::NEG_INFINITY);
        match &self.0 {
            Kind::Words(_) => [words::START, words::UNKNOWN].into_iter().for_each(rule_out),
            Kind::BytePairs(vocabulary) => vocabulary.unfit_after(written).iter().for_each(|&id| rule_out(id)),
            #[cfg(feature = "pretrained")]
            Kind::Pretrained(_) => {}
        }
    }

    /// What a model of our own wrote, without the half character at which a limit may have stopped it.
    pub(crate) fn whole_characters(&self, mut text: String) -> String {
        if self.byte_pairs().is_some() && text.ends_with(char::REPLACEMENT_CHARACTER) {
            text.pop();
        }
        text
    }

    #[cfg(feature = "language-models")]
    pub(crate) fn pretrained(&self) -> Option<&Pretrained> {
        if let Kind::Pretrained(pretrained) = &self.0 { Some(pretrained) } else { None }
    }

    pub(crate) fn words(&self) -> Option<&Words> {
        if let Kind::Words(words) = &self.0 { Some(words) } else { None }
    }

    pub(crate) fn byte_pairs(&self) -> Option<&Vocabulary> {
        if let Kind::BytePairs(vocabulary) = &self.0 { Some(vocabulary) } else { None }
    }
}
