//! What happens to the scores `Kᵀ Q` before the softmax. In the bare model, nothing.

use super::Mask;
use crate::engine::{Matrix, Place};
use crate::error::Result;

#[derive(Clone, Debug, Default)]
pub(crate) struct Scoring {
    scale: bool,
    mask: Mask,
    place: Place,
}

impl Scoring {
    pub(crate) fn new(scale: bool, mask: Mask) -> Self {
        Self { scale, mask, place: Place::default() }
    }

    /// The same for one head of a model.
    pub(crate) fn at(&self, place: Place) -> Self {
        Self { place, ..*self }
    }

    /// `Kᵀ Q / √d_k + B + M`, each only if the model has it.
    pub(crate) fn adjust(&self, scores: Matrix, d_k: usize) -> Result<Matrix> {
        let mut scores = self.scaled(scores, d_k); // / √d_k
        self.place.add_position_bias(&mut scores)?; // + B, which is how T5 learns of word order
        self.mask.apply(&mut scores, self.place.first_query()); // + M
        Ok(scores)
    }

    /// `x / √d_k`, if the model has the scale. Its backward pass is this same function.
    pub(crate) fn scaled(&self, x: Matrix, d_k: usize) -> Matrix {
        if self.scale { x * (1.0 / (d_k as f32).sqrt()) } else { x }
    }
}
