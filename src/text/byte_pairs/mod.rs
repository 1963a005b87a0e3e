//! Byte-pair encoding: start from bytes, and again and again give the commonest pair of neighbours a token of its own.

mod counts;
pub(crate) mod vocabulary;
pub(crate) mod words;

use std::collections::HashMap;

use self::counts::PairCounts;
use self::words::{LONGEST_WORD_BYTES, counted, words};
use crate::error::{Error, Result};
use crate::limits::{MAX_SUBWORDS, at_most};

/// Ids 0 to 255 are the bytes of UTF-8, so no text is unknown.
const BYTES: usize = 256;

type Pair = (usize, usize);

/// A list of merges. Merge n makes token 256 + n out of two earlier tokens.
///
/// ```
/// # use transformer_steps::{prelude::*, text::BytePairs};
/// let pairs = BytePairs::learn(["banana bandana"], 258)?;
/// assert_eq!(pairs.merges(), [(97, 110), (98, 256)]); // a + n, then b + an
/// assert_eq!(pairs.labels(&pairs.encode("a band")), ["a", "␣", "ban", "d"]);
/// assert_eq!(pairs.decode(&pairs.encode("香蕉 🍌")), "香蕉 🍌");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BytePairs {
    merges: Vec<Pair>,
    /// The id that each merge makes.
    ids: HashMap<Pair, usize>,
    /// What each id stands for.
    bytes: Vec<Vec<u8>>,
}

impl BytePairs {
    /// Merges until there are `size` tokens, or no pair occurs twice. Of equally common pairs, the smallest goes first.
    ///
    /// No token reaches across two words. A word is a run of up to 32 letters, digits, marks or white space, with the
    /// space before it.
    pub fn learn<'a>(texts: impl IntoIterator<Item = &'a str>, size: usize) -> Result<Self> {
        check_size(size, 0)?;
        let mut pairs = Self::bytes_only();
        let mut counts = PairCounts::new(counted(texts));
        while pairs.size() < size {
            let Some(pair) = counts.commonest() else { break };
            let id = pairs.add(pair);
            counts.rewrite(pair, |word| merge(word, pair, id));
        }
        Ok(pairs)
    }

    /// Cuts each word into bytes, and makes the merges in the order in which they were learned.
    pub fn encode(&self, text: &str) -> Vec<usize> {
        let mut all = Vec::new();
        for word in words(text) {
            let mut ids: Vec<usize> = word.bytes().map(usize::from).collect();
            // The earliest merge has the smallest id.
            while let Some(&id) = ids.windows(2).filter_map(|two| self.ids.get(&(two[0], two[1]))).min() {
                ids = merge(&ids, self.merges[id - BYTES], id);
            }
            all.extend(ids);
        }
        all
    }

    /// The tokens' bytes, joined. Half a character becomes �, and an id that stands for nothing is left out.
    pub fn decode(&self, ids: &[usize]) -> String {
        let bytes: Vec<u8> = ids.iter().filter_map(|&id| self.bytes.get(id)).flatten().copied().collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Each token as it can be shown: a space is ␣, and a byte that is no character alone is written as in `<E4>`.
    pub fn labels(&self, ids: &[usize]) -> Vec<String> {
        ids.iter().map(|&id| self.bytes.get(id).map_or_else(|| format!("<id {id}>"), |bytes| label(bytes))).collect()
    }

    /// The two tokens that each merge joins, in the order in which they were learned.
    pub fn merges(&self) -> &[(usize, usize)] {
        &self.merges
    }

    /// The number of tokens: 256, and one for each merge.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// The text's bytes, and its ids after each merge that changes them, beside that merge's token.
    pub fn stages(&self, text: &str) -> Vec<(Option<usize>, Vec<usize>)> {
        let mut words: Vec<Vec<usize>> = words(text).map(|word| word.bytes().map(usize::from).collect()).collect();
        let mut stages = vec![(None, words.concat())];
        for (id, &pair) in (BYTES..).zip(&self.merges) {
            words = words.iter().map(|word| merge(word, pair, id)).collect();
            stages.extend(words.iter().any(|word| word.contains(&id)).then(|| (Some(id), words.concat())));
        }
        stages
    }

    #[cfg(feature = "language-models")]
    pub(crate) fn bytes_in(&self, id: usize) -> usize {
        self.bytes[id].len()
    }

    fn bytes_only() -> Self {
        Self { merges: Vec::new(), ids: HashMap::new(), bytes: (0..=u8::MAX).map(|byte| vec![byte]).collect() }
    }

    /// The id of the pair's token, which is made if it is new.
    fn add(&mut self, pair: Pair) -> usize {
        *self.ids.entry(pair).or_insert_with(|| {
            self.merges.push(pair);
            self.bytes.push([&self.bytes[pair.0][..], &self.bytes[pair.1]].concat());
            self.bytes.len() - 1
        })
    }

    /// None unless each merge is new, and joins earlier tokens into one that a word can hold.
    fn from_merges(merges: &[Pair]) -> Option<Self> {
        let mut pairs = Self::bytes_only();
        for (id, &pair) in (BYTES..).zip(merges) {
            let length = pairs.bytes.get(pair.0)?.len() + pairs.bytes.get(pair.1)?.len();
            (length <= LONGEST_WORD_BYTES && pairs.add(pair) == id).then_some(())?;
        }
        Some(pairs)
    }
}

/// Replaces the pair by `id` wherever it stands, from left to right.
fn merge(ids: &[usize], pair: Pair, id: usize) -> Vec<usize> {
    let mut merged = Vec::with_capacity(ids.len());
    for &next in ids {
        match merged.last_mut() {
            Some(last) if (*last, next) == pair => *last = id,
            _ => merged.push(next),
        }
    }
    merged
}

fn check_size(size: usize, special: usize) -> Result<()> {
    if size < BYTES + special {
        let problem = format!("{size} subwords are too few: the bytes and special tokens take {}", BYTES + special);
        return Err(Error::Setting(problem));
    }
    at_most("the number of subwords", size, MAX_SUBWORDS)
}

pub(crate) fn label(bytes: &[u8]) -> String {
    let shown = |c: char| match c {
        ' ' => "␣".to_owned(),
        c if c.is_control() || c.is_whitespace() || has_no_ink(c) => c.escape_default().to_string(),
        c => c.to_string(),
    };
    let pieces = bytes.utf8_chunks().flat_map(|chunk| {
        chunk.valid().chars().map(shown).chain(chunk.invalid().iter().map(|byte| format!("<{byte:02X}>")))
    });
    pieces.collect()
}

/// Joiners, marks of direction, selectors of a variant, and fillers.
fn has_no_ink(c: char) -> bool {
    matches!(u32::from(c), 0xAD | 0x34F | 0x61C | 0x115F..=0x1160 | 0x17B4..=0x17B5 | 0x180B..=0x180F | 0x200B..=0x200F
        | 0x202A..=0x202E | 0x2060..=0x206F | 0x2800 | 0x3164 | 0xFE00..=0xFE0F | 0xFEFF | 0xFFA0 | 0xE0000..=0xE0FFF)
}
