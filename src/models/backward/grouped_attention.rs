//! Back through attention with shared keys and rotary positions.

use crate::engine::{BackwardPass, Matrix, View, check, owned};
use crate::error::Result;
use crate::models::grouped_attention::Grouped;
use crate::parts::rotary::BACKWARDS;
use crate::steps::backward::attention::attend_backward;
use crate::steps::{MultiHead, MultiHeadWorking};

impl Grouped {
    pub(super) fn backward(
        &self,
        layer: &MultiHead,
        working: &MultiHeadWorking,
        positions: &[usize],
        d_output: &View,
        gradient: &mut MultiHead,
        pass: &mut BackwardPass,
    ) -> Result<Matrix> {
        let MultiHeadWorking { alpha, c, k, v, q, x, scoring, bands, .. } = working;
        let d_c = match check::matching(layer.w_o.as_ref(), gradient.w_o.as_mut())? {
            Some((w_o, d_w_o)) => w_o.backward(c, d_output, d_w_o)?, // dC = W_Oᵀ doutput
            None => owned(d_output),
        };
        // K_n and V_n served several heads, so dK_n and dV_n are the sums of what those heads hand back.
        let [d_k, d_v, d_q] = pass.each_head(bands, [k, v, q], alpha, &d_c, |kvq, alpha_l, d_c_l, l| {
            attend_backward(kvq, alpha_l, d_c_l, &scoring.at(l))
        })?;
        let d_k = self.turned(d_k, positions, BACKWARDS)?; // a turn's transpose is the opposite turn
        let d_q = self.turned(d_q, positions, BACKWARDS)?;
        let from_keys = layer.w_k.backward(x, &d_k, &mut gradient.w_k)?; // W_Kᵀ dK
        let from_values = layer.w_v.backward(x, &d_v, &mut gradient.w_v)?; // W_Vᵀ dV
        Ok(from_keys + from_values + layer.w_q.backward(x, &d_q, &mut gradient.w_q)?) // + W_Qᵀ dQ
    }
}
