//! One self-contained page to explore all of a model's attention.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use ndarray::s;
use serde_json::{Value, json};

use super::canvas::shortened;
use super::cells::labels;
use super::figure::{escaped, show};
use crate::engine::Matrix;
use crate::error::{Error, Result};
use crate::parts::{AttentionKind, Head};
use crate::steps::scores;
use crate::translate::Explanation;

const KINDS: [AttentionKind; 3] = [AttentionKind::Cross, AttentionKind::Encoder, AttentionKind::Decoder];
/// Weights in one page, which keeps it under 2 MB: 34 tokens for t5-small's 144 heads.
const MOST_WEIGHTS: usize = 170_000;
const MOST_TOKENS: usize = 64;
/// The most blocks, and the most heads of a block.
const MOST_HEADS: usize = 16;
const VALUE_ROWS: usize = 4;

/// The explorer. It shows itself as a cell's last value, and saves as a page that needs no network.
#[derive(Clone, PartialEq, Eq)]
#[must_use = "a page shows only as a cell's last value, with no semicolon after it"]
pub struct Page {
    fragment: String,
}

/// A page on which to pick any head, point at a token, and open one query's arithmetic.
pub fn explorer(explanation: &Explanation) -> Result<Page> {
    let layers = |kind| explanation.working.attention(kind).into_iter().take(MOST_HEADS).collect::<Vec<_>>();
    let heads: usize = KINDS.into_iter().flat_map(layers).map(|layer| layer.alpha.len().min(MOST_HEADS)).sum();
    let most = (MOST_WEIGHTS / heads.max(1)).isqrt().min(MOST_TOKENS);
    let mut kinds = Vec::new();
    for kind in KINDS {
        let (keys, queries) = (labels(&explanation.keys(kind), most), labels(&explanation.queries(kind), most));
        let mut blocks = Vec::new();
        for layer in layers(kind) {
            let head = |head| -> Result<Value> {
                let working = layer.head(head)?;
                let cut = |x: &Matrix, rows: usize, columns: usize| {
                    packed(&x.slice(s![..rows.min(x.nrows()), ..columns.min(x.ncols())]).to_owned())
                };
                Ok(json!({
                    "dots": cut(&scores(&working.k, &working.q)?, most, most),
                    "scores": cut(&working.scores()?, most, most),
                    "alpha": cut(&working.alpha, most, most),
                    "v": cut(&working.v, VALUE_ROWS, most),
                    "c": cut(&working.c, VALUE_ROWS, most),
                    "width": working.v.nrows(),
                }))
            };
            blocks.push((0..layer.alpha.len().min(MOST_HEADS)).map(head).collect::<Result<Vec<_>>>()?);
        }
        kinds.push(json!({ "name": kind.to_string(), "keys": keys, "queries": queries, "blocks": blocks }));
    }
    let (m, t) = (explanation.source_tokens.len(), explanation.target_tokens.len());
    let mut notes = Vec::new();
    if m.max(t) > most {
        let shown = format!("the first {} of {m} source tokens and {} of {t} target tokens", m.min(most), t.min(most));
        notes.push(format!("Shown: {shown}. The rest are left out, so the weights shown may sum to less than 1."));
    }
    let all_heads: usize =
        KINDS.iter().flat_map(|&kind| explanation.working.attention(kind)).map(|layer| layer.alpha.len()).sum();
    if heads < all_heads {
        notes.push(format!(
            "Shown: {heads} of {all_heads} heads; blocks and heads after the first {MOST_HEADS} are left out."
        ));
    }
    if !explanation.translation.unknown.is_empty() {
        notes.push(shortened(
            &format!("Not in the model's vocabulary: {}", explanation.translation.unknown.join(" ")),
            300,
        ));
    }
    let data = json!({ "translation": shortened(&explanation.translation.text, 600), "notes": notes, "kinds": kinds });
    let last_block = explanation.working.decoder.blocks.len().saturating_sub(1);
    let still = super::head(explanation, Head::new(AttentionKind::Cross, last_block, 0))?.html();
    let script = include_str!("explorer.js").replace("/* explorer.css */", include_str!("explorer.css"));
    // Where the script cannot run, the element stays an unknown tag and its children show.
    let fragment = format!(
        "<attention-explorer data-lm-suppress-shortcuts=\"true\" data-attention=\"{}\">{still}<p>This is a still picture, because \
         scripts are off. In a notebook, run the cell to explore every head.</p></attention-explorer>\n<script>{script}</script>",
        escaped(&data.to_string())
    );
    Ok(Page { fragment })
}

/// A matrix row by row as 16-bit multiples of `step`. The lowest 16-bit number stands for −∞.
fn packed(x: &Matrix) -> Value {
    let step = x.iter().filter(|x| x.is_finite()).fold(1e-9, |most, x| x.abs().max(most)) / f32::from(i16::MAX);
    let bytes: Vec<u8> = x.iter().flat_map(|x| ((x / step).round() as i16).to_le_bytes()).collect();
    json!([x.ncols(), step, BASE64_STANDARD.encode(bytes)])
}

impl Page {
    /// The whole HTML document.
    pub fn html(&self) -> String {
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
             <link rel=\"icon\" href=\"data:,\"><title>Attention explorer</title></head><body>\n{}\n</body></html>\n",
            self.fragment
        )
    }

    /// Writes the page to a file, replacing any that is there.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        std::fs::write(&path, self.html()).map_err(Error::io(path.as_ref()))
    }

    /// Called by the notebook kernel for a cell's last value.
    pub fn evcxr_display(&self) {
        show(&self.fragment);
    }
}

impl std::fmt::Debug for Page {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Page({} bytes; to see it, end the cell with it, after a `?`)", self.fragment.len())
    }
}
