//! When a BLEU score says nothing about the translations.

use transformer_steps::text::{BleuTokens, is_unspaced};

/// What `score` should warn of.
pub fn bleu_doubt(hypotheses: &[String], references: &[String], tokens: BleuTokens) -> Option<&'static str> {
    let suited = BleuTokens::suited_to(references);
    let is_korean = references.iter().any(|text| text.contains(|c| ('가'..='힣').contains(&c)));
    let has_words = [hypotheses, references].into_iter().all(is_segmented);
    let long = |texts: &[String]| texts.iter().filter(|text| tokens.words(text).len() >= 4).count();
    let filled = references.iter().filter(|text| !text.trim().is_empty()).count();
    match (tokens, suited) {
        (BleuTokens::Spaced, BleuTokens::Chinese) if !has_words => {
            Some("the references are Chinese, which has no spaces to cut at; BLEU means little without --tokenize zh")
        }
        (BleuTokens::Spaced | BleuTokens::Chinese, BleuTokens::Characters) if !has_words => {
            Some("the references' script has no spaces to cut at; BLEU means little without --tokenize char")
        }
        (BleuTokens::Characters, BleuTokens::Spaced) if !is_korean => {
            Some("the references have words, and BLEU on their letters is far too high; leave out --tokenize char")
        }
        _ if long(hypotheses) == 0 => {
            Some("BLEU counts runs of 4 tokens, and no translation is that long, so it is 0; go by chrF")
        }
        _ if 2 * long(references) < filled => {
            Some("BLEU counts runs of 4 tokens, and most references are too short to have one; go by chrF")
        }
        _ => None,
    }
}

/// Whether spaces have been put between words: there are several to a line, and few characters between them.
fn is_segmented(texts: &[String]) -> bool {
    let words = || texts.iter().flat_map(|text| text.split_whitespace()).filter(|word| word.contains(is_unspaced));
    // A Thai word has about twice the characters of a Chinese or Japanese one.
    let size: usize = words().flat_map(str::chars).map(|c| if c < '\u{2e80}' { 1 } else { 2 }).sum();
    words().count() >= 2 * texts.len() && size <= 6 * words().count()
}
