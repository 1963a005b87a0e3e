//! Stacking: growing deeper.

use ndarray::ArrayRef2;

use crate::error::Result;
use crate::limits::{MAX_BLOCKS, from_one_to};
use crate::math::{Matrix, check};
use crate::parts::Working;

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
    x: &ArrayRef2<f32>,
    mut forward: impl FnMut(Layer, &ArrayRef2<f32>) -> Result<W>,
) -> Result<Vec<W>> {
    let mut workings: Vec<W> = Vec::new();
    for layer in layers {
        let input = workings.last().map_or(x, |below| below.output());
        workings.push(forward(layer, input)?);
    }
    Ok(workings)
}

/// The chain rule: from the last layer to the first, each input's gradient is the output's
/// gradient for the layer below.
pub(super) fn stack_backward<Layer, W>(
    layers: &[Layer],
    workings: &[W],
    d_output: Matrix,
    gradients: &mut [Layer],
    mut backward: impl FnMut(&Layer, &W, &Matrix, &mut Layer) -> Result<Matrix>,
) -> Result<Matrix> {
    check::equal("stack", ("the blocks", layers.len()), ("the working's blocks", workings.len()))?;
    check::equal("stack", ("the blocks", layers.len()), ("the gradient's blocks", gradients.len()))?;
    let mut from_the_top = layers.iter().zip(workings).zip(gradients).rev();
    from_the_top.try_fold(d_output, |d, ((layer, working), gradient)| backward(layer, working, &d, gradient))
}

pub(super) fn check_depth(blocks: usize) -> Result<()> {
    from_one_to("the number of blocks", blocks, MAX_BLOCKS)
}
