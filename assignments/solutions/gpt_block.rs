use ndarray::{Axis, concatenate};

use crate::{Head, Matrix, causal_weights, context, dense, layer_norm, project, scaled_scores};

/// A GPT block: `C = X + SelfAttention(norm(X))`, `S = C + Dense(norm(C))`.
/// Each head has the scale and the causal mask. They are stacked, with no W_O.
///
/// `gains` and `biases` are d × 2: column 0 is for the first norm, and column 1
/// for the second. `x` is d × t. Return S, which is d × t.
pub fn gpt_block(heads: &[Head], w_u: &Matrix, gains: &Matrix, biases: &Matrix, x: &Matrix) -> Matrix {
    let column = |both: &Matrix, n: usize| both.select(Axis(1), &[n]);
    let norm = |x: &Matrix, n: usize| layer_norm(x, &column(gains, n), &column(biases, n));
    let (input, mut stacked) = (norm(x, 0), Matrix::zeros((0, x.ncols())));
    for head in heads {
        let [q, k, v] = [&head.w_q, &head.w_k, &head.w_v].map(|w| project(w, &input));
        let alpha = causal_weights(&scaled_scores(&k, &q));
        stacked = concatenate![Axis(0), stacked, context(&v, &alpha)];
    }
    let c = x + &stacked;
    &c + &dense(w_u, &norm(&c, 1))
}
