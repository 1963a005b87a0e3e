//! The phrasebook: Chinese-English pairs that a small grammar generates, with their word alignments.

mod grammar;
mod words;

use std::collections::{BTreeMap, HashSet};

use grammar::{Grammar, Linked};

use super::pieces::{capitalised, join};
use super::{Corpus, Pair};
use crate::engine::random::generator;
use crate::engine::shuffled;

const TRAINING_PAIRS: usize = 54_000;
const TEST_PAIRS: usize = 1000;

/// Which way to translate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Direction {
    /// 我喝茶。 → I drink tea.
    ChineseToEnglish,
    /// I drink tea. → 我喝茶。
    EnglishToChinese,
}

/// A generated pair, and which of its words translate which.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AlignedPair {
    /// The two sentences.
    pub pair: Pair,
    /// `(i, j)` where target token j translates source token i. Punctuation, and words such as
    /// "the" that translate nothing, have no link.
    pub links: Vec<(usize, usize)>,
    /// Which of the grammar's patterns made it.
    pub pattern: usize,
}

/// 54,000 generated pairs to train on and 1,000 others to test on. No sentence occurs twice.
///
/// ```
/// # use transformer_steps::prelude::*;
/// let phrasebook = Phrasebook::generate(Direction::ChineseToEnglish);
/// assert!(!phrasebook.train.pairs.contains(&phrasebook.test[0].pair));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Phrasebook {
    /// The pairs to train on.
    pub train: Corpus,
    /// Pairs that are not among those.
    pub test: Vec<AlignedPair>,
}

impl Phrasebook {
    /// Writes the phrasebook. It is the same every time, and both directions have the same split.
    pub fn generate(direction: Direction) -> Self {
        let mut grammar = Grammar::new(generator(0));
        let (mut seen, mut all) = (HashSet::new(), Vec::new());
        while all.len() < TRAINING_PAIRS + TEST_PAIRS {
            let (pattern, chinese, english) = grammar.sentence();
            let (chinese_text, english_text) = (write(&chinese), write(&english));
            if seen.insert(chinese_text.clone()) {
                all.push(match direction {
                    Direction::ChineseToEnglish => align(pattern, (chinese_text, &chinese), (english_text, &english)),
                    Direction::EnglishToChinese => align(pattern, (english_text, &english), (chinese_text, &chinese)),
                });
            }
        }
        let mut all = shuffled(all, 0);
        let test = all.split_off(TRAINING_PAIRS);
        let pairs = all.into_iter().map(|aligned| aligned.pair).collect();
        Self { train: Corpus { pairs, glossary: Self::glossary(), ..Corpus::default() }, test }
    }

    /// The test pairs without their alignments.
    pub fn test_corpus(&self) -> Corpus {
        Corpus { pairs: self.test.iter().map(|aligned| aligned.pair.clone()).collect(), ..Corpus::default() }
    }

    /// The word list: every Chinese word with its English gloss.
    pub fn glossary() -> BTreeMap<String, String> {
        let entries = words::ALL.into_iter().chain([words::GRAMMAR]).flat_map(words::entries);
        entries.map(|entry| (entry[0].to_owned(), entry[1].to_owned())).collect()
    }
}

fn write(words: &Linked) -> String {
    capitalised(&join(words.iter().map(|(word, _)| *word)))
}

fn align(pattern: usize, (source, from): (String, &Linked), (target, to): (String, &Linked)) -> AlignedPair {
    let every_pair = (0..to.len()).flat_map(|j| (0..from.len()).map(move |i| (i, j)));
    let links = every_pair.filter(|&(i, j)| from[i].1.is_some() && from[i].1 == to[j].1).collect();
    AlignedPair { pair: Pair { source, target }, links, pattern }
}

#[cfg(test)]
mod tests {
    use super::super::words::Words;
    use super::*;

    /// The links count the grammar's words, so the tokenizer has to cut in the same places.
    #[test]
    fn the_tokenizer_cuts_where_the_grammar_does() {
        let train = Phrasebook::generate(Direction::ChineseToEnglish).train;
        // Twice, since a word that is seen once gets no token.
        let pairs = || train.pairs.iter().chain(&train.pairs);
        let chinese = Words::learn(pairs().map(|pair| pair.source.as_str()), &train.glossary);
        let english = Words::learn(pairs().map(|pair| pair.target.as_str()), &train.glossary);
        let mut grammar = Grammar::new(generator(1));
        for _ in 0..5000 {
            let (_, chinese_words, english_words) = grammar.sentence();
            for (tokenizer, words) in [(&chinese, chinese_words), (&english, english_words)] {
                let ids = tokenizer.encode(&write(&words)).ids;
                let tokens: Vec<_> = ids.iter().map(|&id| tokenizer.token(id).unwrap().trim()).collect();
                assert_eq!(tokens, words.iter().map(|(word, _)| *word).chain(["</s>"]).collect::<Vec<_>>());
                assert_eq!(tokenizer.decode(&ids), write(&words));
            }
        }
    }
}
