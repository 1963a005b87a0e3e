//! Matrices and the arithmetic under the steps. Every speed trick lives here.

pub(crate) mod check;
mod matrix;
mod product;
pub(crate) mod random;
mod simd;
pub(crate) mod slices;
mod small_product;
mod spans;
mod thin_product;
pub(crate) mod threads;
mod weights;
#[cfg(target_arch = "x86_64")]
mod wide_product;

pub use matrix::{Matrix, from_columns};
pub(crate) use matrix::{add_row_sums, by_columns, columns, columns_mut, owned, zeros};
pub(crate) use product::{add_product, product};
pub use random::{random_matrix, shuffled};
pub(crate) use spans::Spans;
pub(crate) use threads::map as map_independent;
pub use threads::with_threads;
pub(crate) use weights::Weights;
