//! The matrix product: picks a kernel, and shares large products between threads.

use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayRef2, ArrayView2, ArrayViewMut2, Axis};

use super::thin_product::Stored;
use super::{Matrix, small_product, thin_product, threads, zeros};
use crate::error::{Error, Result};

type Kernel<A = f32> = fn(ArrayViewMut2<f32>, ArrayView2<A>, ArrayView2<f32>);

/// `A B`
pub(crate) fn product(a: &ArrayRef2<f32>, b: &ArrayRef2<f32>) -> Result<Matrix> {
    let mut c = zeros(a.nrows(), b.ncols());
    // Writing without reading first: fresh memory then costs one page fault and not two.
    multiply(&mut c, a, b, general_product::<false>)?;
    Ok(c)
}

/// `C += A B`
pub(crate) fn add_product(c: &mut ArrayRef2<f32>, a: &ArrayRef2<f32>, b: &ArrayRef2<f32>) -> Result<()> {
    multiply(c, a, b, general_product::<true>)
}

fn general_product<const ADD: bool>(mut c: ArrayViewMut2<f32>, a: ArrayView2<f32>, b: ArrayView2<f32>) {
    #[cfg(target_arch = "x86_64")]
    if super::wide_product::multiply(c.view_mut(), a, b, ADD) {
        return;
    }
    general_mat_mul(1.0, &a, &b, f32::from(ADD), &mut c);
}

/// With AVX-512, copying a large `A` pays from fewer columns on.
fn copying_pays(m: usize, k: usize, n: usize) -> bool {
    #[cfg(target_arch = "x86_64")]
    let has_avx512 = super::wide_product::is_available();
    #[cfg(not(target_arch = "x86_64"))]
    let has_avx512 = false;
    has_avx512 && n > 12 && m * k >= 1 << 16
}

fn multiply(c: &mut ArrayRef2<f32>, a: &ArrayRef2<f32>, b: &ArrayRef2<f32>, general: Kernel) -> Result<()> {
    let ((m, k), (inner, n), (rows, columns)) = (a.dim(), b.dim(), c.dim());
    if k != inner || (m, n) != (rows, columns) {
        let problem = format!("{m} × {k} times {inner} × {n} cannot give {rows} × {columns}");
        return Err(Error::shape("matrix product", problem));
    }
    if c.is_empty() || k == 0 {
        return Ok(());
    }
    let (a, b) = (a.view(), b.view());
    let threads = threads_for(m, k, n);
    if thin_product::suits(&a, &b) && !copying_pays(m, k, n) {
        share(thin_product::add_thin_product, c.view_mut(), a, b, threads);
    } else if small_product::suits(&c.view(), &a, &b) {
        small_product::add_small_product(c.view_mut(), a, b);
    } else {
        share(general, c.view_mut(), a, b, threads);
    }
    Ok(())
}

/// `A B` for a stored form of an `A` that the thin kernel suits.
pub(super) fn thin_product_of<A: Stored>(a: ArrayView2<A>, b: ArrayView2<f32>) -> Matrix {
    let mut c = zeros(a.nrows(), b.ncols());
    share(thin_product::add_thin_product, c.view_mut(), a, b, threads_for(a.nrows(), b.nrows(), b.ncols()));
    c
}

fn threads_for(m: usize, k: usize, n: usize) -> usize {
    // Fetching A from memory takes as long as about eight columns' arithmetic.
    threads::worth_using(m * k * n.max(8))
}

/// Halves the longer side of `C`. No sum is split, so the thread count changes no digit.
fn share<A: Sync>(kernel: Kernel<A>, c: ArrayViewMut2<f32>, a: ArrayView2<A>, b: ArrayView2<f32>, pieces: usize) {
    let (m, n) = c.dim();
    if pieces < 2 || m.max(n) < 32 {
        return kernel(c, a, b);
    }
    let (few, rest) = (pieces / 2, pieces - pieces / 2);
    let ((c_1, c_2), (a_1, a_2), (b_1, b_2)) = if m >= n {
        let cut = m * few / pieces;
        (c.split_at(Axis(0), cut), a.split_at(Axis(0), cut), (b, b))
    } else {
        let cut = n * few / pieces;
        (c.split_at(Axis(1), cut), (a, a), b.split_at(Axis(1), cut))
    };
    rayon::join(|| share(kernel, c_1, a_1, b_1, few), || share(kernel, c_2, a_2, b_2, rest));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{owned, random_matrix, with_threads};

    #[test]
    fn every_kernel_equals_three_plain_loops_in_every_memory_order() {
        let mut seed = 0;
        for m in [1, 2, 4, 7, 8, 33, 56] {
            for k in [1, 7, 8, 21, 64] {
                for n in [1, 2, 3, 4, 5, 11, 49] {
                    seed += 2;
                    let (a, b) = (random_matrix(m, k, seed).unwrap(), random_matrix(k, n, seed + 1).unwrap());
                    let plain = Matrix::from_shape_fn((m, n), |(i, j)| (0..k).map(|l| a[[i, l]] * b[[l, j]]).sum());
                    for (a, b) in [(&a, &b), (&a, &owned(&b)), (&owned(&a), &b), (&owned(&a), &owned(&b))] {
                        approx::assert_abs_diff_eq!(product(a, b).unwrap(), plain, epsilon = 2e-5);
                    }
                }
            }
        }
    }

    #[test]
    fn large_products_equal_ndarrays_with_ragged_edges_in_every_memory_order() {
        let orders = |x: Matrix| {
            let mut backwards = x.slice(ndarray::s![..;-1, ..]).as_standard_layout().into_owned();
            backwards.invert_axis(Axis(0));
            [owned(&x), backwards, x]
        };
        for (m, k, n) in [(1, 257, 50), (17, 1, 601), (65, 300, 55), (113, 17, 1), (96, 32, 613), (3, 529, 49)] {
            let [a, b, c] = [(m, k), (k, n), (m, n)].map(|(rows, columns)| random_matrix(rows, columns, 1).unwrap());
            let (right, sum) = (a.dot(&b), a.dot(&b) + &c);
            for a in orders(a) {
                for b in orders(b.clone()) {
                    for mut c in orders(c.clone()) {
                        general_product::<true>(c.view_mut(), a.view(), b.view());
                        approx::assert_abs_diff_eq!(c, sum, epsilon = 1e-4);
                        general_product::<false>(c.view_mut(), a.view(), b.view());
                        approx::assert_abs_diff_eq!(c, right, epsilon = 1e-4);
                    }
                }
            }
        }
    }

    #[test]
    fn the_thread_count_changes_no_digit() {
        for (m, n) in [(700, 3), (200, 90), (70, 300)] {
            let (a, b) = (random_matrix(m, 300, 1).unwrap(), owned(&random_matrix(300, n, 2).unwrap()));
            let on = |threads| with_threads(threads, || product(&a, &b).unwrap()).unwrap();
            assert_eq!(on(1), on(3));
        }
    }
}
