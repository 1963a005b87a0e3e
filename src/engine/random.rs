//! Randomness from a seed, the same on every machine.

use ndarray_rand::RandomExt;
use ndarray_rand::rand::SeedableRng;
use ndarray_rand::rand::seq::SliceRandom;
use ndarray_rand::rand_distr::Uniform;
use rand_chacha::ChaCha8Rng;

use super::{Matrix, Weights, columns_mut, memory, slices};
use crate::error::Result;
use crate::limits::{MAX_PARAMETERS, at_most};

/// A matrix of numbers spread evenly around 0 with variance 1. The same seed gives the same matrix.
///
/// ```
/// # use transformer_steps::prelude::*;
/// assert_eq!(random_matrix(512, 5, 7)?, random_matrix(512, 5, 7)?);
/// # Ok::<(), Error>(())
/// ```
pub fn random_matrix(rows: usize, columns: usize, seed: u64) -> Result<Matrix> {
    at_most("the number of entries in a matrix", rows.max(1).saturating_mul(columns.max(1)), MAX_PARAMETERS)?;
    Ok(uniform((rows, columns), 1.0, &mut generator(seed)))
}

/// The items in an order that depends on the seed alone.
///
/// ```
/// # use transformer_steps::shuffled;
/// let mut order = shuffled(0..4, 7);
/// order.sort();
/// assert_eq!(order, [0, 1, 2, 3]);
/// ```
pub fn shuffled<T>(items: impl IntoIterator<Item = T>, seed: u64) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.shuffle(&mut generator(seed));
    items
}

pub(crate) fn generator(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// A new seed from a seed and a number (the SplitMix64 mixer).
pub(crate) fn mix(seed: u64, number: u64) -> u64 {
    let mut z = seed.wrapping_add(number.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// A hash that never changes (FNV-1a). Checkpoints store it.
pub(crate) fn fingerprint(bytes: impl IntoIterator<Item = u8>) -> u64 {
    bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// Zeroes each entry with probability `p` and multiplies the others by `kept`. An entry's luck is
/// a hash of its place, which vectorises where a stream of random numbers would not.
pub(crate) fn zero_at_random(x: &mut Matrix, p: f32, kept: f32, seed: u64) {
    let threshold = (f64::from(p) * f64::from(u32::MAX)) as u32;
    for (j, column) in columns_mut(x).enumerate() {
        let mut place = mix(seed, j as u64) as u32;
        slices::vectorised(
            #[inline(always)]
            move || {
                for value in column {
                    let mut hash = (place ^ (place >> 16)).wrapping_mul(0x85eb_ca6b);
                    hash = (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35);
                    *value *= if hash < threshold { 0.0 } else { kept };
                    place = place.wrapping_add(0x9e37_79b9);
                }
            },
        );
    }
}

/// Where a new layer's weights come from.
pub(crate) struct Init {
    pub(crate) generator: Option<ChaCha8Rng>,
    /// The memory that each will take.
    pub(crate) bytes_each: usize,
}

impl Init {
    pub(crate) fn seeded(seed: u64) -> Self {
        Self { generator: Some(generator(seed)), bytes_each: 4 }
    }

    /// For a model whose weights are about to be read from a file.
    pub(crate) fn zeros() -> Self {
        Self { generator: None, bytes_each: 4 }
    }

    pub(crate) fn check_room(&self, weights: usize) -> Result<()> {
        let (work, needed) = (|| format!("a model of {weights} parameters"), weights as u64 * self.bytes_each as u64);
        memory::check(work, needed, u64::MAX, "choose a smaller one, or raise this process's limit")
    }

    pub(crate) fn matrix(&mut self, rows: usize, columns: usize, deviation: f32) -> Weights {
        let random = self.generator.as_mut().map(|generator| uniform((rows, columns), deviation, generator).into());
        random.unwrap_or_else(|| Weights::zeros((rows, columns), false))
    }

    /// It lies column by column, so that each token is one slice.
    pub(crate) fn table(&mut self, rows: usize, columns: usize, deviation: f32) -> Weights {
        let random =
            self.generator.as_mut().map(|generator| uniform((columns, rows), deviation, generator).reversed_axes());
        random.map_or_else(|| Weights::zeros((rows, columns), true), Weights::from)
    }
}

fn uniform(dim: (usize, usize), deviation: f32, generator: &mut ChaCha8Rng) -> Matrix {
    let limit = deviation * 3.0_f32.sqrt();
    Matrix::random_using(dim, Uniform::new(-limit, limit).expect("the deviation is above 0"), generator)
}
