//! The Transformer: token ids in, next-token probabilities out.

use super::{Decoder, Encoder, TransformerWorking, softmax};
use crate::config::Config;
use crate::engine::Matrix;
use crate::error::Result;
use crate::parts::{Embedding, Input, Output, Pass};

/// An encoder and a decoder, between token embeddings and an output layer.
///
/// `U = Encoder(X)`, `S = Decoder(U, X')`, `p_j = softmax(W_out s_j)`
///
/// X holds the source's embeddings and X' the target's so far, beginning with the start token.
/// `p_j` is the model's belief about the token that follows target token j.
///
/// # Shapes
/// m source ids and t target ids give vocabulary × t probabilities.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let model = Transformer::seeded(&Config::paper().sized(8, 2, 1), 10, 7, 0)?;
/// let p = model.forward(&[4, 9, 2], &[0, 5])?.probabilities()?;
/// assert_eq!(p.dim(), (7, 2));
/// assert_abs_diff_eq!(p.column(1).sum(), 1.0, epsilon = 1e-6);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Transformer {
    /// Reads the source.
    pub encoder: Encoder,
    /// Writes the target.
    pub decoder: Decoder,
    /// Absent when the source shares the target's table.
    pub(crate) source_embedding: Option<Embedding>,
    pub(crate) target_embedding: Embedding,
    /// In the bare model, `source.forward(embedding, ids, pass)` only looks the ids up. The paper adds positions.
    pub(crate) source: Input,
    pub(crate) target: Input,
    /// Holds W_out; or in a tied model, borrows the target's table for it.
    pub(crate) output: Output,
    pub(crate) config: Config,
}

impl Transformer {
    /// [`forward`](Self::forward) for a batch, with dropout, or with heads switched off.
    pub fn forward_with(&self, source: &[usize], target: &[usize], pass: &mut Pass) -> Result<TransformerWorking> {
        self.check_heads(pass.heads_off())?;
        let (x, source) = self.source.forward(self.source_embedding(), source, pass)?; // X: a column for each token
        let (x_prime, target) = self.target.forward(&self.target_embedding, target, pass)?; // X'
        let encoder = self.encoder.forward_with(&x, pass)?; // U = Encoder(X)
        let decoder = self.decoder.forward_with(&encoder.u, &x_prime, pass)?; // S = Decoder(U, X')
        let logits = self.output.forward(&self.target_embedding, &decoder.s)?; // W_out S
        Ok(TransformerWorking { x, x_prime, encoder, decoder, logits, source, target })
    }
}

impl TransformerWorking {
    /// The softmax of the logits: column j is the distribution of the token after target token j.
    pub fn probabilities(&self) -> Result<Matrix> {
        softmax(&self.logits) // p_j = softmax(W_out s_j)
    }
}
