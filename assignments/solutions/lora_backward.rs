use crate::Matrix;

/// The backward pass of `Y = W X + s B A X`, given the gradient of Y.
/// W is frozen, and gets no gradient.
///
/// `a` is r × d, `b` is n × r, `x` is d × m and `d_y` is n × m. Return the
/// gradients of `a` and `b`, in that order, each with the shape of its matrix.
pub fn lora_backward(a: &Matrix, b: &Matrix, s: f32, x: &Matrix, d_y: &Matrix) -> (Matrix, Matrix) {
    let d_change = d_y * s;
    let d_b = d_change.dot(&a.dot(x).t());
    let d_a = b.t().dot(&d_change).dot(&x.t());
    (d_a, d_b)
}
