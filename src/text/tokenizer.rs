//! Text to token ids and back, whichever tokenizer a model has.

use std::collections::BTreeMap;

use super::Encoded;
#[cfg(feature = "pretrained")]
use super::subwords::Subwords;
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
    #[cfg(feature = "pretrained")]
    Subwords(std::sync::Arc<Subwords>),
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
        let encoded = match &self.0 {
            Kind::Words(words) => words.encode(text),
            #[cfg(feature = "pretrained")]
            Kind::Subwords(subwords) => subwords.encode(text)?,
        };
        at_most("the number of tokens in a sentence", encoded.ids.len(), MAX_TOKENS)?;
        Ok(encoded)
    }

    /// Ordinary text, with its spaces and capitals. The start and end tokens are left out.
    pub fn decode(&self, ids: &[usize]) -> String {
        match &self.0 {
            Kind::Words(words) => words.decode(ids),
            #[cfg(feature = "pretrained")]
            Kind::Subwords(subwords) => subwords.decode(ids),
        }
    }

    /// The token that each id stands for; `<id N>` for an id that stands for none.
    ///
    /// `<space>` is a space beside a script that has none between its words. `<lower>` keeps the capital from a
    /// sentence's first word.
    pub fn tokens(&self, ids: &[usize]) -> Vec<String> {
        let token = |id| match &self.0 {
            Kind::Words(words) => words.label(id).map(String::from),
            #[cfg(feature = "pretrained")]
            Kind::Subwords(subwords) => subwords.token(id),
        };
        ids.iter().map(|&id| token(id).unwrap_or_else(|| format!("<id {id}>"))).collect()
    }

    /// Labels for pictures: each token, and after it the English gloss of a phrasebook word.
    pub fn labels(&self, ids: &[usize]) -> Vec<String> {
        let label = |token: String| match self.words().and_then(|words| words.gloss(&token)) {
            Some(gloss) => format!("{token} {gloss}"),
            None => token,
        };
        self.tokens(ids).into_iter().map(label).collect()
    }

    /// The number of tokens in the vocabulary.
    pub fn size(&self) -> usize {
        match &self.0 {
            Kind::Words(words) => words.size(),
            #[cfg(feature = "pretrained")]
            Kind::Subwords(subwords) => subwords.size(),
        }
    }

    /// The id that the decoder starts from.
    pub fn start(&self) -> usize {
        match &self.0 {
            Kind::Words(_) => words::START,
            #[cfg(feature = "pretrained")]
            Kind::Subwords(subwords) => subwords.start,
        }
    }

    /// The id that ends a sentence.
    pub fn end(&self) -> usize {
        match &self.0 {
            Kind::Words(_) => words::END,
            #[cfg(feature = "pretrained")]
            Kind::Subwords(subwords) => subwords.end,
        }
    }

    /// Ids that decoding passes over: a guess helps a reader more than `<unk>` does.
    pub(crate) fn never_written(&self) -> &'static [usize] {
        if self.words().is_some() { &[words::START, words::UNKNOWN] } else { &[] }
    }

    pub(crate) fn words(&self) -> Option<&Words> {
        match &self.0 {
            Kind::Words(words) => Some(words),
            #[cfg(feature = "pretrained")]
            Kind::Subwords(_) => None,
        }
    }
}
