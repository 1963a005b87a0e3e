//! Llama's self-attention. Read it beside `steps/multi_head.rs`: K and V have fewer rows, and two lines are new.

use crate::engine::{Matrix, View, owned};
use crate::error::Result;
use crate::parts::Pass;
use crate::parts::rotary::{FORWARDS, turn};
use crate::parts::scoring::Scoring;
use crate::steps::attention::attend;
use crate::steps::{MultiHead, MultiHeadWorking};

/// h heads of queries share g heads of keys and values, so the cache is h / g times smaller.
///
/// `C_l = V_n softmax(K_nᵀ Q_l)` with `n = ⌊l g / h⌋`, counting from 0
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Grouped {
    pub d_k: usize,
    pub rotary_base: Option<u32>,
}

impl Grouped {
    pub fn forward(&self, layer: &MultiHead, x: &View, pass: &mut Pass) -> Result<MultiHeadWorking> {
        let k = layer.w_k.forward(x)?; // [K_1; …; K_g] = W_K X
        let v = layer.w_v.forward(x)?; // [V_1; …; V_g] = W_V X
        let q = layer.w_q.forward(x)?; // [Q_1; …; Q_h] = W_Q X
        let positions = pass.positions(x.ncols())?;
        let k = self.turned(k, &positions, FORWARDS)?; // new: each key is turned by its position,
        let q = self.turned(q, &positions, FORWARDS)?; // and so is each query
        let scoring = Scoring::new(layer.scale, layer.mask);
        let split = pass.split(layer.heads, [&k, &v, &q])?; // band l of Q gets band n of K and V
        let (alpha, c_of_each) = split.each_head(|[k, v, q], l| attend(k, v, q, &scoring.at(l)))?; // C_1, …, C_h
        let c = split.one_above_another(c_of_each); // C = [C_1; …; C_h]
        let mixed = if let Some(w_o) = &layer.w_o { Some(w_o.forward(&c)?) } else { None }; // W_O C
        let (bands, x, x_prime) = (split.bands, owned(x), owned(x));
        Ok(MultiHeadWorking { alpha, c, mixed, k, v, q, x, x_prime, scoring, bands })
    }

    pub fn turned(&self, heads: Matrix, positions: &[usize], direction: f32) -> Result<Matrix> {
        if let Some(base) = self.rotary_base { turn(heads, self.d_k, positions, base, direction) } else { Ok(heads) }
    }
}
