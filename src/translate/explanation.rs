//! A translation with all of its attention, labelled.

use super::{Decoding, Translation, Translator};
use crate::engine::{Matrix, check};
use crate::error::{Error, Result};
use crate::parts::{AttentionKind, Head, Pass};
use crate::steps::{AttentionWorking, MultiHeadWorking, TransformerWorking};
use crate::text::{AlignedPair, note_if_outside};

/// Everything that a model worked out for one sentence and its translation.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The translation; or the target that was given, with its own unknown words added.
    pub translation: Translation,
    /// The encoder's inputs.
    pub source_tokens: Vec<String>,
    /// The decoder's inputs: the start token, then the translation without its last token.
    pub target_tokens: Vec<String>,
    /// The forward pass.
    pub working: TransformerWorking,
    source_labels: Vec<String>,
    input_labels: Vec<String>,
    predicted_labels: Vec<String>,
    pub(crate) model_name: Option<String>,
    pub(crate) input: String,
    pub(crate) target_was_given: bool,
    pub(crate) heads_off: Vec<Head>,
}

/// What the columns would lose if all were replaced by their mean: the information that a query
/// gives about its key. It is 0 for a flat head, and for one whose queries all look at one token.
fn telling(alpha: &Matrix) -> f32 {
    let means = alpha.rows().into_iter().map(|row| (row, row.sum() / row.len() as f32));
    let terms = means.flat_map(|(row, mean)| row.into_iter().filter(|&&a| a > 1e-9).map(move |a| a * (a / mean).ln()));
    terms.sum()
}

pub(crate) fn most_telling(layers: &[&MultiHeadWorking], kind: AttentionKind) -> Head {
    let heads = layers.iter().enumerate().flat_map(|(block, layer)| {
        layer.alpha.iter().enumerate().map(move |(head, alpha)| (Head::new(kind, block, head), telling(alpha)))
    });
    heads.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Head::new(kind, 0, 0), |(head, _)| head)
}

pub(crate) fn head_of(layers: &[&MultiHeadWorking], head: Head) -> Result<AttentionWorking> {
    let missing = || Error::Setting(format!("there is no head {head}: the {} blocks count from 0", layers.len()));
    layers.get(head.block).ok_or_else(missing)?.head(head.head)
}

impl Explanation {
    /// One head's keys, values, queries, weights and context vectors.
    pub fn head(&self, head: Head) -> Result<AttentionWorking> {
        head_of(&self.working.attention(head.kind), head)
    }

    /// Every head's weights, as `[block][head]`.
    pub fn alphas(&self, kind: AttentionKind) -> Vec<Vec<Matrix>> {
        self.working.attention(kind).iter().map(|layer| layer.alpha.clone()).collect()
    }

    /// The head of this kind whose queries differ most in where they look.
    pub fn most_telling_head(&self, kind: AttentionKind) -> Head {
        most_telling(&self.working.attention(kind), kind)
    }

    /// A label for each key.
    pub fn keys(&self, kind: AttentionKind) -> Vec<String> {
        if kind == AttentionKind::Decoder { self.input_labels.clone() } else { self.source_labels.clone() }
    }

    /// A label for each query. A cross-attention query is labelled by the token that it predicts,
    /// since that is the word it goes looking for.
    pub fn queries(&self, kind: AttentionKind) -> Vec<String> {
        if kind == AttentionKind::Cross { self.predicted_labels.clone() } else { self.keys(kind) }
    }
}

impl Translator {
    /// Translates greedily, and keeps the working.
    pub fn explain(&self, text: &str) -> Result<Explanation> {
        self.explain_with(text, None, &Decoding::greedy())
    }

    /// Keeps the working for `target`, or for the model's own translation if there is none.
    pub fn explain_with(&self, text: &str, target: Option<&str>, decoding: &Decoding) -> Result<Explanation> {
        let source = self.source.encode(text)?;
        check::length("explain", "the text", source.ids.len().saturating_sub(1))?;
        let translation = match target {
            None => self.translate_with(text, decoding)?,
            Some(text) => {
                let target = self.target.encode(text)?;
                let unknown = [source.unknown, target.unknown].concat();
                let note = note_if_outside(&self.source, &self.target, &source.ids);
                Translation { text: text.to_owned(), ids: target.ids, unknown, cut_short: false, note }
            }
        };
        let mut inputs = [&[self.target.start()], &translation.ids[..]].concat();
        inputs.pop();
        Ok(Explanation {
            working: self.model.forward_with(
                &source.ids,
                &inputs,
                &mut Pass::new().without_heads(&decoding.heads_off),
            )?,
            source_tokens: self.source.tokens(&source.ids),
            target_tokens: self.target.tokens(&inputs),
            source_labels: self.source.labels(&source.ids),
            input_labels: self.target.labels(&inputs),
            predicted_labels: self.target.labels(&translation.ids),
            translation,
            model_name: self.name.clone(),
            input: text.to_owned(),
            target_was_given: target.is_some(),
            heads_off: decoding.heads_off.clone(),
        })
    }

    /// How often each cross-attention head agrees with the true alignment, best head first.
    ///
    /// A head agrees on a linked target word if, while predicting that word, it puts its largest
    /// weight on a source word that is linked to it.
    pub fn alignment_agreement(&self, pairs: &[AlignedPair]) -> Result<Vec<(Head, f64)>> {
        check::length("alignment_agreement", "the list of pairs", pairs.len().min(1))?;
        let mut shares: Vec<(Head, f64)> =
            self.model.heads(AttentionKind::Cross).into_iter().map(|head| (head, 0.0)).collect();
        let mut words = 0.0;
        for AlignedPair { pair, links, .. } in pairs {
            let explanation = self.explain_with(&pair.source, Some(&pair.target), &Decoding::greedy())?;
            let alphas = explanation.alphas(AttentionKind::Cross);
            for j in (0..explanation.target_tokens.len()).filter(|&j| links.iter().any(|link| link.1 == j)) {
                words += 1.0;
                for ((_, share), alpha) in shares.iter_mut().zip(alphas.iter().flatten()) {
                    let strongest = (0..alpha.nrows()).max_by(|&a, &b| alpha[[a, j]].total_cmp(&alpha[[b, j]]));
                    *share += f64::from(strongest.is_some_and(|i| links.contains(&(i, j))));
                }
            }
        }
        shares.iter_mut().for_each(|(_, share)| *share /= f64::max(words, 1.0));
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(shares)
    }
}
