use ndarray::{Axis, s};

use crate::{Matrix, dense, project, softmax};

/// A mixture of E experts. For each column, `g = softmax(W_R c_j)`, e is the
/// expert with the largest g, and `u_j = g_e · Dense_e(c_j)`. Only that expert
/// runs. Each is a bare dense layer of n rows, and no two experts tie.
///
/// `w_r` is E × d and `c` is d × m. `w_u` is E·n × d: the experts' matrices,
/// stacked with expert 0 on top. Return n × m.
pub fn mixture(w_r: &Matrix, w_u: &Matrix, c: &Matrix) -> Matrix {
    let (g, n) = (softmax(&project(w_r, c)), w_u.nrows() / w_r.nrows());
    let w = |e: usize| w_u.slice(s![e * n..(e + 1) * n, ..]).to_owned();
    let mut u = Matrix::zeros((n, c.ncols()));
    for j in 0..c.ncols() {
        let (g_j, c_j) = (g.column(j), c.select(Axis(1), &[j]));
        let e = (0..g_j.len()).max_by(|&a, &b| g_j[a].total_cmp(&g_j[b])).unwrap();
        let u_j = dense(&w(e), &c_j) * g[[e, j]];
        u.column_mut(j).assign(&u_j.column(0));
    }
    u
}
