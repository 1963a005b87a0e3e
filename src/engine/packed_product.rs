//! `A B` and `Aᵀ B` for a [`Packed`] `A`. Every entry is summed in the tiled product's order, so no digit changes.
#![allow(unsafe_code)]
#![allow(clippy::needless_range_loop, reason = "plain counted loops are what the compiler unrolls")]

use std::mem::MaybeUninit;

use ndarray::{ArrayView2, ArrayViewMut2};

use super::packed::{Packed, STEP, group};
use super::simd::Kernel;
use super::tile::{DEPTH, Grid, Tile, add_term};
use super::tiled_product::{Left, Product, ROWS, has_columns, transposed};
use super::vector::Vector;

/// Up to so many columns of `B`, unpacking `A` into a block would take longer than the arithmetic.
const FEW: usize = 4;

/// Writes `A B`, or `Aᵀ B`, from row `first` on, which is a multiple of 32.
pub(super) fn multiply(
    a: &Packed,
    is_transposed: bool,
    mut c: ArrayViewMut2<MaybeUninit<f32>>,
    first: usize,
    b: ArrayView2<f32>,
) {
    let ((m, n), (rows, k)) = (c.dim(), if is_transposed { (a.dim.1, a.dim.0) } else { a.dim });
    assert!(b.dim() == (k, n) && has_columns(&c) && first + m <= rows && first.is_multiple_of(32) && k * n > 0);
    let (b, c) = (Grid::of(&b), Grid { first: c.as_mut_ptr().cast(), down: 1, ..Grid::of(&c) });
    // SAFETY: the shapes were checked above, and the strips were made for these instructions.
    unsafe {
        match n {
            1 if !is_transposed => a.instructions.run(Few::<1> { c, a, first, b, m, n }),
            2..=FEW if !is_transposed => a.instructions.run(Few::<FEW> { c, a, first, b, m, n }),
            _ => a.instructions.run(Product { c, a: Left::Packed { a, first, is_transposed }, b, m, k, n, add: false }),
        }
    }
}

/// `m` rows of a product of up to `N` columns, whose terms go from memory straight to the sums.
struct Few<'a, const N: usize> {
    c: Grid,
    a: &'a Packed,
    first: usize,
    b: Grid,
    m: usize,
    n: usize,
}

impl<const N: usize> Kernel for Few<'_, N> {
    #[inline(always)]
    unsafe fn run<V: Vector>(self) {
        unsafe {
            match if N == 1 { group(V::WIDE) } else { 1 } {
                1 => self.strips_at_once::<V, 1>(),
                2 => self.strips_at_once::<V, 2>(),
                _ => self.strips_at_once::<V, 4>(),
            }
        }
    }
}

impl<const N: usize> Few<'_, N> {
    /// `S` is 1, or a whole group.
    #[inline(always)]
    unsafe fn strips_at_once<V: Vector, const S: usize>(self) {
        let (Self { c, a, first, b, m, n }, tall) = (self, 2 * V::WIDE);
        let (mut reader, k, apart) = (a.reader(first, 0), a.dim.1, group(V::WIDE) / S);
        let b_j: [_; N] = std::array::from_fn(|j| b.from(0, j.min(n - 1)).first);
        for i in (0..m).step_by(S * tall) {
            if apart > 1 {
                reader = a.reader(first + i, 0);
            }
            for l in (0..k).step_by(DEPTH) {
                let (depth, mut row) = (DEPTH.min(k - l), l as isize * b.down);
                unsafe {
                    let mut sums = [[[V::splat(0.0); 2]; N]; S];
                    for _ in 0..depth / STEP {
                        for strip in 0..S {
                            let pairs = reader.next_and_on::<V>(apart);
                            for term in 0..STEP {
                                add_term(
                                    &mut sums[strip],
                                    pairs[term].halves().as_ptr(),
                                    b_j,
                                    row + term as isize * b.down,
                                );
                            }
                        }
                        row += STEP as isize * b.down;
                    }
                    for strip in 0..S {
                        if let rows @ 1.. = tall.min(m.saturating_sub(i + strip * tall)) {
                            let c = c.from(i + strip * tall, 0);
                            Tile { c, a: c, b, rows, depth, columns: n, add: l > 0 }.store(sums[strip]);
                        }
                    }
                }
            }
        }
    }
}

/// Writes the block that starts at (i, l) as the tiles read it.
#[inline(always)]
pub(super) unsafe fn unpack<V: Vector>(a: &Packed, (i, l): (usize, usize), rows: usize, depth: usize, copy: *mut V) {
    for band in (0..rows.div_ceil(V::WIDE)).step_by(2) {
        unsafe {
            let mut reader = a.reader(i + band * V::WIDE, l);
            let copy = copy.add(band / V::TALL * V::TALL * depth + band % V::TALL);
            for step in 0..depth / STEP {
                let pairs = reader.next::<V>();
                for term in 0..STEP {
                    copy.add((step * STEP + term) * V::TALL).cast::<[V; 2]>().write(pairs[term].halves());
                }
            }
        }
    }
}

/// The same for a block of `Aᵀ`. A register of pairs then holds two terms of each row.
#[inline(always)]
pub(super) unsafe fn unpack_transposed<V: Vector>(
    a: &Packed,
    (i, l): (usize, usize),
    rows: usize,
    depth: usize,
    copy: *mut V,
) {
    let mut strip = MaybeUninit::<[V; ROWS]>::uninit();
    let strip = strip.as_mut_ptr().cast::<V>();
    for done in (0..depth).step_by(2 * V::WIDE) {
        unsafe {
            let mut reader = a.reader(l + done, i);
            for step in 0..rows.div_ceil(STEP) {
                strip.add(step * STEP).cast::<[V; STEP]>().write(reader.next());
            }
            for band in 0..rows.div_ceil(V::WIDE) {
                let mut square = [V::splat(0.0); 16];
                for i in 0..V::WIDE {
                    square[i] = strip.add((band * V::WIDE + i).min(rows - 1)).read();
                }
                let (square, copy) = (transposed(square), copy.add(band / V::TALL * V::TALL * depth + band % V::TALL));
                for (term, half) in (0..2 * V::WIDE).map(|term| (term, term / V::WIDE)) {
                    if done + term < depth {
                        copy.add((done + term) * V::TALL).write(square[term % V::WIDE].halves()[half]);
                    }
                }
            }
        }
    }
}
