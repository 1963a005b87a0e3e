use ndarray::Axis;

use crate::{Matrix, softmax};

/// The probabilities to sample from. In each column of
/// `softmax(logits / temperature)`, keep the fewest likeliest tokens that add up
/// to at least `p`, make the rest 0, and divide by the sum. Of equal tokens, the
/// upper row is kept first.
///
/// `logits` is vocabulary × t. Return the same shape.
pub fn top_p(logits: &Matrix, temperature: f32, p: f32) -> Matrix {
    let mut kept = softmax(&(logits / temperature));
    for mut column in kept.columns_mut() {
        let mut order: Vec<usize> = (0..column.len()).collect();
        order.sort_by(|&a, &b| column[b].total_cmp(&column[a]));
        let mut before = 0.0;
        for i in order {
            let own = column[i];
            column[i] = if before < p { own } else { 0.0 };
            before += own;
        }
    }
    &kept / &kept.sum_axis(Axis(0))
}
