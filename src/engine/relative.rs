//! Relative positions: order is put into the scores, and not into the tokens.

use ndarray::ArrayRef2;

use super::random::Init;
use super::{Matrix, Weights, check, columns_mut, slices};
use crate::config::{Config, Positions};
use crate::error::Result;

/// For each head, a learned number for each bucket of distances from query to key.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RelativePositions {
    /// buckets × heads
    pub(crate) table: Weights,
    max_distance: usize,
    /// An encoder spends half of its buckets on keys after the query; a decoder never sees those.
    both_ways: bool,
}

impl RelativePositions {
    pub(crate) fn build(config: &Config, both_ways: bool, init: &mut Init) -> Option<Self> {
        let Positions::Relative { buckets, max_distance } = config.positions else { return None };
        Some(Self { table: init.matrix(buckets, config.heads, 1.0), max_distance, both_ways })
    }

    /// Near distances have a bucket each; far ones share buckets that widen geometrically.
    fn bucket(&self, key_minus_query: isize) -> usize {
        let buckets = if self.both_ways { self.table.dim().0 / 2 } else { self.table.dim().0 };
        let (first, distance) = match (key_minus_query > 0, self.both_ways) {
            (true, true) => (buckets, key_minus_query.unsigned_abs()),
            (true, false) => (0, 0),
            (false, _) => (0, key_minus_query.unsigned_abs()),
        };
        let exact = buckets / 2;
        if distance < exact {
            return first + distance;
        }
        let how_far = (distance as f64 / exact as f64).ln() / (self.max_distance as f64 / exact as f64).ln();
        // The nudge keeps a distance that lies exactly on a boundary from rounding below it.
        first + (exact + (how_far * (buckets - exact) as f64 + 1e-9) as usize).min(buckets - 1)
    }

    /// The bucket of each diagonal of m × t scores: entry (i, j) lies on diagonal i + t − 1 − j.
    fn diagonals(&self, (m, t): (usize, usize), first_query: usize) -> impl Iterator<Item = usize> {
        let last_query = (first_query + t - 1) as isize;
        (0..(m + t - 1) as isize).map(move |diagonal| self.bucket(diagonal - last_query))
    }

    /// `score_ij += table[bucket(i − j), head]`
    pub(super) fn add_to(&self, scores: &mut Matrix, head: usize, first_query: usize) -> Result<()> {
        let (table, heads) = (self.table.matrix(), self.table.dim().1);
        check::equal("relative positions", ("the heads", heads.max(head + 1)), ("the table's", heads))?;
        let bias: Vec<f32> = self.diagonals(scores.dim(), first_query).map(|bucket| table[[bucket, head]]).collect();
        for (from_the_last, column) in columns_mut(scores).rev().enumerate() {
            slices::add(column, &bias[from_the_last..]);
        }
        Ok(())
    }

    /// Called on the gradient: each score's gradient goes to the entry that was added to it.
    pub(super) fn add_gradient(&mut self, d_scores: &ArrayRef2<f32>, head: usize) {
        let buckets: Vec<usize> = self.diagonals(d_scores.dim(), 0).collect();
        let mut table = self.table.matrix_mut();
        for ((i, j), d_score) in d_scores.indexed_iter() {
            if let Some(entry) = table.get_mut([buckets[i + d_scores.ncols() - 1 - j], head]) {
                *entry += d_score;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn far_distances_are_clamped_to_the_last_bucket() {
        let buckets = |both_ways| {
            let positions = RelativePositions { table: Weights::zeros((32, 1), false), max_distance: 128, both_ways };
            [0, -1, 1, -20, 20, -200, 200].map(|distance| positions.bucket(distance))
        };
        assert_eq!(buckets(true), [0, 1, 17, 10, 26, 15, 31]);
        assert_eq!(buckets(false), [0, 1, 0, 17, 0, 31, 0]);
    }

    #[test]
    fn a_distance_on_a_boundary_opens_the_next_bucket() {
        let positions = RelativePositions { table: Weights::zeros((32, 1), false), max_distance: 128, both_ways: true };
        assert_eq!([-15, -16, -31, -32, -63, -64].map(|distance| positions.bucket(distance)), [9, 10, 11, 12, 13, 14]);
    }

    #[test]
    fn a_head_that_the_table_lacks_is_refused() {
        let positions = RelativePositions { table: Weights::zeros((4, 2), false), max_distance: 4, both_ways: true };
        let error = positions.add_to(&mut Matrix::zeros((1, 1)), 2, 0).unwrap_err();
        assert!(error.to_string().contains("the heads (3)"), "{error}");
    }
}
