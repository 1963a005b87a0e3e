//! The block of a model that has only one half.

use super::dense::{BentDense, BentDenseWorking};
use super::grouped_attention::Grouped;
use crate::engine::{Matrix, View};
use crate::error::Result;
use crate::parts::residual::{Residual, ResidualWorking};
use crate::parts::{Pass, Working};
use crate::steps::{MultiHead, MultiHeadWorking};

/// `C = MultiHead(X, X)`, `S = Dense(C)`
///
/// With the causal mask this is the decoder's block without its attention on U. With no mask it is the encoder's.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Block {
    pub self_attention: MultiHead,
    /// Llama's changes to attention. GPT-2 and BERT have none.
    pub grouped: Option<Grouped>,
    pub dense: BentDense,
    pub around: (Residual, Residual),
}

impl Block {
    pub fn forward(&self, x: &View, pass: &mut Pass) -> Result<BlockWorking> {
        let Self { self_attention, grouped, dense, around: (around_c, around_s) } = self;
        // C = MultiHead(X, X)
        let c = around_c.forward(x, pass, |x, pass| match grouped {
            None => self_attention.forward_with(x, x, pass),
            Some(grouped) => grouped.forward(self_attention, x, pass),
        })?;
        // S = Dense(C)
        let s = around_s.forward(&c.output, pass, |c, _| dense.forward(c))?;
        let around = (c.around, s.around);
        Ok(BlockWorking { self_attention: c.layer, c: c.output, dense: s.layer, s: s.output, around })
    }
}

/// What one block of a [`Gpt`](super::Gpt) or a [`Bert`](super::Bert) worked out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BlockWorking {
    /// Inside the self-attention. With rotary positions, its keys and queries are the turned ones.
    pub self_attention: MultiHeadWorking,
    /// After the self-attention, d × t.
    pub c: Matrix,
    /// The block's output, d × t.
    pub s: Matrix,
    pub(super) dense: BentDenseWorking,
    pub(super) around: (ResidualWorking, ResidualWorking),
}

impl Working for BlockWorking {
    fn output(&self) -> &Matrix {
        &self.s
    }
}
