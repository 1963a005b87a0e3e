//! GPT: the decoder alone.

use ndarray::Axis;

use super::BlockWorking;
use crate::config::Config;
use crate::engine::Matrix;
use crate::error::Result;
use crate::parts::{Embedding, Head, Input, InputWorking, NormWorking, Output, Pass};
use crate::steps::{Encoder, EncoderWorking, softmax};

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
    /// Without its attention on U, a decoder is an encoder with the causal mask.
    pub stack: Encoder,
    pub(crate) embedding: Embedding,
    pub(super) input: Input,
    pub(crate) output: Output,
    pub(crate) config: Config,
}

impl Gpt {
    /// [`forward`](Self::forward) for a batch, with dropout, or with heads switched off.
    pub fn forward_with(&self, ids: &[usize], pass: &mut Pass) -> Result<GptWorking> {
        let mut working = self.read(ids, pass)?;
        working.logits = self.output.forward(&self.embedding, &working.s)?; // W_out S
        Ok(working)
    }

    /// The same with logits for these columns alone, such as an answer's.
    pub(crate) fn forward_at(&self, ids: &[usize], columns: &[usize], pass: &mut Pass) -> Result<GptWorking> {
        let working = self.read(ids, pass)?;
        let logits = self.output.forward(&self.embedding, &working.s.select(Axis(1), columns))?;
        Ok(GptWorking { logits, columns: columns.to_vec(), ..working })
    }

    /// All but the logits, of which writing needs only the last column.
    pub(crate) fn read(&self, ids: &[usize], pass: &mut Pass) -> Result<GptWorking> {
        Head::check_among(pass.heads_off(), || self.heads())?;
        let (x, input) = self.input.forward(&self.embedding, ids, pass)?; // X = E[:, ids] + P
        let EncoderWorking { blocks, u: s, final_norm } = self.stack.forward_with(&x, pass)?; // S
        let (logits, columns) = (Matrix::default((0, 0)), (0..ids.len()).collect());
        Ok(GptWorking { x, blocks, s, logits, columns, input, final_norm })
    }
}

/// What [`Gpt::forward`] worked out.
#[derive(Clone, Debug)]
pub struct GptWorking {
    /// The first block's input, d × t.
    pub x: Matrix,
    /// Inside each block.
    pub blocks: Vec<BlockWorking>,
    /// The last block's output after any final norm, d × t.
    pub s: Matrix,
    /// `W_out S`: a score for every token of the vocabulary, vocabulary × t.
    pub logits: Matrix,
    /// The columns of S that have logits.
    pub(super) columns: Vec<usize>,
    pub(super) input: InputWorking,
    pub(super) final_norm: Option<NormWorking>,
}

impl GptWorking {
    /// The softmax of the logits: column j is the distribution of the token after token j.
    pub fn probabilities(&self) -> Result<Matrix> {
        softmax(&self.logits) // p_j = softmax(W_out s_j)
    }
}
