//! The encoder: reads the source sentence.

use super::{Dense, EncoderBlockWorking, EncoderWorking, MultiHead, stack};
use crate::engine::{View, kept};
use crate::error::Result;
use crate::parts::{AroundStack, Pass, Residual};

/// Multi-head self-attention, then a dense layer.
///
/// `C = MultiHead(X, X)`, `U = Dense(C)`
///
/// The paper wraps each of the two: `norm(input + layer(input))`. BERT is made of this block, and with the causal
/// mask so are GPT-2 and Llama.
///
/// # Shapes
/// d × m to d × m.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let (block, x) = (EncoderBlock::new(MultiHead::seeded(4, 2, 0)?, Dense::seeded(4, 1)?), random_matrix(4, 3, 2)?);
/// let c = block.self_attention.forward(&x, &x)?.c;
/// assert_eq!(block.forward(&x)?.u, block.dense.forward(&c)?.u);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct EncoderBlock {
    /// Lets every token gather from all the others.
    pub self_attention: MultiHead,
    /// Works on each token alone.
    pub dense: Dense,
    /// What the paper wraps around each of the two. In the bare model, `around_c.forward(x, pass, layer)`
    /// only runs `layer(x, pass)`. `c.output` is the matrix C.
    pub(crate) around_c: Residual,
    pub(crate) around_u: Residual,
}

impl EncoderBlock {
    pub(crate) fn forward_with(&self, x: &View, pass: &mut Pass) -> Result<EncoderBlockWorking> {
        let Self { self_attention, dense, around_c, around_u } = self;
        // C = MultiHead(X, X)
        let c = around_c.forward(x, pass, |x, pass| self_attention.forward_with(x, x, pass))?;
        // U = Dense(C)
        let u = around_u.forward(&c.output, pass, |c, _| dense.forward(c))?;
        Ok(EncoderBlockWorking::new(c, u))
    }
}

/// A stack of [`EncoderBlock`]s, each with weights of its own.
///
/// `U = block_6(… block_2(block_1(X)) …)`
///
/// # Shapes
/// d × m to d × m: one column out for each token in.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let (encoder, x) = (Encoder::seeded(&Config::bare().sized(4, 2, 2), 0)?, random_matrix(4, 3, 1)?);
/// let halfway = encoder.blocks[0].forward(&x)?.u;
/// assert_eq!(encoder.forward(&x)?.u, encoder.blocks[1].forward(&halfway)?.u);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Encoder {
    /// The blocks, from the input upwards. [`Config::bare`](crate::Config::bare) has 6, with d = 512.
    pub blocks: Vec<EncoderBlock>,
    /// What some models have around the whole stack, such as a last norm. The bare model has nothing there.
    pub(crate) around: AroundStack,
}

impl Encoder {
    /// [`forward`](Self::forward) for a batch, with dropout, or with heads switched off.
    pub fn forward_with(&self, x: &View, pass: &mut Pass) -> Result<EncoderWorking> {
        let run = self.around.each_block(pass, EncoderBlock::forward_with); // runs a block, and tells the pass which
        let blocks = stack(&self.blocks, x, run)?; // U_1, …, U_6
        let (u, final_norm) = self.around.output(&blocks)?; // U = U_6, or in some models norm(U_6)
        Ok(EncoderWorking { blocks: kept(blocks), u, final_norm }) // a pass may choose to keep no block's working
    }
}
