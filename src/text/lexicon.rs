//! A few words with vectors set by hand, so that the first pictures mean something.

use std::collections::BTreeMap;

use super::pieces::split;
use crate::engine::random::fingerprint;
use crate::engine::{Matrix, check, from_columns, random_matrix, zeros};
use crate::error::{Error, Result};
use crate::locale::t;

/// Words whose vectors were set by hand. Each row of a vector is a feature with a name.
///
/// ```
/// # use transformer_steps::prelude::*;
/// let lexicon = Lexicon::new(["animal", "food"], &[("cat", [1.0, 0.0]), ("fish", [1.0, 1.0])])?;
/// let sentence = lexicon.embed("Cat eats fish")?;
/// assert_eq!(sentence.labels, ["cat", "eats*", "fish"]);
/// assert_eq!(sentence.x.column(2), array![1.0, 1.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Lexicon {
    features: Vec<String>,
    words: Vec<String>,
    table: Matrix,
    /// Other spellings of a word: the Chinese for it.
    synonyms: BTreeMap<String, usize>,
}

/// A sentence as columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Sentence {
    /// X, with a column for each token.
    pub x: Matrix,
    /// The tokens. A `*` marks one outside the lexicon: its vector is seeded and has no meaning.
    pub labels: Vec<String>,
}

impl Lexicon {
    /// From the features' names, and each word with its vector.
    pub fn new<const D: usize>(features: [&str; D], words: &[(&str, [f32; D])]) -> Result<Self> {
        if D == 0 {
            return Err(Error::Setting("a lexicon needs at least one feature".into()));
        }
        let table = from_columns(&words.iter().map(|(_, vector)| *vector).collect::<Vec<_>>());
        check::finite("lexicon", "the table of vectors", &table)?;
        let words = words.iter().map(|(word, _)| word.to_lowercase()).collect();
        Ok(Self { features: features.map(String::from).into(), words, table, synonyms: BTreeMap::new() })
    }

    /// The twelve words of the notebooks. Each has a Chinese twin with the same vector.
    pub fn course() -> Self {
        const WORDS: [(&str, &str, [f32; 6]); 12] = [
            ("the", "这", [0.0, 0.0, 0.0, 0.0, 0.0, 1.0]),
            ("cat", "猫", [1.0, 1.0, 0.0, 0.0, 0.0, 0.0]),
            ("dog", "狗", [1.0, 0.8, 0.0, 0.0, 0.0, 0.0]),
            ("milk", "牛奶", [1.0, 0.0, 1.0, 0.0, 0.0, 0.0]),
            ("rice", "米饭", [1.0, 0.0, 0.8, 0.0, 0.0, 0.0]),
            ("drinks", "喝", [0.0, 0.0, 0.0, 1.0, 0.0, 0.0]),
            ("eats", "吃", [0.0, 0.0, 0.0, 0.9, 0.0, 0.0]),
            ("sleeps", "睡觉", [0.0, 0.0, 0.0, 0.7, 0.0, 0.0]),
            ("chases", "追", [0.0, 0.0, 0.0, 0.8, 0.0, 0.0]),
            ("it", "它", [0.0, 0.0, 0.0, 0.0, 1.0, 0.0]),
            ("and", "和", [0.0, 0.0, 0.0, 0.0, 0.0, 0.9]),
            ("then", "然后", [0.0, 0.0, 0.0, 0.0, 0.0, 0.8]),
        ];
        let features = [t!("noun"), t!("animal"), t!("food"), t!("verb"), t!("pronoun"), t!("glue")];
        let synonyms =
            WORDS.iter().enumerate().map(|(index, (_, chinese, _))| ((*chinese).to_owned(), index)).collect();
        let english = Self::new(features, &WORDS.map(|(english, _, vector)| (english, vector)));
        Self { synonyms, ..english.expect("the vectors are finite") }
    }

    /// The names of the rows.
    pub fn features(&self) -> Vec<String> {
        self.features.clone()
    }

    /// The words, in the order of the table's columns.
    pub fn words(&self) -> Vec<String> {
        self.words.clone()
    }

    /// Every word's vector: features × words.
    pub fn table(&self) -> &Matrix {
        &self.table
    }

    /// Cuts English or Chinese text into tokens and looks each up. Punctuation is left out.
    pub fn embed(&self, text: &str) -> Result<Sentence> {
        crate::limits::at_most("the number of bytes in a sentence", text.len(), 64 * crate::limits::MAX_TOKENS)?;
        let find = |word: &str| self.words.iter().position(|known| known == word).or(self.synonyms.get(word).copied());
        let mut labels = split(&text.to_lowercase(), |word| find(word).is_some());
        labels.retain(|piece| piece.contains(char::is_alphanumeric));
        check::length("lexicon", "the sentence", labels.len())?;
        let d = self.features.len();
        let mut x = zeros(d, labels.len());
        for (label, mut x_i) in labels.iter_mut().zip(x.columns_mut()) {
            if let Some(index) = find(label) {
                x_i.assign(&self.table.column(index));
            } else {
                x_i.assign(&(random_matrix(d, 1, fingerprint(label.bytes()))? / (d as f32).sqrt()).column(0));
                label.push('*');
            }
        }
        Ok(Sentence { x, labels })
    }
}
