//! Back through `U_n = layer_n(U_(n−1))`: the chain rule.

use crate::engine::{BackwardPass, Matrix, View, check, owned};
use crate::error::Result;
use crate::parts::{NormWorking, norm};
use crate::steps::Stacking;

impl Stacking {
    /// From the last block to the first, each input's gradient is the output's gradient for the block below.
    pub(crate) fn backward<Block, W>(
        &self,
        blocks: &[Block],
        (workings, final_norm): (&[W], Option<&NormWorking>),
        d_output: &View,
        (d_blocks, gradient): (&mut [Block], &mut Self),
        mut backward: impl FnMut(&Block, &W, &View, &mut Block, &mut BackwardPass) -> Result<Matrix>,
    ) -> Result<Matrix> {
        check::equal("stack", ("the blocks", blocks.len()), ("the working's blocks", workings.len()))?;
        check::equal("stack", ("the blocks", blocks.len()), ("the gradient's blocks", d_blocks.len()))?;
        let pass = &mut BackwardPass::sharing(gradient.relative.as_mut()); // every block adds to T5's one table
        let d_norm = gradient.final_norm.as_mut();
        let mut d = norm::backward_if_any(self.final_norm.as_ref(), final_norm, owned(d_output), d_norm)?;
        for n in (0..blocks.len()).rev() {
            d = backward(&blocks[n], &workings[n], &d, &mut d_blocks[n], pass)?; // dU_(n−1), from dU_n
        }
        Ok(d)
    }
}
