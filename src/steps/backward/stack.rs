//! Back through `U_n = layer_n(U_(n−1))`: the chain rule.

use crate::engine::{Matrix, View, check, owned};
use crate::error::Result;

/// Goes through the layers from the last to the first, and returns the gradient of X.
///
/// `dU_(n−1) = backward_n(dU_n)`: the gradient of a layer's input is that of the output of the layer below.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let layers = vec![Dense::new(&array![[2.0]])?, Dense::new(&array![[10.0]])?];
/// let workings = stack(&layers, &array![[3.0]], |layer, x| layer.forward(x))?;
/// let d_x = stack_backward(&layers, &workings, &array![[1.0]], &mut layers.zeroed(), Dense::backward)?;
/// assert_eq!(d_x, array![[20.0]]);
/// # Ok::<(), Error>(())
/// ```
pub fn stack_backward<Layer, W>(
    layers: &[Layer],
    workings: &[W],
    d_output: &View,
    gradients: &mut [Layer],
    mut backward: impl FnMut(&Layer, &W, &View, &mut Layer) -> Result<Matrix>,
) -> Result<Matrix> {
    check::stack_backward(layers.len(), workings.len(), gradients.len())?;
    let mut d_u = owned(d_output); // the gradient of the top layer's output
    for n in (0..layers.len()).rev() {
        d_u = backward(&layers[n], &workings[n], &d_u, &mut gradients[n])?; // now that of layer n's input
    }
    Ok(d_u) // dX
}
