use crate::{Head, Matrix, alpha, context, project};

/// `Attn(X, X')` for one head, with no scale. The head has the matrices `w_q`, `w_k` and `w_v`.
///
/// `x` is d × m and `x_prime` is d × t. Return d_v × t.
pub fn attention(head: &Head, x: &Matrix, x_prime: &Matrix) -> Matrix {
    let k = project(&head.w_k, x);
    let v = project(&head.w_v, x);
    let q = project(&head.w_q, x_prime);
    context(&v, &alpha(&k, &q))
}
