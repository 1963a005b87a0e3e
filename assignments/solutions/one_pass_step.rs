use crate::Matrix;

/// Softmax in one pass: each of t queries meets one more key, with the score s
/// and the value v. A query keeps `top`, its largest score so far; `total`, the
/// sum of `e^(score − top)`; and `sum`, that of `e^(score − top) · value`.
/// They start as −∞, 0 and 0. After the last key, `c = sum / total`.
///
/// `top`, `total` and `s` are 1 × t, `sum` is d_v × t and `v` is d_v × 1.
/// Return the new `top`, `total` and `sum`.
pub fn one_pass_step(top: &Matrix, total: &Matrix, sum: &Matrix, s: &Matrix, v: &Matrix) -> (Matrix, Matrix, Matrix) {
    let new_top = Matrix::from_shape_fn(top.dim(), |at| top[at].max(s[at]));
    let shrink = (top - &new_top).exp();
    let weight = (s - &new_top).exp();
    let (total, sum) = (&shrink * total, &shrink * sum);
    (new_top, total + &weight, sum + &weight * v)
}
