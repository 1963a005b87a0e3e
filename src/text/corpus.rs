//! Sentence pairs, and a split that keeps a sentence on one side.

use std::collections::{BTreeMap, HashMap};

use super::pieces::clean;
use crate::engine::random::fingerprint;
use crate::engine::shuffled;

/// A sentence and its translation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    /// What the model reads.
    pub source: String,
    /// What it should write.
    pub target: String,
}

impl Pair {
    /// Makes odd spaces plain, drops invisible characters and composes accents.
    pub fn new(source: &str, target: &str) -> Self {
        Self { source: clean(source), target: clean(target) }
    }
}

/// A row of a file that gave no pair.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// Its line, counting from 1.
    pub line: usize,
    /// Why.
    pub reason: String,
}

/// Sentence pairs to learn from.
///
/// ```
/// # use transformer_steps::prelude::*;
/// let corpus = Corpus::new([("Hello.", "Bonjour."), ("Thanks.", "Merci.")]).reversed();
/// assert_eq!(corpus.pairs[1].source, "Merci.");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Corpus {
    /// The pairs, in the file's order.
    pub pairs: Vec<Pair>,
    /// The rows of the file that are not among them, up to [`MAX_LISTED_ROWS`](crate::limits::MAX_LISTED_ROWS) for
    /// each reason.
    pub skipped: Vec<Skipped>,
    /// How many rows were skipped for each reason, listed or not.
    pub skipped_counts: BTreeMap<String, usize>,
    /// How the file was read: its encoding, its layout, and anything that was guessed.
    pub notes: Vec<String>,
    /// Whole Chinese words and their English glosses. Only the phrasebook has them.
    pub(crate) glossary: BTreeMap<String, String>,
}

impl Corpus {
    /// From pairs of source and target.
    pub fn new<S: AsRef<str>>(pairs: impl IntoIterator<Item = (S, S)>) -> Self {
        let pairs = pairs.into_iter().map(|(source, target)| Pair::new(source.as_ref(), target.as_ref())).collect();
        Self { pairs, ..Self::default() }
    }

    /// Swaps source and target.
    #[must_use]
    pub fn reversed(mut self) -> Self {
        self.pairs.iter_mut().for_each(|pair| std::mem::swap(&mut pair.source, &mut pair.target));
        self
    }

    /// Every source sentence.
    pub fn sources(&self) -> Vec<String> {
        self.pairs.iter().map(|pair| pair.source.clone()).collect()
    }

    /// Every target sentence.
    pub fn targets(&self) -> Vec<String> {
        self.pairs.iter().map(|pair| pair.target.clone()).collect()
    }

    /// Splits into a training part and a part of at most `held_out` pairs.
    ///
    /// Pairs that share a sentence, directly or through other pairs, stay together, so the second
    /// part tests only on unseen sentences. Case, spaces and punctuation do not make a sentence new.
    pub fn split(&self, held_out: usize, seed: u64) -> (Self, Self) {
        let mut is_held = vec![false; self.pairs.len()];
        let mut room = held_out.min(self.pairs.len().saturating_sub(1));
        for group in shuffled(self.groups(), seed) {
            if group.len() <= room {
                room -= group.len();
                group.into_iter().for_each(|row| is_held[row] = true);
            }
        }
        let part = |held: bool| {
            let rows = self.pairs.iter().zip(&is_held).filter(|(_, is_held)| **is_held == held);
            Self {
                pairs: rows.map(|(pair, _)| pair.clone()).collect(),
                glossary: self.glossary.clone(),
                ..Self::default()
            }
        };
        (part(false), part(true))
    }

    /// The rows that are linked by shared sentences (union-find).
    fn groups(&self) -> Vec<Vec<usize>> {
        fn root(parents: &mut [usize], mut row: usize) -> usize {
            while parents[row] != row {
                parents[row] = parents[parents[row]];
                row = parents[row];
            }
            row
        }
        let mut parents: Vec<usize> = (0..self.pairs.len()).collect();
        let mut first_row = HashMap::new();
        for (row, pair) in self.pairs.iter().enumerate() {
            for sentence in [&pair.source, &pair.target] {
                let letters: String = sentence.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
                let other = root(&mut parents, *first_row.entry(fingerprint(letters.bytes())).or_insert(row));
                let own = root(&mut parents, row);
                parents[own] = other;
            }
        }
        let mut groups = BTreeMap::<usize, Vec<usize>>::new();
        (0..parents.len()).for_each(|row| groups.entry(root(&mut parents, row)).or_default().push(row));
        groups.into_values().collect()
    }

    /// Changes when any pair does.
    pub(crate) fn fingerprint(&self) -> u64 {
        fingerprint(
            self.pairs
                .iter()
                .flat_map(|pair| pair.source.bytes().chain(*b"\t").chain(pair.target.bytes()).chain(*b"\n")),
        )
    }
}
