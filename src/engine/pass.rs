//! What one forward pass carries besides its matrices.

use std::sync::Arc;

use super::cache::Cache;
use super::check;
use super::head::{AttentionKind, Head};
use super::random::mix;
use super::relative::RelativePositions;
use super::spans::Spans;
use crate::error::Result;

/// The extra argument of `forward_with`. By default: one sentence, no dropout, every head on.
///
/// ```
/// # use transformer_steps::prelude::*;
/// let model = Transformer::seeded(&Config::paper().sized(8, 2, 1), 10, 10, 0)?;
/// // Two sentences side by side: sources of 2 and 1 tokens, targets of 1 and 2.
/// let both = model.forward_with(&[4, 5, 6], &[1, 1, 7], &mut Pass::new().batch(&[2, 1], &[1, 2]))?;
/// let first = model.forward(&[4, 5], &[1])?;
/// assert_abs_diff_eq!(both.logits.column(0), first.logits.column(0), epsilon = 1e-5);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Pass {
    lengths: Option<(Spans, Spans)>,
    dropout_seed: Option<u64>,
    pub(super) heads_off: Vec<Head>,
    pub(super) drops_working: bool,
    pub(super) cache: Option<Cache>,
    /// Target tokens that the cache already holds.
    pub(super) decoded: usize,
    /// Where in the model the pass is.
    pub(super) block: usize,
    pub(super) kind: AttentionKind,
    /// The table that the stack being run lends to its self-attention layers.
    pub(super) relative: Option<Arc<RelativePositions>>,
}

/// What one backward pass carries besides its matrices.
#[derive(Default)]
pub(crate) struct BackwardPass<'a> {
    pub(super) d_relative: Option<&'a mut RelativePositions>,
}

impl<'a> BackwardPass<'a> {
    /// Through a stack whose blocks all add to the gradient of one table of relative positions.
    pub(crate) fn sharing(d_relative: Option<&'a mut RelativePositions>) -> Self {
        Self { d_relative: d_relative.filter(|d_relative| !d_relative.table.frozen) }
    }
}

impl Pass {
    /// One sentence, no dropout, every head on.
    pub fn new() -> Self {
        Self::default()
    }

    /// The columns are several sentences side by side, of these lengths. Nothing is padded.
    #[must_use]
    pub fn batch(mut self, source_lengths: &[usize], target_lengths: &[usize]) -> Self {
        self.lengths = Some((Spans::new(source_lengths.iter().copied()), Spans::new(target_lengths.iter().copied())));
        self
    }

    /// Whether the batch's first target is how all the others begin. Under the causal mask it need be worked out only once.
    pub(crate) fn sharing_the_first(mut self, is_shared: bool) -> Self {
        self.lengths.iter_mut().for_each(|(_, targets)| targets.1 = is_shared);
        self
    }

    /// Turns dropout on, as in training.
    #[must_use]
    pub fn dropout(mut self, seed: u64) -> Self {
        self.dropout_seed = Some(seed);
        self
    }

    /// Switches these heads off: their weights and context vectors are 0.
    #[must_use]
    pub fn without_heads(mut self, heads: &[Head]) -> Self {
        self.heads_off = heads.to_vec();
        self
    }

    pub(crate) fn heads_off(&self) -> &[Head] {
        &self.heads_off
    }

    /// For work that only wants the output: a stack drops each block's working as soon as the block has run.
    pub(crate) fn without_working(self) -> Self {
        Self { drops_working: true, ..self }
    }

    /// Says which attention comes next.
    pub(crate) fn at(&mut self, kind: AttentionKind) -> &mut Self {
        self.kind = kind;
        self
    }

    /// The next attention goes across: its keys are the source's, and its queries the target's.
    pub(crate) fn across(&mut self) -> &mut Self {
        self.at(AttentionKind::Cross)
    }

    /// Each key's and each query's position in its own sentence, counting the tokens in the cache.
    pub(crate) fn positions(&self, keys: usize, queries: usize) -> Result<[Vec<usize>; 2]> {
        Ok(<[Spans; 2]>::from(self.spans(keys, queries)?).map(|spans| spans.positions(self.decoded)))
    }

    /// The batch's lengths fit these numbers of keys and queries, and no sentence is empty or too long.
    pub(crate) fn check_lengths(&self, keys: usize, queries: usize) -> Result<()> {
        self.spans(keys, queries).map(drop)
    }

    /// The spans of the keys' and of the queries' sentences, in the attention that comes next.
    pub(super) fn spans(&self, keys: usize, queries: usize) -> Result<(Spans, Spans)> {
        const OPERATION: &str = "attention";
        let (key_spans, query_spans) = match (&self.lengths, self.kind) {
            (None, _) => (Spans::new([keys]), Spans::new([queries])),
            (Some((source, _)), AttentionKind::Encoder) => (source.clone(), source.clone()),
            (Some((_, target)), AttentionKind::Decoder) => (target.clone(), target.clone()),
            (Some(both), AttentionKind::Cross) => both.clone(),
        };
        check::equal(
            OPERATION,
            ("the source sentences", key_spans.len()),
            ("the target sentences", query_spans.len()),
        )?;
        check::equal(OPERATION, ("the tokens given", keys), ("the batch's lengths added up", key_spans.columns()))?;
        check::equal(
            OPERATION,
            ("the tokens given", queries),
            ("the batch's lengths added up", query_spans.columns()),
        )?;
        check::length(OPERATION, "the batch", key_spans.len().min(1))?;
        for (keys, queries) in key_spans.iter().zip(query_spans.iter()) {
            // After the first step the keys are in the cache, and there need be no new ones.
            check::length(OPERATION, "X", keys.len().max(self.decoded))?;
            check::length(OPERATION, "X'", queries.len())?;
        }
        Ok((key_spans, query_spans))
    }

    /// A seed for dropout, different at each place that asks. None outside training.
    pub(crate) fn next_seed(&mut self) -> Option<u64> {
        self.dropout_seed = self.dropout_seed.map(|seed| mix(seed, 0));
        self.dropout_seed
    }
}

/// Decoding with the key-value cache.
impl Pass {
    /// From now on every attention layer keeps its keys and values.
    pub(crate) fn start_cache(&mut self) {
        self.cache = Some(Cache::default());
    }

    /// How many tokens of each target need not be given again.
    pub(crate) fn decoded(&self) -> usize {
        self.decoded
    }

    /// Says that each target has gone on by this many tokens.
    pub(crate) fn advance(&mut self, tokens: usize) {
        if self.cache.is_some() {
            self.decoded += tokens;
        }
    }

    /// Forgets all but the first so many tokens.
    #[cfg(feature = "language-models")]
    pub(crate) fn rewind(&mut self, tokens: usize) {
        self.decoded = self.decoded.min(tokens);
        self.cache.iter_mut().for_each(|cache| cache.truncate(self.decoded));
    }

    /// Goes on with these sentences, in this order. One may be named several times.
    pub(crate) fn select(&mut self, sentences: &[usize]) {
        if let Some(cache) = &mut self.cache {
            cache.select(sentences);
        }
    }
}
