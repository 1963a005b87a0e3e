//! Back through `W_O [C_1; …; C_h]`.

use super::attention::attend_backward;
use crate::engine::{BackwardPass, Matrix, View};
use crate::error::Result;
use crate::steps::{IfAny, MultiHead, MultiHeadWorking};

impl MultiHead {
    pub(crate) fn backward_with(
        &self,
        working: &MultiHeadWorking,
        d_output: &View,
        gradient: &mut Self,
        pass: &mut BackwardPass,
    ) -> Result<(Matrix, Matrix)> {
        let MultiHeadWorking { alpha, c, k, v, q, x, x_prime, scoring, bands, .. } = working;
        let d_c = self.w_o.backward_if_any(c, d_output, &mut gradient.w_o)?; // dC = W_Oᵀ doutput, or doutput
        // Head l gets the l-th band of dC's rows, and `each_head` stacks what the heads return into dK, dV and dQ.
        let [d_keys, d_values, d_queries] =
            pass.each_head(bands, [k, v, q], alpha, &d_c, |kvq, alpha_l, d_c_l, l| {
                attend_backward(kvq, alpha_l, d_c_l, &scoring.at(l)) // dK_l, dV_l and dQ_l; the pass keeps dscores_l
            })?;
        let (d_keys, d_queries) = self.turn.backward(d_keys, d_queries, bands)?; // nothing, until lesson 20
        let from_keys = self.w_k.backward(x, &d_keys, &mut gradient.w_k)?; // W_Kᵀ dK
        let from_values = self.w_v.backward(x, &d_values, &mut gradient.w_v)?; // W_Vᵀ dV
        let d_x_prime = self.w_q.backward(x_prime, &d_queries, &mut gradient.w_q)?; // dX' = W_Qᵀ dQ
        Ok((from_keys + from_values, d_x_prime)) // dX = W_Kᵀ dK + W_Vᵀ dV
    }
}
