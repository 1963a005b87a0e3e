use crate::{Head, Matrix, dense, multi_head};

/// A bare decoder block: self-attention with the `own` heads, attention on the encoder's output with
/// the `cross` heads, then dense. It has no mask, no residual and no norm.
///
/// `u` is d × m and `x_prime` is d × t. Return d × t.
pub fn decoder_block(own: &[Head], cross: &[Head], w_u: &Matrix, u: &Matrix, x_prime: &Matrix) -> Matrix {
    let c = multi_head(own, x_prime, x_prime);
    let z = multi_head(cross, u, &c);
    dense(w_u, &z)
}
