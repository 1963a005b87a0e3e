use crate::{Matrix, scaled_scores, softmax, softmax_backward};

/// The backward pass of scaled attention, `C = V softmax(Kᵀ Q / √d_k)`, given the gradient of C.
///
/// Return the gradients of `k`, `v` and `q`, in that order, each with the shape of its matrix.
pub fn attention_backward(k: &Matrix, v: &Matrix, q: &Matrix, d_c: &Matrix) -> (Matrix, Matrix, Matrix) {
    let weights = softmax(&scaled_scores(k, q));
    let d_scores = softmax_backward(&weights, &v.t().dot(d_c));
    let d_dots = d_scores / (k.nrows() as f32).sqrt();
    (q.dot(&d_dots.t()), d_c.dot(&weights.t()), k.dot(&d_dots))
}
