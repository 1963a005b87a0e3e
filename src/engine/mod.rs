//! What lies under the formulas. A step says what to work out; this decides how it is multiplied,
//! batched, cached and shared between threads. Kernels, SIMD, spans and the cache are private to it.

mod cache;
pub(crate) mod check;
mod column;
mod each_block;
mod each_head;
pub(crate) mod entrywise;
mod head;
mod matrix;
pub(crate) mod memory;
mod narrow;
mod packed;
mod packed_product;
mod pass;
mod prefetch;
mod product;
pub(crate) mod random;
mod relative;
mod simd;
pub(crate) mod slices;
mod spans;
mod team;
mod thin_product;
pub(crate) mod threads;
mod tile;
mod tiled_product;
mod vector;
mod weights;

pub(crate) use column::{each_column, each_column_with};
pub use each_block::Working;
pub(crate) use each_block::{Kept, kept};
pub(crate) use each_head::{Bands, Place, band};
pub(crate) use entrywise::each_entry;
pub use head::{AttentionKind, Head};
#[cfg(feature = "language-models")]
pub(crate) use matrix::spread;
pub use matrix::{Matrix, from_columns};
pub(crate) use matrix::{View, add_to_columns, by_columns, change_columns, columns, columns_mut, owned, zeros};
pub(crate) use pass::BackwardPass;
pub use pass::Pass;
pub(crate) use product::{add_product, product};
pub use random::{random_matrix, shuffled};
pub(crate) use relative::RelativePositions;
pub use threads::with_threads;
pub use weights::Weights;
