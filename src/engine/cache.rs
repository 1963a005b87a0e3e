//! The key-value cache. Under the causal mask a token's key and value never change once made, so
//! decoding projects only the newest token and keeps the rest.

use std::collections::HashMap;
use std::sync::Arc;

use ndarray::{Axis, s};

use super::head::AttentionKind;
use super::matrix::{Matrix, zeros};
use super::spans::Spans;
use crate::error::{Error, Result};

/// One sentence's keys and values in one layer, head by head, so that a head reads one stretch of
/// memory. Beams share them until one of them appends.
pub(super) type KeysAndValues = Arc<Vec<[Matrix; 2]>>;

#[derive(Clone, Debug, Default)]
pub(super) struct Cache {
    layers: HashMap<(AttentionKind, usize), Vec<KeysAndValues>>,
}

impl Cache {
    /// Appends each sentence's new keys and values to a layer's, and returns them all.
    pub(super) fn append(
        &mut self,
        layer: (AttentionKind, usize),
        new: [&Matrix; 2],
        heads: usize,
        spans: &Spans,
    ) -> Result<Vec<KeysAndValues>> {
        let empty = |_| Arc::new(vec![new.map(|new| zeros(new.nrows() / heads, 0)); heads]);
        let sentences = self.layers.entry(layer).or_insert_with(|| spans.iter().map(empty).collect());
        for (sentence, span) in sentences.iter_mut().zip(spans.iter()).filter(|(_, span)| !span.is_empty()) {
            for (head, kept) in Arc::make_mut(sentence).iter_mut().enumerate() {
                for (kept, new) in kept.iter_mut().zip(new) {
                    let rows = head * kept.nrows()..(head + 1) * kept.nrows();
                    kept.append(Axis(1), new.slice(s![rows, span.clone()]))
                        .map_err(|cause| Error::shape("the key-value cache", cause.to_string()))?;
                }
            }
        }
        Ok(sentences.clone())
    }

    #[cfg(feature = "language-models")]
    pub(super) fn truncate(&mut self, tokens: usize) {
        let matrices = self.layers.values_mut().flatten().flat_map(|sentence| Arc::make_mut(sentence).iter_mut());
        matrices.flatten().for_each(|kept| kept.slice_collapse(s![.., ..tokens]));
    }

    pub(super) fn select(&mut self, sentences: &[usize]) {
        for kept in self.layers.values_mut() {
            *kept = sentences.iter().map(|&sentence| kept[sentence].clone()).collect();
        }
    }
}
