//! What the book's live figures need beyond the API. Any release may change it.

use serde_json::Value;

use crate::engine::Matrix;
use crate::error::Result;
pub use crate::generate::Sampling;
pub use crate::locale::{Catalogue, Language};
use crate::steps::AttentionWorking;
use crate::text::BytePairs;
use crate::translate::Translator;

/// From a checkpoint's two files, so that a page fetches only the model that it shows.
pub fn translator(name: &str, json: &[u8], weights: &'static [u8]) -> Result<Translator> {
    Translator::from_bytes(name, json, weights)
}

/// A head as the explorer's views take it.
pub fn head(working: &AttentionWorking, is_off: bool, write: fn(&Matrix) -> Value) -> Result<Value> {
    crate::plot::explorer::data::head(working, is_off, usize::MAX, write)
}

/// The token of each merge that changes this text, in order.
pub fn merges_made(pairs: &BytePairs, text: &str) -> Vec<usize> {
    pairs.stages(text).into_iter().filter_map(|(made, _)| made).collect()
}
