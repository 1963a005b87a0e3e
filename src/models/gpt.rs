//! GPT: the decoder alone.

use super::block::{Block, BlockWorking};
use crate::config::Config;
use crate::engine::{Matrix, View};
use crate::error::Result;
use crate::parts::input::{InputWorking, embed};
use crate::parts::{AttentionKind, Embedding, NormWorking, Pass, learned_positions};
use crate::steps::{Stacking, softmax};

/// A decoder with no encoder to look at. It goes on with a text, one token at a time.
///
/// `X = E[:, ids] + P`, `S = block_n(… block_1(X) …)`, `p_j = softmax(W_out s_j)`
///
/// `p_j` is the model's belief about the token that follows token j.
///
/// # Shapes
/// t ids give vocabulary × t probabilities.
///
/// # Example
/// ```
/// # use transformer_steps::{models::Gpt, prelude::*};
/// let model = Gpt::seeded(&Config::gpt2().sized(8, 2, 2), 10, 0)?;
/// let (short, long) = (model.forward(&[4, 9])?, model.forward(&[4, 9, 2])?);
/// assert_abs_diff_eq!(long.logits.slice(s![.., ..2]), short.logits, epsilon = 1e-5); // no token looks ahead
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Gpt {
    pub(super) embedding: Embedding,
    /// P, where positions are learned.
    pub(super) positions: Option<Embedding>,
    pub(super) blocks: Vec<Block>,
    pub(super) stacking: Stacking,
    /// W_outᵀ. Absent when tied to E.
    pub(super) output: Option<Embedding>,
    pub(super) config: Config,
}

impl Gpt {
    /// [`forward`](Self::forward) for a batch, with dropout, or with heads switched off.
    pub fn forward_with(&self, ids: &[usize], pass: &mut Pass) -> Result<GptWorking> {
        let mut working = self.read(ids, pass)?;
        working.logits = self.logits(&working.s)?; // W_out S
        Ok(working)
    }

    /// All but the logits, of which writing needs only the last column.
    pub(crate) fn read(&self, ids: &[usize], pass: &mut Pass) -> Result<GptWorking> {
        let positions = self.check(ids, pass.at(AttentionKind::Decoder))?;
        let (x, input) = embed(&self.embedding, ids, &self.config, pass)?; // E[:, ids]
        let x = learned_positions::add(self.positions.as_ref(), x, &positions)?; // + P
        let (s, blocks, final_norm) = self.stacking.forward(&self.blocks, &x, pass, Block::forward)?; // S
        Ok(GptWorking { x, blocks, s, logits: Matrix::default((0, 0)), input, positions, final_norm })
    }

    pub(crate) fn logits(&self, s: &View) -> Result<Matrix> {
        self.output_layer().table.transposed_times(&(s * self.config.output_factor()))
    }
}

/// What [`Gpt::forward`] worked out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GptWorking {
    /// The first block's input, d × t.
    pub x: Matrix,
    /// Inside each block.
    pub blocks: Vec<BlockWorking>,
    /// The last block's output after any final norm, d × t.
    pub s: Matrix,
    /// `W_out S`: a score for every token of the vocabulary, vocabulary × t.
    pub logits: Matrix,
    pub(super) input: InputWorking,
    pub(super) positions: Vec<usize>,
    pub(super) final_norm: Option<NormWorking>,
}

impl GptWorking {
    /// The softmax of the logits: column j is the distribution of the token after token j.
    pub fn probabilities(&self) -> Result<Matrix> {
        softmax(&self.logits) // p_j = softmax(W_out s_j)
    }
}
