//! What a whole stack of blocks may have around it. The bare model has nothing.

use super::{Norm, NormWorking, norm};
use crate::config::Config;
use crate::engine::random::Init;
use crate::engine::{AttentionKind, BackwardPass, Kept, Matrix, Pass, RelativePositions, View, Working, check, owned};
use crate::error::Result;
use crate::parameters::parameters;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct AroundStack {
    kind: AttentionKind,
    /// T5's table of positions, which all the blocks share.
    pub(crate) relative: Option<RelativePositions>,
    /// One more norm, after the last block.
    pub(crate) final_norm: Option<Norm>,
}

parameters!(RelativePositions: table);

impl AroundStack {
    pub(crate) fn bare(kind: AttentionKind) -> Self {
        Self { kind, relative: None, final_norm: None }
    }

    pub(crate) fn build(config: &Config, kind: AttentionKind, init: &mut Init) -> Self {
        let relative = RelativePositions::build(config, kind == AttentionKind::Encoder, init);
        let final_norm = config.norm.filter(|_| config.final_norms).map(|kind| Norm::build(kind, config));
        Self { kind, relative, final_norm }
    }

    /// Makes `forward` a function to call for each block in turn. The pass carries the table to each self-attention.
    pub(crate) fn each_block<Block, W: Working>(
        &self,
        pass: &mut Pass,
        forward: impl Fn(Block, &View, &mut Pass) -> Result<W>,
    ) -> impl FnMut(Block, &View) -> Result<Kept<W>> {
        pass.each_block(self.kind, self.relative.clone(), forward)
    }

    /// The stack's output: the last block's, after any final norm.
    pub(crate) fn output(&self, blocks: &[impl Working]) -> Result<(Matrix, Option<NormWorking>)> {
        check::depth(blocks.len())?;
        self.normed(blocks[blocks.len() - 1].output())
    }

    pub(crate) fn normed(&self, output: &View) -> Result<(Matrix, Option<NormWorking>)> {
        norm::forward_if_any(self.final_norm.as_ref(), owned(output))
    }

    /// The gradient of the last block's output, and a pass in which every block adds to the one table's gradient.
    pub(crate) fn backward<'a>(
        &self,
        final_norm: &Option<NormWorking>,
        d_output: &View,
        Self { relative, final_norm: d_norm, .. }: &'a mut Self,
    ) -> Result<(Matrix, BackwardPass<'a>)> {
        let d_top =
            norm::backward_if_any(self.final_norm.as_ref(), final_norm.as_ref(), owned(d_output), d_norm.as_mut());
        Ok((d_top?, BackwardPass::sharing(relative.as_mut())))
    }
}
