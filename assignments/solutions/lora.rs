use crate::Matrix;

/// A projection with LoRA beside it: `Y = W X + s B A X`.
///
/// `w` is n × d, `a` is r × d, `b` is n × r and `x` is d × m. Return n × m.
pub fn lora(w: &Matrix, a: &Matrix, b: &Matrix, s: f32, x: &Matrix) -> Matrix {
    let change = b.dot(&a.dot(x));
    w.dot(x) + change * s
}
