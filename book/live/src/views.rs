//! Matrices and heads, in the form that the explorer's views take.

use anyhow::Result;
use serde_json::{Value, json};
use transformer_steps::prelude::*;

const VALUE_ROWS: usize = 4;

/// Row by row. JSON has no −∞, and writes null for it.
pub fn matrix(x: &Matrix) -> Value {
    json!({ "rows": x.rows().into_iter().map(|row| row.to_vec()).collect::<Vec<_>>() })
}

pub fn head(working: &AttentionWorking, is_off: bool) -> Result<Value> {
    let (dots, after, divisor) = (scores(&working.k, &working.q)?, working.scores()?, working.divisor());
    let [v, c] = [&working.v, &working.c].map(|x| matrix(&x.slice(s![..VALUE_ROWS.min(x.nrows()), ..]).to_owned()));
    // No model of the book adds a bias to its scores.
    Ok(json!({
        "dots": matrix(&dots), "scores": matrix(&after), "alpha": matrix(&working.alpha), "v": v, "c": c,
        "width": working.v.nrows(), "divisor": divisor, "hasBias": false, "isOff": is_off,
    }))
}

/// An attention's labels. Only a decoder's queries have `reads`.
pub fn kind(keys: &[String], queries: &[String], reads: &[String]) -> Value {
    json!({ "keys": keys, "allKeys": keys.len(), "queries": queries, "reads": reads })
}
