use ndarray::{Axis, concatenate};

use crate::{Head, Matrix, attention};

/// Runs every head, and stacks their outputs with the first head on top.
///
/// `x` is d × m and `x_prime` is d × t. Return h·d_v × t.
pub fn multi_head(heads: &[Head], x: &Matrix, x_prime: &Matrix) -> Matrix {
    let outputs: Vec<Matrix> = heads.iter().map(|head| attention(head, x, x_prime)).collect();
    let views: Vec<_> = outputs.iter().map(|c| c.view()).collect();
    concatenate(Axis(0), &views).unwrap()
}
