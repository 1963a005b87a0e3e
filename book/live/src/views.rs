//! Matrices and heads, in the form that the explorer's views take.

use anyhow::Result;
use serde_json::{Value, json};
use transformer_steps::book;
use transformer_steps::prelude::*;

/// Row by row. JSON has no −∞, and writes null for it.
pub fn matrix(x: &Matrix) -> Value {
    json!({ "rows": x.rows().into_iter().map(|row| row.to_vec()).collect::<Vec<_>>() })
}

pub fn head(working: &AttentionWorking, is_off: bool) -> Result<Value> {
    Ok(book::head(working, is_off, matrix)?)
}

/// An attention's labels. Only a decoder's queries have `reads`.
pub fn kind(keys: &[String], queries: &[String], reads: &[String]) -> Value {
    json!({ "keys": keys, "allKeys": keys.len(), "queries": queries, "reads": reads })
}
