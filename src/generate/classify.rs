//! Giving texts their labels.

use super::Source;
use crate::engine::threads;
use crate::error::Result;
use crate::models::Sorter;
use crate::parts::Pass;
use crate::steps::softmax;
use crate::text::{Encoded, Tokenizer};

/// A [`Sorter`] with its tokenizer and its labels. Train one with
/// [`Trainer::classifier`](crate::train::Trainer::classifier), or [`load`](Self::load) one.
#[derive(Clone, Debug)]
pub struct Classifier {
    /// The model.
    pub model: Sorter,
    /// Its tokenizer.
    pub tokenizer: Tokenizer,
    pub(crate) labels: Vec<String>,
    pub(crate) source: Source,
}

/// What a [`Classifier`] made of a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Classified {
    /// The likeliest label.
    pub label: String,
    /// One for each of [`Classifier::labels`].
    pub probabilities: Vec<f32>,
    /// The ids that were read, and the words that the model does not know.
    pub input: Encoded,
    /// Whether the text was too long, so that only its beginning was read.
    pub is_cut: bool,
}

impl Classifier {
    /// The labels, in the order of the logits' rows.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// The label of one text.
    pub fn classify(&self, text: &str) -> Result<Classified> {
        Ok(self.classify_all(&[text])?.remove(0))
    }

    /// Those of many, which is faster than one by one.
    pub fn classify_all(&self, texts: &[&str]) -> Result<Vec<Classified>> {
        let some = |texts: &[&str]| -> Result<Vec<Classified>> {
            let read = texts.iter().map(|text| self.encode(text, usize::MAX)).collect::<Result<Vec<_>>>()?;
            let ids: Vec<&[usize]> = read.iter().map(|(input, _)| &input.ids[..]).collect();
            let p = softmax(&self.model.forward(&ids, Pass::new().without_working())?.logits)?;
            let each = read.into_iter().zip(p.columns()).map(|((input, is_cut), p)| {
                let label = self.labels[likeliest(p)].clone();
                Classified { label, probabilities: p.to_vec(), input, is_cut }
            });
            Ok(each.collect())
        };
        let all = threads::map(texts.chunks(8).collect(), usize::MAX, some);
        Ok(all.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }

    /// At most `most` ids, and whether there were more. A BERT's last is always `[SEP]`.
    pub(crate) fn encode(&self, text: &str, most: usize) -> Result<(Encoded, bool)> {
        let (most, is_bert) = (most.min(self.model.config.context), self.model.config.decoder_blocks == 0);
        let beginning = &text[..text.floor_char_boundary(64 * most)];
        let mut encoded = self.tokenizer.0.encode(beginning)?;
        let (length, kept) = (encoded.ids.len(), usize::from(is_bert));
        if length > most {
            encoded.ids.drain(most - kept..length - kept);
        }
        Ok((encoded, length > most || beginning.len() < text.len()))
    }
}

pub(crate) fn likeliest(p: ndarray::ArrayView1<f32>) -> usize {
    (0..p.len()).fold(0, |best, label| if p[label] > p[best] { label } else { best })
}
