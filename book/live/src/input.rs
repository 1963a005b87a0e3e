//! The limits on what a reader types.

use anyhow::{Result, ensure};
use transformer_steps::prelude::*;

use crate::locale::t;

const MOST_CHARACTERS: usize = 200;
const MOST_TOKENS: usize = 20;

pub fn check_length(text: &str) -> Result<()> {
    let length = text.chars().count();
    ensure!(
        length <= MOST_CHARACTERS,
        t!("That is {length} characters. This figure takes up to {most}.", length, most = MOST_CHARACTERS)
    );
    Ok(())
}

pub fn check_words(text: &str) -> Result<()> {
    check_length(text)?;
    ensure!(!text.trim().is_empty(), t!("Type a few words, in English or Chinese."));
    ensure!(text.contains(char::is_alphanumeric), t!("That has no words. Type a few, in English or Chinese."));
    Ok(())
}

pub fn check_tokens(count: usize) -> Result<()> {
    ensure!(
        count <= MOST_TOKENS,
        t!("That is {count} tokens. This figure takes up to {most}.", count, most = MOST_TOKENS)
    );
    Ok(())
}

/// The text in the lessons' lexicon, and a note if it has other words.
pub fn embedded(text: &str) -> Result<(Sentence, Option<String>)> {
    check_words(text)?;
    let lexicon = Lexicon::course();
    let sentence = lexicon.embed(text)?;
    check_tokens(sentence.labels.len())?;
    let note = sentence.labels.iter().any(|label| label.ends_with('*')).then(|| {
        let words = lexicon.words().join(", ");
        t!("A * marks a word outside the lexicon, whose numbers are random. The lexicon has: {words}.", words)
    });
    Ok((sentence, note))
}
