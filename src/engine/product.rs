//! The matrix product: picks a kernel, and shares large products between threads.

use std::mem::MaybeUninit;

use ndarray::{Array2, ArrayRef2, ArrayView2, ArrayViewMut2, Axis, ShapeBuilder};

use super::packed::Packed;
use super::simd::Instructions;
use super::tile::COLUMNS;
use super::tiled_product::{Entry, ROWS, has_columns};
use super::{Matrix, packed_product, thin_product, threads, tiled_product, zeros};
use crate::error::{Error, Result};

/// `A B`
pub(crate) fn product(a: &ArrayRef2<f32>, b: &ArrayRef2<f32>) -> Result<Matrix> {
    let (a, b, (m, k), n) = (a.view(), b.view(), a.dim(), b.ncols());
    check_shapes((m, n), a.dim(), b.dim())?;
    if m * k * n == 0 || thin_product::suits(&a, &b) {
        let mut c = zeros(m, n);
        return add_product(&mut c, &a, &b).map(|()| c);
    }
    Ok(fresh(m, n, |c| tiled(c, a, b)))
}

/// `C += A B`
pub(crate) fn add_product(c: &mut ArrayRef2<f32>, a: &ArrayRef2<f32>, b: &ArrayRef2<f32>) -> Result<()> {
    let (a, b) = (a.view(), b.view());
    check_shapes(c.dim(), a.dim(), b.dim())?;
    if c.is_empty() || a.is_empty() {
        return Ok(());
    }
    if thin_product::suits(&a, &b) {
        share(c.view_mut(), b, |c, first, b| {
            let a = rows(a, first, c.nrows());
            thin_product::add_thin_product(c, a, b);
        });
    } else if has_columns(c) || has_columns(&c.t()) {
        tiled(c.view_mut(), a, b);
    } else {
        *c += &*product(&a, &b)?;
    }
    Ok(())
}

/// `A B` or `Aᵀ B`, for a packed `A`. `B` fits it, and is not empty.
pub(super) fn product_of_packed(a: &Packed, transposed: bool, b: ArrayView2<f32>) -> Matrix {
    let rows = if transposed { a.dim.1 } else { a.dim.0 };
    fresh(rows, b.ncols(), |c| share(c, b, |c, first, b| packed_product::multiply(a, transposed, c, first, b)))
}

pub(super) fn tiled<C: Entry>(c: ArrayViewMut2<C>, a: ArrayView2<f32>, b: ArrayView2<f32>) {
    share(c, b, |c, first, b| {
        let a = rows(a, first, c.nrows());
        tiled_product::multiply(c, a, b, Instructions::widest());
    });
}

fn rows(a: ArrayView2<f32>, first: usize, count: usize) -> ArrayView2<f32> {
    if count == a.nrows() { a } else { a.slice_axis_move(Axis(0), (first..first + count).into()) }
}

/// A matrix that the tiled product fills.
#[allow(unsafe_code)]
fn fresh(m: usize, n: usize, fill: impl FnOnce(ArrayViewMut2<MaybeUninit<f32>>)) -> Matrix {
    let mut c = Array2::uninit((m, n).f());
    fill(c.view_mut());
    // SAFETY: `share` hands every part of C to a kernel, which writes all of its entries.
    unsafe { c.assume_init() }
}

pub(super) fn check_shapes((rows, columns): (usize, usize), a: (usize, usize), b: (usize, usize)) -> Result<()> {
    let ((m, k), (inner, n)) = (a, b);
    if k != inner || (m, n) != (rows, columns) {
        let problem = format!("{m} × {k} times {inner} × {n} cannot give {rows} × {columns}");
        return Err(Error::shape("matrix product", problem));
    }
    Ok(())
}

/// Hands `kernel` each part of `C`, with the number of its first row and its columns of `B`.
fn share<C: Send>(
    c: ArrayViewMut2<C>,
    b: ArrayView2<f32>,
    kernel: impl Fn(ArrayViewMut2<C>, usize, ArrayView2<f32>) + Sync,
) {
    // Fetching A from memory takes as long as about sixteen columns' arithmetic.
    let pieces = threads::pieces(c.nrows() * b.nrows() * b.ncols().max(16));
    if pieces < 2 { kernel(c, 0, b) } else { in_pieces(c, b, pieces, &kernel) }
}

type Kernel<'a, C> = dyn Fn(ArrayViewMut2<C>, usize, ArrayView2<f32>) + Sync + 'a;

/// No sum is split, so the thread count changes no digit.
fn in_pieces<C: Send>(mut c: ArrayViewMut2<C>, b: ArrayView2<f32>, pieces: usize, kernel: &Kernel<C>) {
    let ((m, n), threads) = (c.dim(), threads::available());
    let parts = if m >= n || m >= ROWS * threads {
        // Every piece of the rows reads all of B, so where that is large, none is much shorter than a block.
        let pieces = if n > 12 { pieces.min(m.div_ceil(ROWS).next_multiple_of(threads)) } else { pieces };
        let (mut parts, mut first) = (Vec::with_capacity(pieces), 0);
        for end in (1..=pieces).map(|piece| m.min(piece * m.div_ceil(32) / pieces * 32)) {
            let part;
            (part, c) = c.split_at(Axis(0), end - first);
            parts.extend((end > first).then_some((part, first, b)));
            first = end;
        }
        parts
    } else {
        // Every piece of the columns copies all of A, so they are as few as the threads.
        let columns = n.div_ceil(pieces.min(threads)).next_multiple_of(COLUMNS);
        let b = b.axis_chunks_iter(Axis(1), columns);
        c.axis_chunks_iter_mut(Axis(1), columns).zip(b).map(|(c, b)| (c, 0, b)).collect()
    };
    threads::map(parts, usize::MAX, |(c, first, b)| kernel(c, first, b));
}

#[cfg(test)]
mod tests {
    use ndarray::s;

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

    /// The matrix by columns, by rows, upside down, and with gaps both ways.
    fn orders(x: Matrix) -> [Matrix; 4] {
        let mut backwards = x.slice(s![..;-1, ..]).as_standard_layout().into_owned();
        backwards.invert_axis(Axis(0));
        let gaps = Matrix::from_shape_fn((2 * x.nrows(), 3 * x.ncols()), |(i, j)| x[[i / 2, j / 3]]);
        [owned(&x), x, backwards, gaps.slice_move(s![..;2, ..;3])]
    }

    const RAGGED: [(usize, usize, usize); 9] = [
        (1, 257, 50),
        (17, 1, 61),
        (65, 300, 15),
        (113, 17, 1),
        (176, 32, 14),
        (3, 529, 49),
        (261, 260, 3),
        (130, 1024, 13),
        (290, 100, 13),
    ];

    #[test]
    fn adding_a_product_equals_ndarrays_with_ragged_edges_in_every_memory_order() {
        for (m, k, n) in RAGGED {
            let [a, b, c] = [(m, k), (k, n), (m, n)].map(|(rows, columns)| random_matrix(rows, columns, 1).unwrap());
            let right = a.dot(&b) + &c;
            for (a, b) in orders(a).iter().flat_map(|a| orders(b.clone()).map(|b| (a, b))) {
                for mut c in orders(c.clone()) {
                    add_product(&mut c, a, &b).unwrap();
                    approx::assert_abs_diff_eq!(c, right, epsilon = 1e-4);
                }
            }
        }
    }

    #[test]
    fn tiles_of_every_width_write_all_of_c_and_nothing_beside_it() {
        for ((m, k, n), with) in RAGGED.into_iter().flat_map(|shape| Instructions::all().map(move |with| (shape, with)))
        {
            let (a, b) = (random_matrix(m, k, 1).unwrap(), random_matrix(k, n, 2).unwrap());
            let mut right = Matrix::from_elem((m + 2, n + 2), 1e9);
            right.slice_mut(s![1..=m, 1..=n]).assign(&a.dot(&b));
            for (a, b) in orders(a).iter().flat_map(|a| orders(b.clone()).map(|b| (a, b))) {
                for by_columns in [true, false] {
                    let mut c = Array2::from_elem(right.dim().set_f(by_columns), MaybeUninit::new(1e9));
                    tiled_product::multiply(c.slice_mut(s![1..=m, 1..=n]), a.view(), b.view(), with);
                    approx::assert_abs_diff_eq!(filled(c), right, epsilon = 1e-4);
                }
            }
        }
    }

    #[allow(unsafe_code)]
    fn filled(c: Array2<MaybeUninit<f32>>) -> Matrix {
        // SAFETY: the tests start every entry with a number.
        unsafe { c.assume_init() }
    }

    #[test]
    fn packing_changes_no_digit_at_any_width() {
        for (m, k, n) in [(2, 8, 1), (33, 48, 2), (100, 264, 4), (300, 72, 7), (70, 576, 5), (129, 512, 13)] {
            let mut a = random_matrix(m, k, 1).unwrap();
            // Strays: side by side, in the first and the last place, and here and there.
            let places = [0, 1, k, m * k - 1].into_iter().chain((5..m * k).step_by(97));
            places
                .zip([0.0, 3e9, -0.0, -1e-20, 2e-7].iter().cycle())
                .for_each(|(at, &stray)| a[[at / k, at % k]] = stray);
            a.mapv_inplace(|a| f32::from_bits(a.to_bits() & 0xffff_0000));
            for (with, transposed) in Instructions::all().flat_map(|with| [(with, false), (with, true)]) {
                let (packed, wide) = (Packed::of(&a.view(), with).unwrap(), if transposed { a.t() } else { a.view() });
                assert_eq!(packed.rows(1..m), a.slice(s![1.., ..]));
                for b in orders(random_matrix(wide.ncols(), n, 2).unwrap()) {
                    let mut right = Matrix::zeros((wide.nrows(), n));
                    tiled_product::multiply(right.view_mut(), wide, b.view(), with);
                    for threads in [1, 2, 3, 7] {
                        let mut c = Array2::from_elem(right.dim().f(), MaybeUninit::new(f32::NAN));
                        in_pieces(c.view_mut(), b.view(), threads, &|c, first, b| {
                            packed_product::multiply(&packed, transposed, c, first, b)
                        });
                        assert_eq!(filled(c), right);
                    }
                }
            }
        }
    }

    #[test]
    fn every_bfloat16_comes_back_from_packing() {
        let all =
            |(i, l): (usize, usize)| f32::from_bits(if l < 256 { (256 * i + l) << 16 } else { 0x3f80_0000 } as u32);
        let a = Matrix::from_shape_fn((256, 4096), all);
        for with in Instructions::all() {
            assert_eq!(Packed::of(&a.view(), with).unwrap().rows(0..256).mapv(f32::to_bits), a.mapv(f32::to_bits));
            assert!(Packed::of(&a.slice(s![.., ..256]).to_owned().view(), with).is_none(), "nearly all are strays");
        }
    }

    #[test]
    fn the_thread_count_changes_no_digit() {
        for (m, n) in [(700, 3), (200, 90), (70, 300)] {
            let (a, b) = (random_matrix(m, 300, 1).unwrap(), owned(&random_matrix(300, n, 2).unwrap()));
            let on = |threads| with_threads(threads, || product(&a, &b).unwrap()).unwrap();
            assert_eq!((on(3), on(40)), (on(1), on(1)));
        }
    }
}
