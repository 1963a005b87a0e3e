//! Cuts a text into words, inside which tokens may merge. Joined, the words are the text.

use std::collections::HashMap;

/// Chinese has no spaces, and encoding a word takes time in the square of its length.
const LONGEST_WORD: usize = 32;
pub(super) const LONGEST_WORD_BYTES: usize = 1 + 4 * LONGEST_WORD;

/// [`words`] as a regular expression, for other programs.
#[cfg(feature = "language-models")]
pub(crate) const WORD: &str = r" ?(?:[[\p{Alphabetic}\p{M}]&&\P{N}]{1,32}|[\p{Alphabetic}&&\p{N}]{1,32}|[\p{N}&&\P{Alphabetic}]{1,32}|\s{1,32}|[^\p{Alphabetic}\p{M}\p{N}\s]{1,32})";

/// A word is made of characters of one kind.
fn kind(c: char) -> [bool; 3] {
    [c.is_alphabetic() || unicode_normalization::char::is_combining_mark(c), c.is_numeric(), c.is_whitespace()]
}

pub(super) fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let body = text.strip_prefix(' ').filter(|rest| !rest.is_empty()).unwrap_or(text);
        let first = kind(body.chars().next()?);
        let run: usize = body.chars().take(LONGEST_WORD).take_while(|&c| kind(c) == first).map(char::len_utf8).sum();
        let word;
        (word, text) = text.split_at(text.len() - body.len() + run);
        Some(word)
    })
}

/// Each different word as its bytes, and how often it occurs.
pub(super) fn counted<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<(Vec<usize>, usize)> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    texts.into_iter().flat_map(words).for_each(|word| *counts.entry(word).or_default() += 1);
    counts.into_iter().map(|(word, count)| (word.bytes().map(usize::from).collect(), count)).collect()
}
