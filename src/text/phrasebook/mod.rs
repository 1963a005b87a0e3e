//! The phrasebook: Chinese-English pairs that a small grammar generates, with their word alignments.

mod grammar;
mod patterns;
mod phrases;
mod words;

use std::collections::{BTreeMap, HashSet};

use grammar::{CHINESE, ENGLISH, Linked, below, sentence};
use patterns::other_endings;

use super::pieces::{capitalised, join};
use super::{Corpus, Pair, Tokenizer};
use crate::engine::random::generator;
use crate::locale::t;
use crate::text::words::Words;

const TRAINING_PAIRS: usize = 54_000;
const TEST_PAIRS: usize = 1000;

/// Which way to translate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// 我喝茶。 → I drink tea.
    ChineseToEnglish,
    /// I drink tea. → 我喝茶。
    EnglishToChinese,
}

impl Direction {
    fn sides(self) -> (usize, usize) {
        if self == Self::ChineseToEnglish { (CHINESE, ENGLISH) } else { (ENGLISH, CHINESE) }
    }
}

/// A generated pair, and which of its words translate which.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AlignedPair {
    /// The two sentences.
    pub pair: Pair,
    /// `(i, j)` where target token j translates source token i. Punctuation, and words such as
    /// "the" that translate nothing, have no link.
    pub links: Vec<(usize, usize)>,
    /// Which of the grammar's patterns made it.
    pub pattern: usize,
}

/// 54,000 generated pairs to train on and 1,000 others to test on.
///
/// Short sentences such as greetings come many times in training. One source in five has another
/// last mark there, or none, as people type.
///
/// ```
/// # use transformer_steps::prelude::*;
/// let phrasebook = Phrasebook::generate(Direction::ChineseToEnglish);
/// assert!(!phrasebook.train.pairs.contains(&phrasebook.test[0].pair));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrasebook {
    /// The pairs to train on.
    pub train: Corpus,
    /// Pairs that are not among those.
    pub test: Vec<AlignedPair>,
}

impl Phrasebook {
    /// Writes the phrasebook. It is the same every time, and both directions have the same split.
    pub fn generate(direction: Direction) -> Self {
        let (source, target) = direction.sides();
        let (mut sentences, mut typing) = (generator(0), generator(1));
        let (mut seen, mut pairs, mut test) = (HashSet::new(), Vec::new(), Vec::new());
        while test.len() < TEST_PAIRS {
            let (pattern, mut words) = sentence(&mut sentences);
            let is_new = seen.insert(write(&words[CHINESE]));
            if pairs.len() < TRAINING_PAIRS {
                if below(&mut typing, 5) == 0 {
                    let (mark, _) = words[source].last_mut().expect("a last mark");
                    *mark = other_endings(mark)[below(&mut typing, other_endings(mark).len())];
                }
                pairs.push(Pair { source: write(&words[source]), target: write(&words[target]) });
            } else if is_new {
                test.push(align(pattern, &words[source], &words[target]));
            }
        }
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

/// What to tell someone who gives a phrasebook model a sentence that the grammar cannot write.
/// Only such a model has glosses, on its Chinese side.
pub(crate) fn note_if_outside(source: &Tokenizer, target: &Tokenizer, ids: &[usize]) -> Option<String> {
    let (side, examples) =
        match [source, target].map(|side| side.kind::<Words>().is_some_and(|words| words.has_glosses())) {
            [true, _] => (CHINESE, t!("你好, 今天天气很好 or 玛丽明天会在公园打网球")),
            [_, true] => (ENGLISH, t!("“Hello”, “I love you” or “Mary will play tennis in the park tomorrow”")),
            _ => return None,
        };
    let without_the_end = source.tokens(ids.split_last()?.1);
    (!grammar::writes(&without_the_end, side))
        .then(|| t!("outside this small model's phrasebook, so probably wrong; try {examples}", examples))
}

fn write(words: &Linked) -> String {
    capitalised(&join(words.iter().map(|&(word, _)| if word == "," { ", " } else { word })))
}

fn align(pattern: usize, from: &Linked, to: &Linked) -> AlignedPair {
    let every_pair = (0..to.len()).flat_map(|j| (0..from.len()).map(move |i| (i, j)));
    let links = every_pair.filter(|&(i, j)| from[i].1.is_some() && from[i].1 == to[j].1).collect();
    AlignedPair { pair: Pair { source: write(from), target: write(to) }, links, pattern }
}

#[cfg(test)]
mod tests {
    use super::super::words::{Use, Words};
    use super::*;
    use crate::text::encoded::Tokens;

    /// The links count the grammar's words, so the tokenizer has to cut in the same places.
    #[test]
    fn the_tokenizer_cuts_where_the_grammar_does() {
        let train = Phrasebook::generate(Direction::ChineseToEnglish).train;
        // Twice, since a word that is seen once gets no token.
        let pairs = || train.pairs.iter().chain(&train.pairs);
        let chinese = Words::learn(pairs().map(|pair| pair.source.as_str()), &train.glossary, Use::Reading);
        let english = Words::learn(pairs().map(|pair| pair.target.as_str()), &train.glossary, Use::Writing);
        let mut generator = generator(2);
        for _ in 0..5000 {
            let (_, [chinese_words, english_words]) = sentence(&mut generator);
            for (tokenizer, words) in [(&chinese, chinese_words), (&english, english_words)] {
                let ids = tokenizer.encode(&write(&words)).unwrap().ids;
                let tokens: Vec<_> = ids.iter().map(|&id| tokenizer.token(id).unwrap().trim()).collect();
                assert_eq!(tokens, words.iter().map(|(word, _)| *word).chain(["</s>"]).collect::<Vec<_>>());
                assert_eq!(tokenizer.decode(&ids), write(&words));
            }
        }
    }
}
