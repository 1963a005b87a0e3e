//! Your exercises, one to a file. Checking reads them and the modules that they use, and never this file.
#![allow(unused)]

/// A token is a column.
pub type Matrix = ndarray::Array2<f32>;

/// The three matrices of one attention head.
pub struct Head {
    pub w_q: Matrix,
    pub w_k: Matrix,
    pub w_v: Matrix,
}
