//! Dropout: in training, zero a random share p of the numbers and divide the rest by 1 − p.

use crate::engine::random::zero_at_random;
use crate::engine::{Matrix, Pass};

/// One draw of which entries to drop. Without a seed it drops none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dropout {
    p: f32,
    seed: Option<u64>,
}

impl Dropout {
    pub(super) fn draw(p: f32, pass: &mut Pass) -> Self {
        Self { p, seed: pass.next_seed() }
    }

    /// Multiplies each entry by 0 or by 1 / (1 − p). The backward pass multiplies the gradient by
    /// the same numbers, so it is this same function.
    pub(crate) fn apply(self, mut x: Matrix) -> Matrix {
        if let Some(seed) = self.seed.filter(|_| self.p > 0.0) {
            zero_at_random(&mut x, self.p, 1.0 / (1.0 - self.p), seed);
        }
        x
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drops_the_stated_share_evenly_and_keeps_the_mean() {
        let drop = |seed| Dropout { p: 0.25, seed }.apply(Matrix::ones((300, 400)));
        let y = drop(Some(1));
        assert!(y.iter().all(|&value| value == 0.0 || value == 1.0 / 0.75));
        assert!((y.mean().unwrap() - 1.0).abs() < 0.01);
        assert!(y.rows().into_iter().chain(y.columns()).all(|line| (line.mean().unwrap() - 1.0).abs() < 0.15));
        assert!(((&y * &drop(Some(2))).mean().unwrap() - 1.0).abs() < 0.02, "two draws are independent");
        assert_eq!(drop(None), Matrix::ones((300, 400)));
    }
}
