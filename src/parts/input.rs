//! A model's input: token ids become columns that know their positions.

use super::Embedding;
use super::dropout::Dropout;
use super::position::sinusoids_at;
use crate::config::{Config, Positions};
use crate::engine::{Matrix, Pass, check};
use crate::error::Result;

#[derive(Clone, Debug)]
pub(crate) struct InputWorking {
    ids: Vec<usize>,
    dropout: Dropout,
}

/// `X = dropout(√d E[:, ids] + P)`. The bare model has only `E[:, ids]`.
pub(crate) fn embed(e: &Embedding, ids: &[usize], config: &Config, pass: &mut Pass) -> Result<(Matrix, InputWorking)> {
    check::length("Transformer", "the source or the target", ids.len().min(1))?;
    let positions = pass.positions(ids.len())?;
    let mut x = e.forward(ids)? * config.embedding_factor();
    if config.positions == Positions::Sinusoidal {
        x += &sinusoids_at(config.width, &positions);
    }
    let dropout = Dropout::draw(config.dropout, pass);
    Ok((dropout.apply(x), InputWorking { ids: ids.to_vec(), dropout }))
}

/// `dE[:, ids] += √d dropout(dX)`. P has nothing to learn.
pub(crate) fn embed_backward(
    e: &Embedding,
    working: &InputWorking,
    config: &Config,
    d_x: Matrix,
    d_e: &mut Embedding,
) -> Result<()> {
    e.backward(&working.ids, &(working.dropout.apply(d_x) * config.embedding_factor()), d_e)
}
