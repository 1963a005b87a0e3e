use crate::{Matrix, softmax};

/// The mean of `−ln p` over the answer's tokens alone, its end token counted.
/// `ids` has m tokens: the question, and from `ids[start]` on the answer, whose
/// last is the end token. Neither part is empty.
///
/// `logits` is vocabulary × m, and its column j predicts token j + 1.
/// Return one number.
pub fn answer_loss(logits: &Matrix, ids: &[usize], start: usize) -> f32 {
    let p = softmax(logits);
    let answer = start..ids.len();
    let count = answer.len();
    let total: f32 = answer.map(|at| -p[[ids[at], at - 1]].ln()).sum();
    total / count as f32
}
