//! Lessons 04 and 10: one sentence in two orders, with the paper's parts on or off.

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use transformer_steps::prelude::*;

use crate::{head, input, views};

#[derive(Deserialize)]
pub struct Question {
    text: String,
    shuffle: u64,
    positions: bool,
    scale: bool,
    mask: bool,
    residual: bool,
}

/// A block around the hand-set head. Its values are padded to all six rows, so that a residual can be added to them.
fn block(question: &Question) -> Result<EncoderBlock> {
    let [w_q, w_k, w_v] = head::hand_set();
    let head = Attention::new(&w_q, &w_k, &concatenate![Axis(0), w_v, Matrix::zeros((3, 6))])?;
    let mut config = Config::bare().sized(6, 1, 1);
    config.residuals = question.residual;
    let mut block = EncoderBlock::seeded(&config, 0)?;
    block.self_attention = MultiHead::new(&[head])?;
    block.self_attention.scale = question.scale;
    block.self_attention.mask = if question.mask { Mask::Causal } else { Mask::None };
    Ok(block)
}

pub fn answer(question: &Question) -> Result<Value> {
    let ((sentence, note), block) = (input::embedded(&question.text)?, block(question)?);
    let m = sentence.labels.len();
    let typed: Vec<usize> = (0..m).collect();
    let mut order = shuffled(0..m, question.shuffle);
    if order == typed {
        order.rotate_left(1);
    }
    let run = |order: &[usize]| -> Result<(Matrix, Value)> {
        let mut x = sentence.x.select(Axis(1), order);
        if question.positions {
            x += &sinusoids(6, m)?;
        }
        let working = block.forward(&x)?;
        let labels: Vec<String> = order.iter().map(|&i| sentence.labels[i].clone()).collect();
        let head = views::head(&working.self_attention.head(0)?, false)?;
        let view = json!({ "kind": views::kind(&labels, &labels, &[]), "head": head, "c": views::matrix(&working.c) });
        Ok((working.c, view))
    };
    let ((c, as_typed), (c_shuffled, as_shuffled)) = (run(&typed)?, run(&order)?);
    let change = (c.select(Axis(1), &order) - c_shuffled).abs().fold(0.0, |most: f32, &entry| most.max(entry));
    Ok(json!({
        "notes": Vec::from_iter(note), "features": Lexicon::course().features(),
        "orders": [as_typed, as_shuffled], "shuffled": order, "change": change,
    }))
}
