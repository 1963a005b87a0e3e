//! A model's output layer: each column becomes a score for every token of the vocabulary.

use super::Embedding;
use crate::config::Config;
use crate::engine::random::Init;
use crate::engine::{Matrix, View, check};
use crate::error::Result;

/// `logits = W_out S`. W_outᵀ has a column for each token, like the embedding E, and in a tied model it is E itself.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Output {
    /// W_outᵀ, unless it is tied.
    pub(crate) own: Option<Embedding>,
    /// T5 divides S by √d first. Elsewhere this is 1.
    factor: f32,
}

impl Output {
    pub(crate) fn build(config: &Config, vocabulary: usize, init: &mut Init) -> Self {
        let own = (!config.tied_output).then(|| Embedding::small(config, vocabulary, init));
        Self { own, factor: if config.output_scale { 1.0 / (config.width as f32).sqrt() } else { 1.0 } }
    }

    pub(crate) fn layer<'a>(&'a self, e: &'a Embedding) -> &'a Embedding {
        self.own.as_ref().unwrap_or(e)
    }

    pub(crate) fn forward(&self, e: &Embedding, s: &View) -> Result<Matrix> {
        let w_out_t = &self.layer(e).table;
        check::tokens("the output layer", "S", s, w_out_t.dim().0)?;
        w_out_t.transposed_times(&(s * self.factor)) // W_out S
    }

    /// Returns the gradient of S. A tied table collects this layer's gradient as well as its own.
    pub(crate) fn backward(
        &self,
        e: &Embedding,
        s: &View,
        d_logits: &View,
        (gradient, d_e): (&mut Self, &mut Embedding),
    ) -> Result<Matrix> {
        let (w_out_t, d_w_out_t) = (&self.layer(e).table, &mut gradient.own.as_mut().unwrap_or(d_e).table);
        check::shape("the output layer", "the logits' gradient", d_logits, (w_out_t.dim().1, s.ncols()))?;
        d_w_out_t.add_product(&(s * self.factor), &d_logits.t())?; // dW_outᵀ += S dlogitsᵀ
        Ok(w_out_t.times(d_logits)? * self.factor) // dS = W_outᵀ dlogits
    }
}
