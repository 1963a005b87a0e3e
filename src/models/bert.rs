//! BERT: the encoder alone.

use super::block::{Block, BlockWorking};
use crate::config::Config;
use crate::engine::{Matrix, add_to_columns};
use crate::error::Result;
use crate::parts::input::embed;
use crate::parts::{AttentionKind, Embedding, Norm, Pass, gelu, learned_positions};
use crate::steps::{Projection, Stacking, softmax};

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
    pub(super) embedding: Embedding,
    pub(super) positions: Option<Embedding>,
    /// Column 0 is a. Column 1 would mark a second sentence.
    pub(super) sentences: Embedding,
    pub(super) first_norm: Norm,
    pub(super) blocks: Vec<Block>,
    pub(super) stacking: Stacking,
    pub(super) w_p: Projection,
    pub(super) guess_norm: Norm,
    /// W_outᵀ. Absent when tied to E.
    pub(super) output: Option<Embedding>,
    pub(super) output_bias: Matrix,
    pub(super) config: Config,
}

impl Bert {
    /// [`forward`](Self::forward) for a batch, or with heads switched off.
    pub fn forward_with(&self, ids: &[usize], pass: &mut Pass) -> Result<BertWorking> {
        let positions = self.check(ids, pass.at(AttentionKind::Encoder))?;
        let (x, _) = embed(&self.embedding, ids, &self.config, pass)?; // E[:, ids]
        let x = learned_positions::add(self.positions.as_ref(), x, &positions)?; // + P
        let x = self.first_norm.forward(&add_to_columns(x, &self.sentences.forward(&[0])?))?.y; // X = norm(… + a)
        let (u, blocks, _) = self.stacking.forward(&self.blocks, &x, pass, Block::forward)?; // U
        let guess = self.guess_norm.forward(&gelu(&self.w_p.forward(&u)?))?.y; // norm(GELU(W_P U))
        let w_out_t = &self.output.as_ref().unwrap_or(&self.embedding).table;
        let logits = w_out_t.transposed_times(&(guess * self.config.output_factor()))?;
        Ok(BertWorking { x, blocks, u, logits: add_to_columns(logits, &self.output_bias) })
    }
}

/// What [`Bert::forward`] worked out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BertWorking {
    /// The first block's input, d × m.
    pub x: Matrix,
    /// Inside each block.
    pub blocks: Vec<BlockWorking>,
    /// The last block's output, d × m.
    pub u: Matrix,
    /// A score for every token of the vocabulary, vocabulary × m.
    pub logits: Matrix,
}

impl BertWorking {
    /// The softmax of the logits: column j is the distribution of token j.
    pub fn probabilities(&self) -> Result<Matrix> {
        softmax(&self.logits)
    }
}
