//! What the explorer's script is given. `types.js` describes it from the other side.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use ndarray::s;
use serde_json::{Value, json};

use super::subject::{Attention, Subject};
use crate::engine::Matrix;
use crate::error::Result;
use crate::locale::{Catalogue, Language, t};
use crate::parts::Head;
use crate::plot::canvas::shortened;
use crate::plot::cells::labels;
use crate::steps::{AttentionWorking, scores};

/// Weights in one page, which keeps it under 2 MB: 34 tokens for t5-small's 144 heads.
const MOST_WEIGHTS: usize = 170_000;
const MOST_TOKENS: usize = 64;
/// The most heads of a block; and the most blocks, or twice as many in a model with one kind of attention.
const MOST_HEADS: usize = 16;
const VALUE_ROWS: usize = 4;

static WORDS: Catalogue = Catalogue::new(&[include_str!("../../../locales/zh/messages/explorer.po")]);

/// The current language, as HTML names it.
pub(super) fn language() -> &'static str {
    match Language::current() {
        Language::English => "en",
        Language::Chinese => "zh-CN",
    }
}

/// The messages that the current language words differently.
fn words() -> BTreeMap<&'static str, &'static str> {
    let pairs = WORDS.chinese().keys().map(|english| (english.as_str(), WORDS.text(english)));
    pairs.filter(|(english, text)| english != text).collect()
}

fn most_blocks(subject: &Subject) -> usize {
    if subject.attentions.len() == 1 { 2 * MOST_HEADS } else { MOST_HEADS }
}

pub(super) fn data(subject: &Subject, first: Head) -> Result<Value> {
    let layers = subject.attentions.iter().flat_map(|attention| attention.layers.iter().take(most_blocks(subject)));
    let heads: usize = layers.map(|layer| layer.alpha.len().min(MOST_HEADS)).sum();
    let most = (MOST_WEIGHTS / heads.max(1)).isqrt().min(MOST_TOKENS);
    let mut kinds = Vec::new();
    for Attention { kind, about, layers, keys, queries, reads } in &subject.attentions {
        let mut blocks = Vec::new();
        for (block, layer) in layers.iter().take(most_blocks(subject)).enumerate() {
            let is_off = |head| subject.heads_off.contains(&Head::new(*kind, block, head));
            let shown = (0..layer.alpha.len().min(MOST_HEADS)).map(|n| head(&layer.head(n)?, is_off(n), most));
            blocks.push(shown.collect::<Result<Vec<_>>>()?);
        }
        kinds.push(json!({
            "name": kind.to_string(), "about": about, "keys": labels(keys, most), "allKeys": keys.len(),
            "queries": labels(queries, most), "reads": labels(reads, most), "blocks": blocks,
        }));
    }
    let kind = subject.attentions.iter().position(|attention| attention.kind == first.kind).unwrap_or_default();
    Ok(json!({
        "language": language(), "words": words(),
        "caption": subject.caption, "notes": notes(subject, heads, most), "first": [kind, first.block, first.head],
        "kinds": kinds, "likeliest": subject.likeliest[..most.min(subject.likeliest.len())],
    }))
}

fn head(working: &AttentionWorking, is_off: bool, most: usize) -> Result<Value> {
    let cut = |x: &Matrix, rows: usize| packed(&x.slice(s![..rows.min(x.nrows()), ..most.min(x.ncols())]).to_owned());
    let (dots, final_scores) = (scores(&working.k, &working.q)?, working.scores()?);
    let scaled = working.scoring.scaled(dots.clone(), working.k.nrows());
    let has_bias = final_scores.iter().zip(&scaled).any(|(score, scaled)| score.is_finite() && score != scaled);
    Ok(json!({
        "dots": cut(&dots, most), "scores": cut(&final_scores, most), "alpha": cut(&working.alpha, most),
        "v": cut(&working.v, VALUE_ROWS), "c": cut(&working.c, VALUE_ROWS),
        "width": working.v.nrows(), "divisor": working.divisor(), "hasBias": has_bias, "isOff": is_off,
    }))
}

fn notes(subject: &Subject, heads: usize, most: usize) -> Vec<String> {
    let Subject { attentions, lengths, note, unknown, heads_off, .. } = subject;
    let mut notes = Vec::from_iter(note.clone());
    if !unknown.is_empty() {
        notes.push(shortened(&t!("Not in the model's vocabulary: {tokens}", tokens = unknown.join(" ")), 300));
    }
    if !heads_off.is_empty() {
        let names: Vec<String> = heads_off.iter().map(Head::to_string).collect();
        notes.push(shortened(&t!("Switched off: {heads}", heads = names.join(", ")), 300));
    }
    match lengths[..] {
        [(tokens, all)] if all > most => notes.push(t!(
            "Shown: the first {most} of {all} {tokens}. A query's arithmetic has one row for all of the other keys.",
            most,
            all,
            tokens
        )),
        [(source, all_m), (target, all_t)] if all_m.max(all_t) > most => notes.push(t!(
            "Shown: the first {m} of {all_m} {source} and {t} of {all_t} {target}. A query's arithmetic has one row \
             for all of the other keys.",
            m = all_m.min(most),
            all_m,
            source,
            t = all_t.min(most),
            all_t,
            target
        )),
        _ => {}
    }
    let all: usize = attentions.iter().flat_map(|attention| &attention.layers).map(|layer| layer.alpha.len()).sum();
    if heads < all {
        notes.push(t!(
            "Shown: {heads} of {all} heads, which are the first {n} heads of the first {blocks} blocks.",
            heads,
            all,
            n = MOST_HEADS,
            blocks = most_blocks(subject)
        ));
    }
    notes
}

/// A matrix row by row as 16-bit multiples of `step`. The lowest 16-bit number stands for −∞.
fn packed(x: &Matrix) -> Value {
    let step = x.iter().filter(|x| x.is_finite()).fold(1e-9, |most, x| x.abs().max(most)) / f32::from(i16::MAX);
    let bytes: Vec<u8> = x.iter().flat_map(|x| ((x / step).round() as i16).to_le_bytes()).collect();
    json!([x.ncols(), step, BASE64_STANDARD.encode(bytes)])
}
