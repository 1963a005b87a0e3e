use crate::{Matrix, project};

/// The bare dense layer: `u_j = ReLU(W_U c_j)`.
///
/// `w_u` is n × d and `c` is d × m. Return n × m.
pub fn dense(w_u: &Matrix, c: &Matrix) -> Matrix {
    project(w_u, c).mapv(|z| z.max(0.0))
}
