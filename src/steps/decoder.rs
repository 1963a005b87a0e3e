//! The decoder: writes the target sentence, looking at the encoder's output.

use super::{DecoderBlockWorking, DecoderWorking, Dense, MultiHead, stack};
use crate::engine::{View, kept};
use crate::error::Result;
use crate::parts::{AroundStack, Pass, Residual};

/// Self-attention on the target so far, attention on the source, then a dense layer.
///
/// `C = MultiHead(X', X')`, `Z = MultiHead(U, C)`, `S = Dense(Z)`
///
/// The paper wraps each of the three, `norm(input + layer(input))`, and masks the first.
///
/// # Shapes
/// U is d × m and X' is d × t; S is d × t.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let block = DecoderBlock::seeded(&Config::bare().sized(4, 2, 1), 0)?;
/// let (u, x_prime) = (random_matrix(4, 5, 1)?, random_matrix(4, 2, 2)?);
/// let working = block.forward(&u, &x_prime)?;
/// assert_eq!(working.z, block.cross_attention.forward(&u, &working.c)?.c);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct DecoderBlock {
    /// Lets each target token gather from the target.
    pub self_attention: MultiHead,
    /// Lets each target token gather from the source.
    pub cross_attention: MultiHead,
    /// Works on each token alone.
    pub dense: Dense,
    /// What the paper wraps around each of the three. In the bare model, `around_c.forward(x, pass, layer)`
    /// only runs `layer(x, pass)`. `c.output` is the matrix C.
    pub(crate) around_c: Residual,
    pub(crate) around_z: Residual,
    pub(crate) around_s: Residual,
}

impl DecoderBlock {
    pub(crate) fn forward_with(&self, u: &View, x_prime: &View, pass: &mut Pass) -> Result<DecoderBlockWorking> {
        let Self { self_attention, cross_attention, dense, around_c, around_z, around_s } = self;
        // C = MultiHead(X', X')
        let c = around_c.forward(x_prime, pass, |x_prime, pass| self_attention.forward_with(x_prime, x_prime, pass))?;
        // Z = MultiHead(U, C): `across` tells the pass that the keys are the source's and the queries the target's
        let z = around_z.forward(&c.output, pass, |c, pass| cross_attention.forward_with(u, c, pass.across()))?;
        // S = Dense(Z)
        let s = around_s.forward(&z.output, pass, |z, _| dense.forward(z))?;
        Ok(DecoderBlockWorking::new(c, z, s))
    }
}

/// A stack of [`DecoderBlock`]s. Every one of them looks at the same U, the encoder's last output.
///
/// `S = block_6(U, … block_2(U, block_1(U, X')) …)`
///
/// # Shapes
/// U is d × m and X' is d × t; S is d × t.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let decoder = Decoder::seeded(&Config::bare().sized(4, 2, 2), 0)?;
/// let (u, x_prime) = (random_matrix(4, 5, 1)?, random_matrix(4, 2, 2)?);
/// let halfway = decoder.blocks[0].forward(&u, &x_prime)?.s;
/// assert_eq!(decoder.forward(&u, &x_prime)?.s, decoder.blocks[1].forward(&u, &halfway)?.s);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Decoder {
    /// The blocks, from the input upwards. [`Config::bare`](crate::Config::bare) has 6, with d = 512.
    pub blocks: Vec<DecoderBlock>,
    /// What some models have around the whole stack, such as a last norm. The bare model has nothing there.
    pub(crate) around: AroundStack,
}

impl Decoder {
    /// [`forward`](Self::forward) for a batch, with dropout, or with heads switched off.
    pub fn forward_with(&self, u: &View, x_prime: &View, pass: &mut Pass) -> Result<DecoderWorking> {
        let run = self.around.each_block(pass, |block: &DecoderBlock, x, pass| block.forward_with(u, x, pass));
        let blocks = stack(&self.blocks, x_prime, run)?; // S_1, …, S_6, each with the same U
        let (s, final_norm) = self.around.output(&blocks)?; // S = S_6, or in some models norm(S_6)
        Ok(DecoderWorking { blocks: kept(blocks), s, final_norm, u_shape: u.dim() })
    }
}
