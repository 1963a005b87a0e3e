//! BERT: the encoder alone.

use super::BlockWorking;
use crate::config::Config;
use crate::engine::{Matrix, View, Weights, add_to_columns};
use crate::error::Result;
use crate::parts::{Embedding, Head, Input, InputWorking, Norm, NormWorking, Output, Pass};
use crate::steps::{Dense, DenseWorking, Encoder, EncoderWorking, softmax};

/// An encoder with no decoder after it. It reads both ways, and guesses tokens that were hidden from it.
///
/// `X = norm(E[:, ids] + P + a)`, `U = block_n(… block_1(X) …)`, `p_j = softmax(W_out norm(GELU(W_P u_j)) + b)`
///
/// `p_j` is the model's belief about token j itself. BERT was trained on pairs of sentences, and the column a says
/// that a token is in the first.
///
/// # Shapes
/// m ids give vocabulary × m probabilities.
///
/// # Example
/// ```
/// # use transformer_steps::{models::Bert, prelude::*};
/// let model = Bert::seeded(&Config::bert().sized(8, 2, 2), 10, 0)?;
/// let (one, other) = (model.forward(&[4, 9, 2])?, model.forward(&[4, 9, 7])?);
/// assert_abs_diff_ne!(one.u.column(0), other.u.column(0), epsilon = 1e-3); // the first token sees the last
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Bert {
    /// The lecture's encoder.
    pub stack: Encoder,
    pub(super) embedding: Embedding,
    pub(super) input: Input,
    /// The lecture's dense layer, with W_P for its W_U and GELU for its ReLU.
    pub(super) guess: Dense,
    pub(super) guess_norm: Norm,
    pub(super) output: Output,
    pub(super) output_bias: Weights,
    pub(super) config: Config,
}

impl Bert {
    /// [`forward`](Self::forward) for a batch, with dropout, or with heads switched off.
    pub fn forward_with(&self, ids: &[usize], pass: &mut Pass) -> Result<BertWorking> {
        Head::check_among(pass.heads_off(), || self.heads())?;
        let (x, input) = self.input.forward(&self.embedding, ids, pass)?; // X = norm(E[:, ids] + P + a)
        let EncoderWorking { blocks, u, final_norm } = self.stack.forward_with(&x, pass)?; // U = Encoder(X)
        let (logits, guess, normed) = self.guess_from(&u)?;
        Ok(BertWorking { x, blocks, u, logits, input, final_norm, guess, normed })
    }

    pub(super) fn guess_from(&self, u: &View) -> Result<(Matrix, DenseWorking, NormWorking)> {
        let guess = self.guess.forward(u)?; // GELU(W_P U)
        let normed = self.guess_norm.forward(&guess.u)?; // F = norm(GELU(W_P U))
        let logits = self.output.forward(&self.embedding, &normed.y)?; // W_out F
        Ok((add_to_columns(logits, self.output_bias.matrix())?, guess, normed)) // + b
    }
}

/// What [`Bert::forward`] worked out.
#[derive(Clone, Debug)]
pub struct BertWorking {
    /// The first block's input, d × m.
    pub x: Matrix,
    /// Inside each block.
    pub blocks: Vec<BlockWorking>,
    /// The last block's output, d × m.
    pub u: Matrix,
    /// A score for every token of the vocabulary, vocabulary × m.
    pub logits: Matrix,
    pub(super) input: InputWorking,
    pub(super) final_norm: Option<NormWorking>,
    pub(super) guess: DenseWorking,
    pub(super) normed: NormWorking,
}

impl BertWorking {
    /// The softmax of the logits: column j is the distribution of token j.
    pub fn probabilities(&self) -> Result<Matrix> {
        softmax(&self.logits)
    }
}
