//! Stacking: growing deeper.

use crate::engine::View;
use crate::error::Result;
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
