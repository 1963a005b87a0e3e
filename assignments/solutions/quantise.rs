use crate::Matrix;

/// Rounds weights to `bits` bits. Each row is one group, with its own
/// `step = max|w| / (2^(bits−1) − 1)`, and each w becomes `round(w / step) · step`.
/// A row of zeros stays zeros. No w lies halfway between two steps.
///
/// `w` is n × d, and `bits` is from 2 to 8. Return n × d.
pub fn quantise(w: &Matrix, bits: usize) -> Matrix {
    let levels = 2_f32.powi(bits as i32 - 1) - 1.0;
    let mut rounded = w.clone();
    for mut group in rounded.rows_mut() {
        let largest = group.fold(0.0_f32, |most, x| most.max(x.abs()));
        let step = if largest > 0.0 { largest / levels } else { 1.0 };
        group.mapv_inplace(|x| (x / step).round() * step);
    }
    rounded
}
