use ndarray::{Axis, concatenate};

use crate::{Head, Matrix, context, project, scaled_scores, softmax};

/// One head's self-attention for one new token `x`. Append its key and value to
/// those kept from the t tokens before it; then `c = V softmax(Kᵀ q / √d_k)`.
/// Nothing is turned by its position.
///
/// `kept_k` is d_k × t, `kept_v` is d_v × t and `x` is d × 1; t may be 0.
/// Return the new K, the new V, and c, which is d_v × 1.
pub fn cached_step(head: &Head, kept_k: &Matrix, kept_v: &Matrix, x: &Matrix) -> (Matrix, Matrix, Matrix) {
    let append = |kept: &Matrix, new: Matrix| concatenate![Axis(1), kept.view(), new];
    let k = append(kept_k, project(&head.w_k, x));
    let v = append(kept_v, project(&head.w_v, x));
    let q = project(&head.w_q, x);
    let c = context(&v, &softmax(&scaled_scores(&k, &q)));
    (k, v, c)
}
