//! The bookkeeping around the blocks of a stack: which one runs, and whether its working is kept.

use std::sync::Arc;

use super::head::AttentionKind;
use super::matrix::{Matrix, View};
use super::pass::Pass;
use super::relative::RelativePositions;
use crate::error::Result;

/// What a layer worked out: its named intermediates, one of which is its output.
pub trait Working {
    /// The matrix that the next layer receives.
    fn output(&self) -> &Matrix;
}

/// What is left of a block that has run.
pub(crate) enum Kept<W> {
    Working(W),
    Output(Matrix),
}

impl<W: Working> Working for Kept<W> {
    fn output(&self) -> &Matrix {
        match self {
            Self::Working(working) => working.output(),
            Self::Output(output) => output,
        }
    }
}

/// Every block's working, or none in a pass that keeps none.
pub(crate) fn kept<W>(blocks: Vec<Kept<W>>) -> Vec<W> {
    blocks.into_iter().filter_map(|kept| if let Kept::Working(working) = kept { Some(working) } else { None }).collect()
}

impl Pass {
    /// Makes `forward` a function to call once for each block, in order.
    pub(crate) fn each_block<Block, W: Working>(
        &mut self,
        kind: AttentionKind,
        relative: Option<RelativePositions>,
        forward: impl Fn(Block, &View, &mut Self) -> Result<W>,
    ) -> impl FnMut(Block, &View) -> Result<Kept<W>> {
        self.relative = relative.map(Arc::new);
        let mut next = 0;
        move |block, x| {
            (self.kind, self.block, next) = (kind, next, next + 1);
            let working = forward(block, x, self)?;
            Ok(if self.drops_working { Kept::Output(working.output().clone()) } else { Kept::Working(working) })
        }
    }
}
