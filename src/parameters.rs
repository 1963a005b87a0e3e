//! Listing a layer's weights, for the optimiser, checkpoints, counting and gradient checks.

use ndarray::{Array2, ArrayView2, ArrayViewMut2};

/// Anything that holds weights. A bias is a matrix of one column.
///
/// ```
/// # use transformer_steps::prelude::*;
/// let layer = Attention::seeded(4, 2, 0)?;
/// assert_eq!(layer.parameters()[0].0, "w_q.w");
/// assert_eq!(layer.parameter_count(), 3 * 2 * 4);
/// # Ok::<(), Error>(())
/// ```
pub trait Parameters {
    /// Every weight matrix with its name, in a fixed order.
    fn parameters(&self) -> Vec<(String, ArrayView2<'_, f32>)>;

    /// The same list, to change the weights.
    fn parameters_mut(&mut self) -> Vec<(String, ArrayViewMut2<'_, f32>)>;

    /// How many numbers training can change.
    fn parameter_count(&self) -> usize {
        self.parameters().iter().map(|(_, weights)| weights.len()).sum()
    }

    /// A copy with every weight 0: the gradient that `backward` adds into.
    fn zeroed(&self) -> Self
    where
        Self: Clone,
    {
        let mut copy = self.clone();
        copy.parameters_mut().iter_mut().for_each(|(_, weights)| weights.fill(0.0));
        copy
    }
}

pub(crate) fn prefixed<V>(prefix: impl std::fmt::Display, list: Vec<(String, V)>) -> impl Iterator<Item = (String, V)> {
    let join = move |name: String| if name.is_empty() { prefix.to_string() } else { format!("{prefix}.{name}") };
    list.into_iter().map(move |(name, weights)| (join(name), weights))
}

impl Parameters for Array2<f32> {
    fn parameters(&self) -> Vec<(String, ArrayView2<'_, f32>)> {
        vec![(String::new(), self.view())]
    }

    fn parameters_mut(&mut self) -> Vec<(String, ArrayViewMut2<'_, f32>)> {
        vec![(String::new(), self.view_mut())]
    }
}

impl<P: Parameters> Parameters for Option<P> {
    fn parameters(&self) -> Vec<(String, ArrayView2<'_, f32>)> {
        self.iter().flat_map(P::parameters).collect()
    }

    fn parameters_mut(&mut self) -> Vec<(String, ArrayViewMut2<'_, f32>)> {
        self.iter_mut().flat_map(P::parameters_mut).collect()
    }
}

impl<P: Parameters> Parameters for Vec<P> {
    fn parameters(&self) -> Vec<(String, ArrayView2<'_, f32>)> {
        self.iter().enumerate().flat_map(|(index, layer)| prefixed(index, layer.parameters())).collect()
    }

    fn parameters_mut(&mut self) -> Vec<(String, ArrayViewMut2<'_, f32>)> {
        self.iter_mut().enumerate().flat_map(|(index, layer)| prefixed(index, layer.parameters_mut())).collect()
    }
}

/// Implements [`Parameters`] for a layer from the fields that hold its weights. Checkpoints store
/// their names, so where a field has another, the second form gives each name its place.
macro_rules! parameters {
    ($layer:ty: $($field:ident),+) => {
        $crate::parameters::parameters!($layer, |layer| $($field: layer.$field),+);
    };
    ($layer:ty, |$this:ident| $($name:ident: $place:expr),+ $(,)?) => {
        impl $crate::parameters::Parameters for $layer {
            fn parameters(&self) -> Vec<(String, ndarray::ArrayView2<'_, f32>)> {
                let ($this, mut list) = (self, Vec::new());
                $(list.extend($crate::parameters::prefixed(stringify!($name), $place.parameters()));)+
                list
            }

            fn parameters_mut(&mut self) -> Vec<(String, ndarray::ArrayViewMut2<'_, f32>)> {
                let ($this, mut list) = (self, Vec::new());
                $(list.extend($crate::parameters::prefixed(stringify!($name), $place.parameters_mut()));)+
                list
            }
        }
    };
}
pub(crate) use parameters;
