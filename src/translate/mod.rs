//! A model with its tokenizers: text in, text out.

pub(crate) mod explanation;
pub(crate) mod search;
mod stepper;

pub use explanation::Explanation;

use crate::error::Result;
use crate::limits::{MAX_BEAM, MAX_TOKENS, from_one_to};
use crate::locale::t;
use crate::parts::Head;
use crate::steps::Transformer;
use crate::text::pieces::is_blank;
use crate::text::words::Words;
use crate::text::{Corpus, Encoded, Tokenizer, note_if_outside};

/// Source tokens, times the beam, that one batch may hold. It bounds the memory in use.
const BATCH_TOKENS: usize = 4096;

/// A Transformer and the tokenizers of its two languages.
///
/// ```
/// # use transformer_steps::prelude::*;
/// let translator = Translator::phrasebook(Direction::ChineseToEnglish)?;
/// assert_eq!(translator.translate("我每天在家喝茶。")?.text, "I drink tea at home every day.");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Translator {
    /// The model.
    pub model: Transformer,
    /// The tokenizer of the language it reads.
    pub source: Tokenizer,
    /// The tokenizer of the language it writes.
    pub target: Tokenizer,
    /// For captions. A model that has not been loaded from anywhere has none.
    pub(crate) name: Option<String>,
}

/// How to choose the output's tokens. By default: greedily, with the cache and every head on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoding {
    /// Hypotheses kept at each step. 1 is greedy.
    pub beam: usize,
    /// The most tokens to write, the end token counted. By default twice the source's, and 20 more; double that if
    /// the target's spaces are tokens.
    pub max_tokens: Option<usize>,
    /// The most sentences to work on at once.
    pub batch: usize,
    /// Keep earlier tokens' keys and values. A model without the causal mask never does.
    pub cache: bool,
    /// Heads to switch off.
    pub heads_off: Vec<Head>,
}

impl Default for Decoding {
    fn default() -> Self {
        Self { beam: 1, max_tokens: None, batch: 32, cache: true, heads_off: Vec::new() }
    }
}

impl Decoding {
    /// Always take the likeliest next token.
    pub fn greedy() -> Self {
        Self::default()
    }

    /// Keep the `beam` likeliest beginnings at each step.
    pub fn beam(beam: usize) -> Self {
        Self { beam, ..Self::default() }
    }

    /// Switches these heads off.
    #[must_use]
    pub fn without_heads(self, heads: &[Head]) -> Self {
        Self { heads_off: heads.to_vec(), ..self }
    }

    fn limit(&self, source_tokens: usize, translator: &Translator) -> usize {
        let times = if translator.target.kind::<Words>().is_some_and(Words::has_space_token) { 2 } else { 1 };
        self.max_tokens.unwrap_or(times * (2 * source_tokens + 20)).min(translator.model.config().context)
    }
}

/// What a [`Translator`] wrote.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Translation {
    /// The translation as ordinary text.
    pub text: String,
    /// Its token ids, the end token among them if it was reached.
    pub ids: Vec<usize>,
    /// Words of the input that the model does not know. It saw `<unk>` in their place.
    pub unknown: Vec<String>,
    /// True if it stopped at the token limit and not at the end token.
    pub cut_short: bool,
    /// Why not to trust it: a phrasebook model was given a sentence that the phrasebook cannot have.
    pub note: Option<String>,
}

impl std::fmt::Display for Translation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&self.text)?;
        if !self.unknown.is_empty() {
            write!(f, "  [{}]", t!("not in the model's vocabulary: {words}", words = self.unknown.join(" ")))?;
        }
        self.note.iter().try_for_each(|note| write!(f, "  [{note}]"))
    }
}

impl Translator {
    /// Translates one sentence greedily.
    pub fn translate(&self, text: &str) -> Result<Translation> {
        self.translate_with(text, &Decoding::greedy())
    }

    /// Translates one sentence.
    pub fn translate_with(&self, text: &str, decoding: &Decoding) -> Result<Translation> {
        Ok(self.translate_all(&[text], decoding)?.remove(0))
    }

    /// Translates many sentences in batches. A blank sentence gets a blank translation.
    pub fn translate_all(&self, texts: &[impl AsRef<str>], decoding: &Decoding) -> Result<Vec<Translation>> {
        from_one_to("the beam", decoding.beam, MAX_BEAM)?;
        from_one_to("the batch", decoding.batch, usize::MAX)?;
        from_one_to("the most tokens to write", decoding.max_tokens.unwrap_or(1), MAX_TOKENS)?;
        self.model.check_heads(&decoding.heads_off)?;
        let sources = texts.iter().map(|text| self.source.encode(text.as_ref())).collect::<Result<Vec<Encoded>>>()?;
        let mut translations = vec![Translation::default(); texts.len()];
        let mut rows =
            (0..texts.len()).filter(|&row| sources[row].ids.len() > 1 && !is_blank(texts[row].as_ref())).peekable();
        while let Some(first) = rows.next() {
            let size = |row: usize| sources[row].ids.len() * decoding.beam;
            let (mut batch, mut tokens) = (vec![first], size(first));
            while let Some(row) =
                rows.next_if(|&row| batch.len() < decoding.batch && tokens + size(row) <= BATCH_TOKENS)
            {
                tokens += size(row);
                batch.push(row);
            }
            let ids: Vec<&[usize]> = batch.iter().map(|&row| &sources[row].ids[..]).collect();
            let search = if decoding.beam == 1 { search::greedy } else { search::beam };
            for (row, ids) in batch.into_iter().zip(search(self, &ids, decoding)?) {
                let text = self.target.whole_characters(self.target.decode(&ids));
                let cut_short = ids.last() != Some(&self.target.end());
                let note = note_if_outside(&self.source, &self.target, &sources[row].ids);
                translations[row] = Translation { text, ids, unknown: sources[row].unknown.clone(), cut_short, note };
            }
        }
        Ok(translations)
    }

    /// The share of a corpus's sources that it translates into exactly their targets, from 0 to 1.
    pub fn exact_share(&self, corpus: &Corpus, decoding: &Decoding) -> Result<f64> {
        crate::engine::check::length("exact_share", "the corpus", corpus.pairs.len().min(1))?;
        let translations = self.translate_all(&corpus.sources(), decoding)?;
        let right =
            translations.iter().zip(&corpus.pairs).filter(|(translation, pair)| translation.text == pair.target);
        Ok(right.count() as f64 / corpus.pairs.len() as f64)
    }
}
