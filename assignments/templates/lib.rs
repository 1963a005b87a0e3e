//! Your exercises, one to a file. Checking reads only those files, so changes to this one count for nothing.
#![allow(unused)]

/// A token is a column.
pub type Matrix = ndarray::Array2<f32>;

/// The three matrices of one attention head.
pub struct Head {
    pub w_q: Matrix,
    pub w_k: Matrix,
    pub w_v: Matrix,
}
