use crate::{Matrix, layer_norm};

/// Wraps a layer as the paper does, with a residual connection and then layer norm.
/// `layer(x)` runs the layer.
///
/// `x` is d × m; `gain` and `bias` are the norm's. Return d × m.
pub fn residual(layer: &dyn Fn(&Matrix) -> Matrix, x: &Matrix, gain: &Matrix, bias: &Matrix) -> Matrix {
    layer_norm(&(x + &layer(x)), gain, bias)
}
