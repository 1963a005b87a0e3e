//! Stacking: growing deeper.

use crate::engine::{Kept, Matrix, RelativePositions, View, check};
use crate::error::Result;
use crate::parts::{Norm, NormWorking, Pass, Working, norm};

/// Runs layers one after another, and returns every layer's working.
///
/// `U_1 = layer_1(X)`, `U_2 = layer_2(U_1)`, …
///
/// # Shapes
/// Each layer's output must have the rows that the next expects. In a Transformer all are d × m.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let layers = [Dense::new(&array![[2.0]])?, Dense::new(&array![[10.0]])?];
/// let workings = stack(&layers, &array![[3.0]], |layer, x| layer.forward(x))?;
/// assert_eq!(workings[1].u, array![[60.0]]);
/// # Ok::<(), Error>(())
/// ```
pub fn stack<Layer, W: Working>(
    layers: impl IntoIterator<Item = Layer>,
    x: &View,
    mut forward: impl FnMut(Layer, &View) -> Result<W>,
) -> Result<Vec<W>> {
    let mut workings: Vec<W> = Vec::new();
    for layer in layers {
        let input = workings.last().map_or(x, |below| below.output()); // X for the first layer, then U_(n−1)
        workings.push(forward(layer, input)?); // U_n = layer_n(U_(n−1))
    }
    Ok(workings)
}

/// How the encoder and the decoder both call [`stack`]. It adds no formula, only two extras that the bare model lacks.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stacking {
    /// T5's table of positions, which all the blocks share.
    pub(crate) relative: Option<RelativePositions>,
    /// One more norm, after the last block.
    pub(crate) final_norm: Option<Norm>,
}

impl Stacking {
    /// Returns the output, the blocks' workings if the pass keeps them, and the final norm's.
    pub(crate) fn forward<Block, W: Working>(
        &self,
        blocks: &[Block],
        x: &View,
        pass: &mut Pass,
        run_block: impl Fn(&Block, &View, &mut Pass) -> Result<W>,
    ) -> Result<(Matrix, Vec<W>, Option<NormWorking>)> {
        check::depth(blocks.len())?;
        let run_block = pass.each_block(self.relative.as_ref(), run_block); // now it also tells the pass which block
        let workings = stack(blocks, x, run_block)?; // U_1, U_2, …
        let top = workings[blocks.len() - 1].output().clone(); // the last of them
        let (output, final_norm) = norm::forward_if_any(self.final_norm.as_ref(), top)?;
        Ok((output, Kept::workings(workings), final_norm))
    }
}
