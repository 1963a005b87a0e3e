use crate::Matrix;

/// The paper's position vectors. For the position p and r = 0, 1, 2, …, both counting from 0:
/// `P[2r, p] = sin(p / 10000^(2r/d))` and `P[2r + 1, p] = cos(p / 10000^(2r/d))`.
///
/// Return d × m. `d` may be odd.
pub fn positions(d: usize, m: usize) -> Matrix {
    Matrix::from_shape_fn((d, m), |(row, p)| {
        let angle = p as f32 / 10000_f32.powf((row / 2 * 2) as f32 / d as f32);
        if row % 2 == 0 { angle.sin() } else { angle.cos() }
    })
}
