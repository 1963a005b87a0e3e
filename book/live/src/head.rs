//! Lessons 01 to 03: the hand-set head, with matrices to edit and a query to drag.

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use transformer_steps::prelude::*;

use crate::locale::t;
use crate::{input, views};

const LARGEST_ENTRY: f32 = 99.0;

#[derive(Deserialize)]
pub struct Question {
    /// The tokens that are looked at, and the one that looks.
    text: String,
    asking: String,
    /// W_Q, W_K and W_V, once they have been edited. An empty entry is None.
    weights: Option<[Vec<[Option<f32>; 6]>; 3]>,
    /// Where the query was dragged to.
    query: Option<[f32; 2]>,
}

/// Lesson 01's W_Q, W_K and W_V.
pub fn hand_set() -> [Matrix; 3] {
    [
        array![[0.0, 0.0, 0.0, 0.0, 4.0, 0.0], [0.0, 0.0, 0.0, 4.0, 0.0, 0.0]],
        array![[0.0, 1.0, 0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0, 0.0, 0.0]],
        Matrix::eye(6).slice(s![..3, ..]).to_owned(),
    ]
}

pub fn answer(question: Question) -> Result<Value> {
    let ((seen, note), (asking, _)) = (input::embedded(&question.text)?, input::embedded(&question.asking)?);
    let typed =
        |rows: Vec<[Option<f32>; 6]>| Matrix::from_shape_fn((rows.len(), 6), |(r, c)| rows[r][c].unwrap_or(f32::NAN));
    let weights = question.weights.map_or_else(hand_set, |weights| weights.map(typed));
    for (name, w) in ["W_Q", "W_K", "W_V"].into_iter().zip(&weights) {
        let is_fine = w.iter().all(|entry| entry.abs() <= LARGEST_ENTRY);
        ensure!(
            is_fine,
            t!("Each entry of {name} must be a number from −{most} to {most}.", name, most = LARGEST_ENTRY)
        );
    }
    let [w_q, w_k, w_v] = &weights;
    let working = match question.query {
        // A dragged query comes from no word, so it passes through W_Q = I.
        Some(q) => Attention::new(&Matrix::eye(2), w_k, w_v)?.forward(&seen.x, &from_columns(&[q]))?,
        None => Attention::new(w_q, w_k, w_v)?.forward(&seen.x, &asking.x)?,
    };
    let lexicon = Lexicon::course();
    Ok(json!({
        "notes": Vec::from_iter(note), "features": lexicon.features(), "words": lexicon.words(),
        "weights": weights.each_ref().map(views::matrix),
        "k": views::matrix(&working.k), "q": views::matrix(&working.q),
        "kind": views::kind(&seen.labels, &asking.labels, &[]), "head": views::head(&working, false)?,
    }))
}
