//! What BLEU and chrF share: counting runs of n items.

use std::collections::HashMap;
use std::hash::Hash;

use crate::engine::check;
use crate::error::{Error, Result};

pub(super) fn count<T: Eq + Hash>(items: &[T], n: usize) -> HashMap<&[T], usize> {
    let mut counts = HashMap::new();
    items.windows(n).for_each(|ngram| *counts.entry(ngram).or_default() += 1);
    counts
}

/// The n-grams of `hypothesis` that are in a reference, each at most as often as in any one of them.
pub(super) fn matches<T: Eq + Hash>(hypothesis: &[T], references: &[Vec<T>], n: usize) -> usize {
    let references: Vec<_> = references.iter().map(|reference| count(reference, n)).collect();
    let allowed = |ngram| references.iter().filter_map(|counts| counts.get(ngram)).max().copied().unwrap_or(0);
    count(hypothesis, n).into_iter().map(|(ngram, times)| times.min(allowed(ngram))).sum()
}

/// Python's idea of a space, which the standard scores are defined by.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\u{1c}'..='\u{1f}').contains(&c)
}

pub(super) fn check_lengths<R>(operation: &'static str, hypotheses: usize, references: &[Vec<R>]) -> Result<()> {
    if hypotheses == 0 || references.is_empty() {
        return Err(Error::shape(operation, "it needs at least one hypothesis and one set of references"));
    }
    references
        .iter()
        .try_for_each(|set| check::equal(operation, ("the hypotheses", hypotheses), ("the references", set.len())))
}
