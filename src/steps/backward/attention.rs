//! Back through `C = Attn(X, X')`.

use super::alpha::{scores_backward, softmax_backward};
use super::context::context_vectors_backward;
use crate::engine::{Matrix, View};
use crate::error::Result;
use crate::parts::Scoring;
use crate::steps::{Attention, AttentionWorking};

impl Attention {
    /// Back through attending, then through projecting. Returns the gradients of X and of X'.
    pub fn backward(&self, working: &AttentionWorking, d_c: &View, gradient: &mut Self) -> Result<(Matrix, Matrix)> {
        let AttentionWorking { k, v, q, alpha, x, x_prime, scoring, .. } = working;
        let [d_keys, d_values, d_queries, _] = attend_backward([k, v, q], alpha, d_c, scoring)?;
        let from_keys = self.w_k.backward(x, &d_keys, &mut gradient.w_k)?; // W_Kᵀ dK
        let from_values = self.w_v.backward(x, &d_values, &mut gradient.w_v)?; // W_Vᵀ dV
        let d_x_prime = self.w_q.backward(x_prime, &d_queries, &mut gradient.w_q)?; // dX' = W_Qᵀ dQ
        Ok((from_keys + from_values, d_x_prime)) // X made both keys and values, so dX has two terms
    }
}

/// The gradients of K, V and Q; and of the scores, which only a bias on the scores needs (lesson 15).
/// A masked score has weight 0, so its gradient is 0 with no more said.
pub(super) fn attend_backward(kvq: [&View; 3], alpha: &View, d_c: &View, scoring: &Scoring) -> Result<[Matrix; 4]> {
    let [k, v, q] = kvq;
    let (d_values, d_alpha) = context_vectors_backward(v, alpha, d_c)?; // back through C = V alpha
    let d_scores = softmax_backward(alpha, &d_alpha)?; // back through alpha = softmax(scores)
    let (d_keys, d_queries) = scores_backward(k, q, &d_scores)?; // back through scores = Kᵀ Q
    let d_keys = scoring.scaled(d_keys, k.nrows()); // dK / √d_k, if the scores were scaled
    let d_queries = scoring.scaled(d_queries, k.nrows()); // and dQ / √d_k
    Ok([d_keys, d_values, d_queries, d_scores])
}
