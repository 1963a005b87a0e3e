use crate::Matrix;

/// Rotary positions for one head's keys or queries. Column j is at the position
/// `p = start + j`. For r = 0, 1, … below d_k/2, its entries a in row r and b in
/// row r + d_k/2 are turned by `θ = p / base^(2r/d_k)`: they become
/// `a cos θ − b sin θ` and `a sin θ + b cos θ`.
///
/// `x` is d_k × m, and d_k is even. Return d_k × m.
pub fn rotary(x: &Matrix, start: usize, base: f32) -> Matrix {
    let (d_k, mut turned) = (x.nrows(), x.clone());
    for j in 0..x.ncols() {
        for r in 0..d_k / 2 {
            let angle = (start + j) as f32 / base.powf((2 * r) as f32 / d_k as f32);
            let (a, b) = ([r, j], [r + d_k / 2, j]);
            turned[a] = x[a] * angle.cos() - x[b] * angle.sin();
            turned[b] = x[a] * angle.sin() + x[b] * angle.cos();
        }
    }
    turned
}
