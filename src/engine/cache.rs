//! The key-value cache. Under the causal mask a token's key and value never change once made, so
//! decoding projects only the newest token and keeps the rest.

use std::collections::HashMap;
use std::sync::Arc;

use ndarray::{ArrayRef2, Axis, s};

use super::head::AttentionKind;
use super::matrix::{Matrix, zeros};
use super::spans::Spans;
use crate::error::{Error, Result};

/// One sentence's keys and values in one layer. Beams share them until one of them appends.
pub(super) type KeysAndValues = Arc<(Matrix, Matrix)>;

#[derive(Clone, Debug, Default)]
pub(super) struct Cache {
    layers: HashMap<(AttentionKind, usize), Vec<KeysAndValues>>,
}

impl Cache {
    /// Appends each sentence's new keys and values to a layer's, and returns them all.
    pub(super) fn append(
        &mut self,
        layer: (AttentionKind, usize),
        k: &ArrayRef2<f32>,
        v: &ArrayRef2<f32>,
        spans: &Spans,
    ) -> Result<Vec<KeysAndValues>> {
        let empty = || spans.iter().map(|_| Arc::new((zeros(k.nrows(), 0), zeros(v.nrows(), 0)))).collect();
        let sentences = self.layers.entry(layer).or_insert_with(empty);
        for (kept, span) in sentences.iter_mut().zip(spans.iter()).filter(|(_, span)| !span.is_empty()) {
            let (keys, values) = Arc::make_mut(kept);
            keys.append(Axis(1), k.slice(s![.., span.clone()]))
                .and_then(|()| values.append(Axis(1), v.slice(s![.., span.clone()])))
                .map_err(|cause| Error::shape("the key-value cache", cause.to_string()))?;
        }
        Ok(sentences.clone())
    }

    pub(super) fn select(&mut self, sentences: &[usize]) {
        for kept in self.layers.values_mut() {
            *kept = sentences.iter().map(|&sentence| kept[sentence].clone()).collect();
        }
    }
}
