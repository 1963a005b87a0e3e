//! Pictures. Each shows itself as a notebook cell's last value, and saves as SVG.
//!
//! Weights are drawn as they are stored: a row for each key and a column for each query. A figure
//! that would be too large shows its first tokens, and says what it left out.
//!
//! ```
//! # use transformer_steps::prelude::*;
//! let alpha = from_columns(&[[0.9, 0.1]]);
//! let figure = plot::heatmap(&alpha, &["cat", "milk"], &["it"])?.titled("What “it” looks at");
//! assert!(figure.svg().contains("0.90"));
//! # Ok::<(), Error>(())
//! ```

mod canvas;
mod caption;
mod cells;
mod charts;
pub mod diagram;
pub(crate) mod explorer;
mod figure;
#[cfg(feature = "language-models")]
pub mod language_model;
mod matrices;
mod palette;
mod query;
mod weights;

pub use charts::{bars, curves, loss};
pub use explorer::{Page, explorer, explorer_from};
pub use figure::Figure;
pub use matrices::{labelled_matrix, mask, matrix, positions};
pub use query::query;
pub use weights::{all_heads, grid, head, heads, heatmap, lines, panels};
