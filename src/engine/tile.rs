//! The innermost loop of a product: a tile of the result, up to 64 × 6, whose sums never leave the registers.
#![allow(unsafe_code)]
#![allow(clippy::needless_range_loop, reason = "plain counted loops are what the compiler unrolls")]

use ndarray::ArrayRef2;

use super::prefetch::{Ahead, LINE, prefetch};
use super::vector::Vector;

pub(super) const COLUMNS: usize = 6;
/// Terms of each sum that a tile adds.
pub(super) const DEPTH: usize = 256;

/// Where a matrix's entries lie, with no claim on them.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub first: *const f32,
    pub down: isize,
    pub across: isize,
}

impl Grid {
    pub(super) fn of<T>(x: &ArrayRef2<T>) -> Self {
        Self { first: x.as_ptr().cast(), down: x.strides()[0], across: x.strides()[1] }
    }

    /// The part that starts at entry (i, j).
    #[inline(always)]
    pub(super) fn from(self, i: usize, j: usize) -> Self {
        Self { first: self.first.wrapping_offset(i as isize * self.down + j as isize * self.across), ..self }
    }
}

/// `C = A B` or `C += A B`, for a `C` of `rows` × `columns`.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    /// Its columns are contiguous.
    pub c: Grid,
    /// So are these.
    pub a: Grid,
    pub b: Grid,
    pub rows: usize,
    pub depth: usize,
    pub columns: usize,
    pub add: bool,
}

impl Tile {
    /// # Safety
    /// The processor has `V`. `C` and `B` hold the entries named, and `A` whole registers of them. `rows` is at most
    /// `V::TALL` registers, and `columns` from 1 to [`COLUMNS`].
    #[inline(always)]
    pub(super) unsafe fn work_out<V: Vector>(self, ahead: &mut Ahead) {
        unsafe {
            match self.rows.div_ceil(V::WIDE) {
                1 => self.of_height::<V, 1>(ahead),
                3 if V::TALL == 4 => self.of_height::<V, 3>(ahead),
                4 if V::TALL == 4 => self.of_height::<V, 4>(ahead),
                _ => self.of_height::<V, 2>(ahead),
            }
        }
    }

    /// Each size enters a function of its own. All in one, they would leave too few registers for their addresses.
    #[inline(always)]
    #[rustfmt::skip]
    unsafe fn of_height<V: Vector, const R: usize>(&self, ahead: &mut Ahead) {
        unsafe {
            match self.columns {
                1 => V::enter(#[inline(always)] || self.of_size::<V, R, 1>(ahead)),
                2..=4 => V::enter(#[inline(always)] || self.of_size::<V, R, 4>(ahead)),
                _ => V::enter(#[inline(always)] || self.of_size::<V, R, COLUMNS>(ahead)),
            }
        }
    }

    #[inline(always)]
    unsafe fn of_size<V: Vector, const R: usize, const N: usize>(&self, ahead: &mut Ahead) {
        let Self { c, a, b, depth, columns, .. } = *self;
        // Where the tile is wider than C, the last column is worked out again and not stored.
        let mut b_j = [b.first; N];
        for j in 0..N {
            b_j[j] = b.from(0, j.min(columns - 1)).first;
        }
        prefetch_tile(c, R * V::WIDE, N);
        unsafe {
            let mut sums = [[V::splat(0.0); R]; N];
            let (mut a_k, mut row, mut left) = (a.first, 0, depth);
            while left > 0 {
                ahead.fetch();
                let (terms, down) = (left.min(LINE), b.down);
                if down == 1 {
                    // The next tiles' part of B is to the right.
                    for j in 0..N {
                        prefetch::<false>(b_j[j].wrapping_offset(row + COLUMNS as isize * b.across));
                    }
                    for _ in 0..terms {
                        add_term(&mut sums, a_k.cast(), b_j, row);
                        (a_k, row) = (a_k.wrapping_offset(a.across), row + 1);
                    }
                } else {
                    for _ in 0..terms {
                        prefetch::<false>(b_j[0].wrapping_offset(row + 2 * LINE as isize));
                        add_term(&mut sums, a_k.cast(), b_j, row);
                        (a_k, row) = (a_k.wrapping_offset(a.across), row + down);
                    }
                }
                left -= terms;
            }
            self.store(sums);
        }
    }

    #[inline(always)]
    pub(super) unsafe fn store<V: Vector, const R: usize, const N: usize>(&self, sums: [[V; R]; N]) {
        unsafe {
            if self.rows < R * V::WIDE {
                let copy = sums;
                return self.store_ragged(copy.as_ptr().cast(), R * V::WIDE);
            }
            store(sums, self.c, self.columns, self.add);
        }
    }

    /// Whole tiles, one below another, with hardly an instruction but the arithmetic.
    ///
    /// # Safety
    /// As for one tile. `A` lies tile after tile with no gap, and a step down `B` is 1 or [`COLUMNS`].
    #[inline(always)]
    #[rustfmt::skip]
    pub(super) unsafe fn work_out_stack<V: Vector>(self, ahead: &mut Ahead) {
        unsafe {
            match (V::TALL, self.b.down) {
                (2, 1) => V::enter(#[inline(always)] || self.stack::<V, 2, 1>(ahead)),
                (2, _) => V::enter(#[inline(always)] || self.stack::<V, 2, COLUMNS>(ahead)),
                (_, 1) => V::enter(#[inline(always)] || self.stack::<V, 4, 1>(ahead)),
                (_, _) => V::enter(#[inline(always)] || self.stack::<V, 4, COLUMNS>(ahead)),
            }
        }
    }

    #[inline(always)]
    unsafe fn stack<V: Vector, const R: usize, const DOWN: usize>(self, ahead: &mut Ahead) {
        let Self { mut c, a, b, rows, depth, add, .. } = self;
        let (mut a_k, mut b_j) = (a.first.cast::<V>(), [b.first; COLUMNS]);
        (0..COLUMNS).for_each(|j| b_j[j] = b.from(0, j).first);
        for _ in 0..rows / (R * V::WIDE) {
            unsafe {
                prefetch_tile(c, R * V::WIDE, COLUMNS);
                let mut sums = [[V::splat(0.0); R]; COLUMNS];
                for line in 0..depth / LINE {
                    ahead.fetch();
                    // The compiler unrolls a loop of four, and not one of sixteen.
                    for four in 0..LINE / 4 {
                        for k in 0..4 {
                            add_term(&mut sums, a_k.add(k * R), b_j, ((line * LINE + 4 * four + k) * DOWN) as isize);
                        }
                        a_k = a_k.add(4 * R);
                    }
                }
                for k in depth / LINE * LINE..depth {
                    add_term(&mut sums, a_k, b_j, (k * DOWN) as isize);
                    a_k = a_k.add(R);
                }
                store(sums, c, COLUMNS, add);
            }
            c = c.from(R * V::WIDE, 0);
        }
    }

    #[inline(never)]
    unsafe fn store_ragged(&self, sums: *const f32, tall: usize) {
        for j in 0..self.columns {
            for i in 0..self.rows {
                unsafe {
                    let (c, sum) = (self.c.from(0, j).first.cast_mut().add(i), *sums.add(j * tall + i));
                    c.write(if self.add { *c + sum } else { sum });
                }
            }
        }
    }
}

#[inline(always)]
fn prefetch_tile(c: Grid, rows: usize, columns: usize) {
    for j in 0..columns {
        for line in 0..rows.div_ceil(LINE) {
            prefetch::<true>(c.from(0, j).first.wrapping_add(line * LINE));
        }
    }
}

#[inline(always)]
unsafe fn store<V: Vector, const R: usize, const N: usize>(sums: [[V; R]; N], c: Grid, columns: usize, add: bool) {
    for j in 0..N {
        for r in 0..if j < columns { R } else { 0 } {
            unsafe {
                let c = c.from(0, j).first.cast_mut().cast::<V>().add(r);
                c.write_unaligned(if add { c.read_unaligned().add(sums[j][r]) } else { sums[j][r] });
            }
        }
    }
}

/// `sums += a bᵀ`, for one column of `A` and one row of `B`. In the tests' build, each turn of a `for` would be a call.
#[inline(always)]
pub(super) unsafe fn add_term<V: Vector, const R: usize, const N: usize>(
    sums: &mut [[V; R]; N],
    a: *const V,
    b_j: [*const f32; N],
    row: isize,
) {
    unsafe {
        let mut a_k = [V::splat(0.0); R];
        let (mut r, mut j) = (0, 0);
        while r < R {
            a_k[r] = a.add(r).read_unaligned();
            r += 1;
        }
        while j < N {
            let (b_kj, mut r) = (V::splat(*b_j[j].offset(row)), 0);
            while r < R {
                sums[j][r] = a_k[r].mul_add(b_kj, sums[j][r]);
                r += 1;
            }
            j += 1;
        }
    }
}
