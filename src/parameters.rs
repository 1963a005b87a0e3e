//! Listing a layer's weights, for the optimiser, checkpoints, counting and gradient checks.

use ndarray::{ArrayView2, ArrayViewMut2};

use crate::engine::Weights;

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
    /// All of its weights with their names, in a fixed order.
    fn weights(&self) -> Vec<(String, &Weights)>;

    /// The same list, to change or replace them.
    fn weights_mut(&mut self) -> Vec<(String, &mut Weights)>;

    /// The same list, as plain matrices. Those that are held in 16 bits all get a [copy in 32](Weights::matrix).
    fn parameters(&self) -> Vec<(String, ArrayView2<'_, f32>)> {
        self.weights().into_iter().map(|(name, weights)| (name, weights.matrix().view())).collect()
    }

    /// The same, to change their numbers.
    fn parameters_mut(&mut self) -> Vec<(String, ArrayViewMut2<'_, f32>)> {
        self.weights_mut().into_iter().map(|(name, weights)| (name, weights.matrix_mut())).collect()
    }

    /// How many numbers it holds, frozen or not.
    fn parameter_count(&self) -> usize {
        self.weights().iter().map(|(_, weights)| weights.dim().0 * weights.dim().1).sum()
    }

    /// Freezes the weights whose names `is_frozen` picks, and thaws all others. Training leaves a frozen weight as it
    /// is: it has no gradient and no optimiser state. Call this before [`zeroed`](Self::zeroed) and `AdamW::new`.
    ///
    /// ```
    /// # use transformer_steps::prelude::*;
    /// let mut layer = Attention::seeded(4, 2, 0)?;
    /// layer.freeze(|name| name != "w_q.w");
    /// assert_eq!(layer.zeroed().parameter_count(), 2 * 4);
    /// # Ok::<(), Error>(())
    /// ```
    fn freeze(&mut self, is_frozen: impl Fn(&str) -> bool)
    where
        Self: Sized,
    {
        self.weights_mut().into_iter().for_each(|(name, weights)| weights.frozen = is_frozen(&name));
    }

    /// The gradient that `backward` adds into: a copy with every weight 0, and a 0 × 0 matrix for each frozen one.
    fn zeroed(&self) -> Self
    where
        Self: Clone,
    {
        let mut copy = self.clone();
        copy.weights_mut().into_iter().for_each(|(_, weights)| *weights = weights.zero_gradient());
        copy
    }
}

pub(crate) fn prefixed<V>(prefix: impl std::fmt::Display, list: Vec<(String, V)>) -> impl Iterator<Item = (String, V)> {
    let join = move |name: String| if name.is_empty() { prefix.to_string() } else { format!("{prefix}.{name}") };
    list.into_iter().map(move |(name, weights)| (join(name), weights))
}

impl Parameters for Weights {
    fn weights(&self) -> Vec<(String, &Weights)> {
        vec![(String::new(), self)]
    }

    fn weights_mut(&mut self) -> Vec<(String, &mut Weights)> {
        vec![(String::new(), self)]
    }
}

impl<P: Parameters> Parameters for Option<P> {
    fn weights(&self) -> Vec<(String, &Weights)> {
        self.iter().flat_map(P::weights).collect()
    }

    fn weights_mut(&mut self) -> Vec<(String, &mut Weights)> {
        self.iter_mut().flat_map(P::weights_mut).collect()
    }
}

impl<P: Parameters> Parameters for Vec<P> {
    fn weights(&self) -> Vec<(String, &Weights)> {
        self.iter().enumerate().flat_map(|(index, layer)| prefixed(index, layer.weights())).collect()
    }

    fn weights_mut(&mut self) -> Vec<(String, &mut Weights)> {
        self.iter_mut().enumerate().flat_map(|(index, layer)| prefixed(index, layer.weights_mut())).collect()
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
            fn weights(&self) -> Vec<(String, &$crate::engine::Weights)> {
                let ($this, mut list) = (self, Vec::new());
                $(list.extend($crate::parameters::prefixed(stringify!($name), $place.weights()));)+
                list
            }

            fn weights_mut(&mut self) -> Vec<(String, &mut $crate::engine::Weights)> {
                let ($this, mut list) = (self, Vec::new());
                $(list.extend($crate::parameters::prefixed(stringify!($name), $place.weights_mut()));)+
                list
            }
        }
    };
}
pub(crate) use parameters;
