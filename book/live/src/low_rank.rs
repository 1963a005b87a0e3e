//! Lesson 23: how much of a wanted change B A can make, at a given rank.

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use transformer_steps::parts::Lora;
use transformer_steps::prelude::*;

use crate::locale::t;
use crate::views;

const SIDE: usize = 8;
const STEPS: usize = 600;
const RATE: f32 = 0.03;

#[derive(Deserialize)]
pub struct Question {
    /// The change that W should undergo, row by row.
    wanted: Vec<bool>,
    rank: usize,
}

pub fn answer(&Question { ref wanted, rank }: &Question) -> Result<Value> {
    let fits = wanted.len() == SIDE * SIDE && (1..=SIDE).contains(&rank);
    ensure!(fits, t!("This figure takes 8 × 8 entries, and a rank from 1 to 8."));
    let wanted = Matrix::from_shape_fn((SIDE, SIDE), |(row, column)| f32::from(wanted[SIDE * row + column]));
    // With W = 0 and X = I, the layer's output is B A itself.
    let lora = Lora::new(&(random_matrix(rank, SIDE, 0)? * 0.1), &Matrix::zeros((SIDE, rank)), 1.0)?;
    let (mut layer, x) = (Projection::new(&Matrix::zeros((SIDE, SIDE)))?.with_lora(lora)?, Matrix::eye(SIDE));
    for _ in 0..STEPS {
        let mut gradient = layer.zeroed();
        layer.backward(&x, &(layer.forward(&x)? - &wanted), &mut gradient)?;
        // The first of a layer's weights is W, which stays.
        for ((_, mut w), (_, d_w)) in layer.parameters_mut().into_iter().zip(gradient.parameters()).skip(1) {
            w.scaled_add(-RATE, &d_w);
        }
    }
    let (made, weights) = (layer.forward(&x)?, layer.parameters());
    let [a, b] = [1, 2].map(|index| views::matrix(&weights[index].1.to_owned()));
    let missed = (&made - &wanted).pow2().sum() / wanted.sum().max(1.0);
    Ok(json!({ "notes": [], "a": a, "b": b, "made": views::matrix(&made), "missed": missed }))
}
