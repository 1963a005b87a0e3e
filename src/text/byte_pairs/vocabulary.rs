//! Byte pairs as a model's vocabulary, with what its training text held.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{BytePairs, Pair, check_size};
use crate::error::Result;
use crate::text::encoded::{Encoded, Tokens};

/// As a checkpoint stores it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MergeList {
    merges: Vec<Pair>,
    /// Whether a start and an end token follow the last merge, as a translator needs.
    ends: bool,
    /// The characters of the training text, in order.
    characters: String,
    /// Ids that it did not hold. The model has learned nothing of them.
    unused: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Vocabulary {
    pub(crate) list: MergeList,
    pub(crate) pairs: BytePairs,
    /// The bytes of each character of the training text, but for the mark of a damaged one.
    characters: BTreeSet<Vec<u8>>,
    /// The ids that may not follow a whole character.
    unfit_first: Vec<usize>,
}

fn continues(byte: &u8) -> bool {
    byte & 0xc0 == 0x80
}

impl Vocabulary {
    /// Of `size` tokens in all; or with no size, a token for each character.
    pub(crate) fn learn(texts: &[&str], size: Option<usize>, ends: bool) -> Result<Self> {
        let (mut pairs, special) = (BytePairs::bytes_only(), 2 * usize::from(ends));
        if let Some(size) = size {
            check_size(size, special)?;
            pairs = BytePairs::learn(texts.iter().copied(), size - special)?;
        } else {
            let mut characters = BTreeSet::new();
            characters.extend(texts.iter().flat_map(|text| text.chars()));
            for character in characters {
                character.to_string().bytes().map(usize::from).reduce(|start, byte| pairs.add((start, byte)));
            }
        }
        let unused = (0..pairs.size() + usize::from(ends)).collect();
        let list = MergeList { merges: pairs.merges.clone(), ends, characters: String::new(), unused };
        Ok(Self::after_reading(list, pairs, texts))
    }

    /// The same tokens, for a model that has learned from these texts too.
    pub(crate) fn after_reading(mut list: MergeList, pairs: BytePairs, texts: &[&str]) -> Self {
        let (mut characters, mut is_used) = (BTreeSet::from_iter(list.characters.chars()), vec![false; pairs.size()]);
        characters.extend(texts.iter().flat_map(|text| text.chars()));
        texts.iter().flat_map(|text| pairs.encode(text)).for_each(|id| is_used[id] = true);
        list.unused.retain(|&id| is_used.get(id) != Some(&true));
        Self::new(MergeList { characters: characters.iter().collect(), ..list }, pairs)
    }

    pub(crate) fn from_list(list: MergeList) -> Option<Self> {
        BytePairs::from_merges(&list.merges).map(|pairs| Self::new(list, pairs))
    }

    fn new(list: MergeList, pairs: BytePairs) -> Self {
        let sound = list.characters.chars().filter(|&character| character != char::REPLACEMENT_CHARACTER);
        let characters = sound.map(|character| character.to_string().into_bytes()).collect();
        let mut vocabulary = Self { characters, unfit_first: list.unused.clone(), list, pairs };
        let unfit = Vec::from_iter((0..vocabulary.pairs.size()).filter(|&id| !vocabulary.fits(&[], id)));
        vocabulary.unfit_first.extend(unfit);
        vocabulary
    }

    /// Whether the token, after these bytes, spells characters of the training text, of which the last may be begun only.
    fn fits(&self, begun: &[u8], id: usize) -> bool {
        let Some(token) = self.pairs.bytes.get(id).filter(|token| continues(&token[0]) != begun.is_empty()) else {
            return false;
        };
        let joined = [begun, token].concat();
        let mut parts = joined.chunk_by(|_, next| continues(next)).map(<[u8]>::to_vec);
        let last = parts.next_back().unwrap_or_default();
        parts.all(|part| self.characters.contains(&part))
            && self.characters.range(last.clone()..).next().is_some_and(|whole| whole.starts_with(&last))
    }
}

impl Tokens for Vocabulary {
    fn size(&self) -> usize {
        self.pairs.size() + 2 * usize::from(self.list.ends)
    }

    /// A language model's text starts as if after a line break, and it has no end token.
    fn ends(&self) -> (usize, usize) {
        (if self.list.ends { self.pairs.size() } else { b'\n'.into() }, self.pairs.size() + 1)
    }

    fn decode(&self, ids: &[usize]) -> String {
        self.pairs.decode(ids)
    }

    /// The ids that would not go on with whole characters of the training text.
    fn unfit_after(&self, written: &[usize]) -> Cow<'_, [usize]> {
        let last = written[written.len().saturating_sub(3)..].iter().filter_map(|&id| self.pairs.bytes.get(id));
        let last: Vec<u8> = last.flatten().copied().collect();
        let begun = &last[last.iter().rposition(|byte| !continues(byte)).unwrap_or(last.len())..];
        if str::from_utf8(begun).is_ok() {
            return Cow::Borrowed(&self.unfit_first);
        }
        let mut fit: Vec<bool> = (0..self.size()).map(|id| self.fits(begun, id)).collect();
        // An unused byte may be the only way to end the character.
        let is_used = |id: &usize| self.list.unused.binary_search(id).is_err();
        if (0..fit.len()).any(|id| fit[id] && is_used(&id)) {
            (0..fit.len()).for_each(|id| fit[id] = fit[id] && is_used(&id));
        }
        Cow::Owned((0..self.size()).filter(|&id| !fit[id]).collect())
    }

    fn shown(&self, id: usize) -> Option<String> {
        let special = id.checked_sub(self.pairs.size()).filter(|_| self.list.ends).and_then(|n| ["<s>", "</s>"].get(n));
        special.map(ToString::to_string).or_else(|| Some(super::label(self.pairs.bytes.get(id)?)))
    }

    fn encode(&self, text: &str) -> Result<Encoded> {
        let mut encoded = Encoded { ids: self.pairs.encode(text), ..Encoded::default() };
        encoded.ids.extend(self.list.ends.then(|| self.ends().1));
        for unseen in text.chars().filter(|&c| !self.list.characters.contains(c)) {
            encoded.note_unknown(&super::label(unseen.to_string().as_bytes()));
        }
        Ok(encoded)
    }
}
