//! How often each pair of neighbours occurs. After a merge, only the words that held the pair are counted again.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

type Pair = (usize, usize);

#[derive(Default)]
pub(super) struct PairCounts {
    /// Each different word's ids, and how often the word occurs.
    words: Vec<(Vec<usize>, usize)>,
    /// Each pair's count, and the words that hold it or once did.
    pairs: HashMap<Pair, (usize, Vec<usize>)>,
    /// The commonest pair is last.
    ranking: BTreeSet<(usize, Reverse<Pair>)>,
}

impl PairCounts {
    pub fn new(words: Vec<(Vec<usize>, usize)>) -> Self {
        let mut counts = Self { words, ..Self::default() };
        let mut changes = HashMap::new();
        (0..counts.words.len()).for_each(|word| counts.count(word, 1, &mut changes));
        counts.apply(changes);
        counts
    }

    /// None once no pair occurs twice.
    pub fn commonest(&self) -> Option<Pair> {
        self.ranking.last().filter(|(count, _)| *count > 1).map(|(_, pair)| pair.0)
    }

    /// Replaces each word that holds `pair` by `rewritten` of it.
    pub fn rewrite(&mut self, pair: Pair, rewritten: impl Fn(&[usize]) -> Vec<usize>) {
        let mut changes = HashMap::new();
        for word in self.pairs.get_mut(&pair).map(|(_, holders)| std::mem::take(holders)).unwrap_or_default() {
            let ids = rewritten(&self.words[word].0);
            if ids != self.words[word].0 {
                self.count(word, -1, &mut changes);
                self.words[word].0 = ids;
                self.count(word, 1, &mut changes);
            }
        }
        self.apply(changes);
    }

    /// Notes a word's pairs, as added or as taken away.
    fn count(&mut self, word: usize, sign: isize, changes: &mut HashMap<Pair, isize>) {
        let (ids, times) = &self.words[word];
        for pair in ids.windows(2).map(|two| (two[0], two[1])) {
            *changes.entry(pair).or_default() += sign * times.cast_signed();
            // A pair that has been counted before gains no new place.
            let (count, holders) = self.pairs.entry(pair).or_default();
            if *count == 0 && holders.last() != Some(&word) {
                holders.push(word);
            }
        }
    }

    fn apply(&mut self, changes: HashMap<Pair, isize>) {
        for (pair, change) in changes.into_iter().filter(|(_, change)| *change != 0) {
            let (count, _) = self.pairs.entry(pair).or_default();
            self.ranking.remove(&(*count, Reverse(pair)));
            *count = count.saturating_add_signed(change);
            self.ranking.insert((*count, Reverse(pair)));
        }
    }
}
