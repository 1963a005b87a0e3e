//! Byte pairs as a model's vocabulary, with what its training text held.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{BytePairs, Pair, check_size};
use crate::error::Result;
use crate::text::Encoded;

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
}

impl Vocabulary {
    /// Of `size` tokens in all; or with no size, a token for each character.
    pub(crate) fn learn(texts: &[&str], size: Option<usize>, ends: bool) -> Result<Self> {
        let (mut characters, special) = (BTreeSet::new(), 2 * usize::from(ends));
        characters.extend(texts.iter().flat_map(|text| text.chars()));
        let mut pairs = BytePairs::bytes_only();
        if let Some(size) = size {
            check_size(size, special)?;
            pairs = BytePairs::learn(texts.iter().copied(), size - special)?;
        } else {
            for character in &characters {
                character.to_string().bytes().map(usize::from).reduce(|start, byte| pairs.add((start, byte)));
            }
        }
        let mut is_used = vec![false; pairs.size()];
        texts.iter().flat_map(|text| pairs.encode(text)).for_each(|id| is_used[id] = true);
        let unused = (0..pairs.size()).filter(|&id| !is_used[id]).chain(ends.then_some(pairs.size())).collect();
        let list = MergeList { merges: pairs.merges.clone(), ends, characters: characters.iter().collect(), unused };
        Ok(Self { list, pairs })
    }

    pub(crate) fn from_list(list: MergeList) -> Option<Self> {
        Some(Self { pairs: BytePairs::from_merges(&list.merges)?, list })
    }

    pub(crate) fn size(&self) -> usize {
        self.pairs.size() + 2 * usize::from(self.list.ends)
    }

    /// A language model's text starts as if after a line break.
    pub(crate) fn start(&self) -> usize {
        if self.list.ends { self.pairs.size() } else { b'\n'.into() }
    }

    /// A language model has no such token.
    pub(crate) fn end(&self) -> usize {
        self.pairs.size() + 1
    }

    pub(crate) fn unused(&self) -> &[usize] {
        &self.list.unused
    }

    pub(crate) fn token(&self, id: usize) -> Option<String> {
        let special = id.checked_sub(self.pairs.size()).filter(|_| self.list.ends).and_then(|n| ["<s>", "</s>"].get(n));
        special.map(ToString::to_string).or_else(|| Some(super::label(self.pairs.bytes.get(id)?)))
    }

    pub(crate) fn encode(&self, text: &str) -> Encoded {
        let mut encoded = Encoded { ids: self.pairs.encode(text), ..Encoded::default() };
        encoded.ids.extend(self.list.ends.then(|| self.end()));
        for unseen in text.chars().filter(|&c| !self.list.characters.contains(c)) {
            encoded.note_unknown(&super::label(unseen.to_string().as_bytes()));
        }
        encoded
    }
}
