//! What a run learns from, as ids.

use std::borrow::Cow;

use crate::error::Result;
use crate::limits::at_most;
use crate::text::{Corpus, Pair};
use crate::translate::Translator;

/// A pair, a stretch of a text, a conversation, or a text with its label.
#[derive(Clone, Debug)]
pub(super) struct Example {
    /// A language model has none.
    pub source: Vec<usize>,
    /// Each of these but the first is predicted. In a pair: the start token, the sentence, and the end token.
    pub target: Vec<usize>,
    /// In a conversation only the answers are: the columns that predict them.
    pub counted: Option<Vec<usize>>,
}

impl Example {
    pub fn all(corpus: &Corpus, Translator { source, target, model, .. }: &Translator) -> Result<Vec<Self>> {
        let example = |pair: &Pair| {
            let (source, sentence) = (source.encode(&pair.source)?.ids, target.encode(&pair.target)?.ids);
            let what = "the number of tokens in a sentence of the corpus, which must fit the model's context,";
            at_most(what, source.len().max(sentence.len()), model.config().context)?;
            Ok(Self { source, target: [&[target.start()], &sentence[..]].concat(), counted: None })
        };
        corpus.pairs.iter().map(example).collect()
    }

    pub fn tokens(&self) -> usize {
        self.source.len() + self.inputs().len()
    }

    /// The decoder reads the target without its end, and must predict it without its start.
    pub fn inputs(&self) -> &[usize] {
        &self.target[..self.target.len() - 1]
    }

    pub fn counted(&self) -> Vec<usize> {
        self.counted.clone().unwrap_or_else(|| (0..self.inputs().len()).collect())
    }

    pub fn stretch(ids: &[usize]) -> Self {
        Self { source: Vec::new(), target: ids.to_vec(), counted: None }
    }

    pub fn predictions(&self) -> usize {
        self.counted.as_ref().map_or(self.inputs().len(), Vec::len)
    }
}

#[derive(Debug)]
pub(super) enum Examples {
    Pairs(Vec<Example>),
    /// One text, which each epoch cuts at other places, so that a token is met at every position.
    #[cfg_attr(not(feature = "language-models"), expect(dead_code))]
    Text {
        ids: Vec<usize>,
        context: usize,
    },
}

impl Examples {
    pub fn len(&self) -> usize {
        match self {
            Self::Pairs(pairs) => pairs.len(),
            Self::Text { ids, context } => (ids.len() - 1).div_ceil(*context) + 1,
        }
    }

    pub fn get(&self, row: usize, epoch_seed: u64) -> Cow<'_, Example> {
        match self {
            Self::Pairs(pairs) => Cow::Borrowed(&pairs[row]),
            Self::Text { ids, context } => {
                let (length, shift) = (ids.len().min(context + 1), (epoch_seed % *context as u64) as usize);
                let start = (row * context).saturating_sub(shift).min(ids.len() - length);
                Cow::Owned(Example::stretch(&ids[start..start + length]))
            }
        }
    }
}
