//! A model's input: token ids become columns that know their positions.

use super::dropout::Dropout;
use super::position::sinusoids_at;
use super::{Embedding, Norm, NormWorking, norm};
use crate::config::{Config, Positions};
use crate::engine::random::Init;
use crate::engine::{AttentionKind, Matrix, Pass, check};
use crate::error::Result;
use crate::limits::at_most;

/// `X = dropout(√d E[:, ids] + P)`. The bare model has only `E[:, ids]`, and BERT has two things more.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Input {
    /// The stack that it feeds.
    kind: AttentionKind,
    config: Config,
    /// P, where positions are learned: a second embedding, whose tokens are the places 0, 1, 2, ….
    pub(crate) positions: Option<Embedding>,
    /// BERT adds column 0 to every token. Column 1 would mark a second sentence.
    pub(crate) sentences: Option<Embedding>,
    /// BERT norms the sum.
    pub(crate) norm: Option<Norm>,
}

#[derive(Clone, Debug)]
pub(crate) struct InputWorking {
    ids: Vec<usize>,
    places: Vec<usize>,
    norm: Option<NormWorking>,
    dropout: Dropout,
}

impl Input {
    pub(crate) fn build(config: &Config, kind: AttentionKind, init: &mut Init) -> Self {
        let positions =
            (config.positions == Positions::Learned).then(|| Embedding::small(config, config.context, init));
        Self { kind, config: config.clone(), positions, sentences: None, norm: None }
    }

    pub(crate) fn forward(&self, e: &Embedding, ids: &[usize], pass: &mut Pass) -> Result<(Matrix, InputWorking)> {
        let places = self.places(ids, pass)?;
        for embedding in [Some(e), self.positions.as_ref(), self.sentences.as_ref()].into_iter().flatten() {
            check::equal("embedding", ("a table's rows", embedding.table.dim().0), ("the width", self.config.width))?;
        }
        let mut x = e.forward(ids)? * self.config.embedding_factor(); // √d E[:, ids]
        if self.config.positions == Positions::Sinusoidal {
            x += &sinusoids_at(self.config.width, &places); // + P, as in the paper
        }
        if let Some(p) = &self.positions {
            x += &p.forward(&places)?; // + P[:, places], as in GPT-2 and BERT
        }
        if let Some(a) = &self.sentences {
            x += &a.forward(&vec![0; ids.len()])?; // + a
        }
        let (x, norm) = norm::forward_if_any(self.norm.as_ref(), x)?;
        let dropout = Dropout::draw(self.config.dropout, pass);
        Ok((dropout.apply(x), InputWorking { ids: ids.to_vec(), places, norm, dropout }))
    }

    /// A sum hands its gradient to every term. Sinusoids have nothing to learn.
    pub(crate) fn backward(
        &self,
        e: &Embedding,
        InputWorking { ids, places, norm, dropout }: &InputWorking,
        d_x: Matrix,
        (gradient, d_e): (&mut Self, &mut Embedding),
    ) -> Result<()> {
        let d_sum =
            norm::backward_if_any(self.norm.as_ref(), norm.as_ref(), dropout.apply(d_x), gradient.norm.as_mut())?;
        if let Some((a, d_a)) = check::matching(self.sentences.as_ref(), gradient.sentences.as_mut())? {
            a.backward(&vec![0; ids.len()], &d_sum, d_a)?; // da += Σ_j dsum_j
        }
        if let Some((p, d_p)) = check::matching(self.positions.as_ref(), gradient.positions.as_mut())? {
            p.backward(places, &d_sum, d_p)?; // dP[:, places] += dsum
        }
        e.backward(ids, &(d_sum * self.config.embedding_factor()), d_e) // dE[:, ids] += √d dsum
    }

    /// Each token's position in its own sentence.
    fn places(&self, ids: &[usize], pass: &mut Pass) -> Result<Vec<usize>> {
        check::length("the model", "the input", ids.len().min(1))?;
        let [places, _] = pass.at(self.kind).positions(ids.len(), ids.len())?;
        let longest = places.iter().max().map_or(0, |last| last + 1);
        at_most("the number of tokens in this model's context", longest, self.config.context).map(|()| places)
    }
}
