//! Making a multi-head layer, and taking it apart.

use super::attention::check_projections;
use crate::config::{Config, Positions, heads_divide};
use crate::engine::random::Init;
use crate::engine::{BackwardPass, Matrix, View, band, check, owned};
use crate::error::{Error, Result};
use crate::parameters::parameters;
use crate::parts::{Mask, Pass, Turn};
use crate::steps::{Attention, AttentionWorking, MultiHead, MultiHeadWorking, Projection};

parameters!(MultiHead: w_q, w_k, w_v, w_o);

impl MultiHeadWorking {
    /// One head's keys, values, queries, weights and context vectors; in a batch, for the first sentence.
    pub fn head(&self, head: usize) -> Result<AttentionWorking> {
        check_head(head, self.bands.count().min(self.alpha.len()))?;
        check::shape("multi-head attention", "C", &self.c, (self.bands.rows_of_c(&self.v), self.q.ncols()))?;
        let (keys, queries, place) = self.bands.pieces(0, head);
        Ok(AttentionWorking {
            k: owned(&keys.of(&self.k)),
            v: owned(&keys.of(&self.v)),
            q: owned(&queries.of(&self.q)),
            alpha: self.alpha[head].clone(),
            c: owned(&queries.of(&self.c)),
            x: owned(&keys.tokens_of(&self.x)),
            x_prime: owned(&queries.tokens_of(&self.x_prime)),
            scoring: self.scoring.at(place),
        })
    }
}

impl MultiHead {
    /// Keys and values come from `x`, queries from `x_prime`.
    pub fn forward(&self, x: &View, x_prime: &View) -> Result<MultiHeadWorking> {
        self.forward_with(x, x_prime, &mut Pass::new())
    }

    /// Back through W_O, each head's band, and the three projections. Returns the gradients of X
    /// and of X'.
    pub fn backward(
        &self,
        working: &MultiHeadWorking,
        d_output: &View,
        gradient: &mut Self,
    ) -> Result<(Matrix, Matrix)> {
        self.backward_with(working, d_output, gradient, &mut BackwardPass::default())
    }

    /// Stacks single heads. They need the same shapes, scale and mask.
    pub fn new(heads: &[Attention]) -> Result<Self> {
        let [first, ..] = heads else { return Err(Error::Setting("multi-head needs at least one head".into())) };
        if let Some(odd) = heads.iter().position(|head| (head.scale, head.mask) != (first.scale, first.mask)) {
            return Err(Error::Setting(format!("multi-head: head {odd} has another scale or mask than head 0")));
        }
        let stacked =
            |pick: fn(&Attention) -> &Projection| Projection::stacked(&heads.iter().map(pick).collect::<Vec<_>>());
        let (w_q, w_k, w_v) = (stacked(|head| &head.w_q)?, stacked(|head| &head.w_k)?, stacked(|head| &head.w_v)?);
        let (scale, mask, heads) = (first.scale, first.mask, heads.len());
        Ok(Self { w_q, w_k, w_v, w_o: None, scale, mask, heads, key_heads: heads, turn: Turn::default() })
    }

    /// A bare layer with random weights. Each head has `width / heads` rows.
    pub fn seeded(width: usize, heads: usize, seed: u64) -> Result<Self> {
        let config = Config { width, heads, ..Config::bare().sized(1, 1, 1) };
        config.validate()?;
        Ok(Self::build(&config, Mask::None, &mut Init::seeded(seed)))
    }

    pub(crate) fn build(config: &Config, mask: Mask, init: &mut Init) -> Self {
        let mut projection = |rows| Projection::build(config.width, rows, config.biases, init);
        let [w_q, w_k, w_v] = [config.width, config.key_rows(), config.key_rows()].map(&mut projection);
        let w_o = config.w_o.then(|| projection(config.width));
        let (heads, key_heads) = (config.heads, config.key_heads.unwrap_or(config.heads));
        let base = if let Positions::Rotary { base } = config.positions { Some(base) } else { None };
        Self { w_q, w_k, w_v, w_o, scale: config.scale, mask, heads, key_heads, turn: Turn { base } }
    }

    /// Mixes the stacked heads with a matrix that you type.
    pub fn with_w_o(self, w_o: &View) -> Result<Self> {
        let layer = Self { w_o: Some(Projection::new(w_o)?), ..self };
        layer.check_shapes()?;
        Ok(layer)
    }

    /// h, the number of heads.
    pub fn heads(&self) -> usize {
        self.heads
    }

    /// One head as a layer of its own. Heads count from 0. With rotary positions a head cannot stand alone.
    pub fn head(&self, head: usize) -> Result<Attention> {
        check_head(head, self.heads)?;
        if self.turn.base.is_some() {
            let mend = "run this layer, and ask its working for the head";
            return Err(Error::Setting(format!("a head on its own has no rotary positions; {mend}")));
        }
        let (w_q, shared) =
            (self.w_q.rows(band(self.w_q.outputs(), head, self.heads)), head * self.key_heads / self.heads);
        let [w_k, w_v] = [&self.w_k, &self.w_v].map(|w| w.rows(band(w.outputs(), shared, self.key_heads)));
        Ok(Attention { w_q, w_k, w_v, scale: self.scale, mask: self.mask })
    }

    pub(crate) fn check(&self, x: &View, x_prime: &View, pass: &Pass) -> Result<()> {
        self.check_shapes()?;
        check::tokens("multi-head attention", "X", x, self.w_k.inputs())?;
        check::tokens("multi-head attention", "X'", x_prime, self.w_q.inputs())?;
        pass.check_lengths(x.ncols(), x_prime.ncols())
    }

    fn check_shapes(&self) -> Result<()> {
        let sharing = self.heads / self.key_heads;
        check_projections(&self.w_q, &self.w_k, &self.w_v, sharing)?;
        heads_divide(self.w_k.outputs(), self.key_heads)?;
        heads_divide(self.w_v.outputs(), self.key_heads)?;
        let stacked = sharing * self.w_v.outputs();
        let mixed = self.w_o.as_ref().map_or(stacked, Projection::inputs);
        check::equal("multi-head attention", ("the columns of W_O", mixed), ("the stacked heads' rows", stacked))
    }
}

fn check_head(head: usize, heads: usize) -> Result<()> {
    if head >= heads {
        return Err(Error::Setting(format!("there is no head {head} among {heads} heads, which count from 0")));
    }
    Ok(())
}
