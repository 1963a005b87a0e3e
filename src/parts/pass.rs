//! What one forward pass carries besides its matrices.

use std::sync::Arc;

use ndarray::ArrayRef2;

use super::cache::{Cache, Kept};
use super::dropout::Dropout;
use super::head::{AttentionKind, Head};
use super::relative::RelativePositions;
use crate::error::Result;
use crate::math::random::mix;
use crate::math::{Spans, check};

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
    pub(crate) heads_off: Vec<Head>,
    pub(crate) cache: Option<Cache>,
    /// Target tokens that the cache already holds.
    pub(crate) decoded: usize,
    /// Where in the model the pass is.
    pub(crate) block: usize,
    kind: AttentionKind,
    /// The table that the stack being run lends to its self-attention layers.
    pub(crate) relative: Option<Arc<RelativePositions>>,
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

    /// Says which attention comes next.
    pub(crate) fn at(&mut self, kind: AttentionKind) -> &mut Self {
        self.kind = kind;
        self
    }

    /// The spans of the keys' and of the queries' sentences, in the attention that comes next.
    pub(crate) fn spans(&self, keys: usize, queries: usize) -> Result<(Spans, Spans)> {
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

    /// With a cache, appends the new keys and values and returns all of each sentence's.
    pub(crate) fn remember(
        &mut self,
        k: &ArrayRef2<f32>,
        v: &ArrayRef2<f32>,
        spans: &Spans,
    ) -> Result<Option<Vec<Kept>>> {
        self.cache.as_mut().map(|cache| cache.append((self.kind, self.block), k, v, spans)).transpose()
    }

    pub(crate) fn is_off(&self, head: usize) -> bool {
        self.heads_off.contains(&Head::new(self.kind, self.block, head))
    }

    pub(crate) fn relative_positions(&self) -> Option<Arc<RelativePositions>> {
        self.relative.clone().filter(|_| self.kind != AttentionKind::Cross)
    }

    /// A fresh draw, different at each place that asks.
    pub(crate) fn draw_dropout(&mut self, p: f32) -> Dropout {
        self.dropout_seed = self.dropout_seed.map(|seed| mix(seed, 0));
        Dropout { p, seed: self.dropout_seed }
    }
}
