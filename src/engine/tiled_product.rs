//! `A B`, tile by tile. A block of `A` is copied into the order in which the tiles read it, and `B` mostly is not.
//!
//! Every entry is summed in the same order, whatever the shapes, the registers' width and the number of threads.
#![allow(unsafe_code)]
#![allow(clippy::needless_range_loop, reason = "plain counted loops are what the compiler unrolls")]

use std::cell::RefCell;
use std::mem::MaybeUninit;

use ndarray::{ArrayRef2, ArrayView2, ArrayViewMut2};

use super::packed::Packed;
use super::packed_product::{unpack, unpack_transposed};
use super::prefetch::{Ahead, LINE};
use super::simd::{Instructions, Kernel};
use super::tile::{COLUMNS, DEPTH, Grid, Tile};
use super::vector::Vector;

/// The rows of a block of `A`, which stays in the core's own cache.
pub(super) const ROWS: usize = 128;

#[repr(align(64))]
struct Block {
    _room: [f32; ROWS * DEPTH],
}

thread_local! {
    static COPY: RefCell<Vec<Block>> = RefCell::new(Vec::with_capacity(1));
}

/// An entry of `C`. A number is added to; fresh memory is written, and so need not be zeroed first.
pub(super) trait Entry: Send {
    const ADD: bool;
}

impl Entry for f32 {
    const ADD: bool = true;
}

impl Entry for MaybeUninit<f32> {
    const ADD: bool = false;
}

/// `C = A B`, or `C += A B`. The columns or the rows of `C` are contiguous, and no side is empty.
pub(super) fn multiply<C: Entry>(c: ArrayViewMut2<C>, a: ArrayView2<f32>, b: ArrayView2<f32>, with: Instructions) {
    let (mut c, a, b) =
        if has_columns(&c) { (c, a, b) } else { (c.reversed_axes(), b.reversed_axes(), a.reversed_axes()) };
    let ((m, k), n) = (a.dim(), b.ncols());
    assert!(b.nrows() == k && c.dim() == (m, n) && has_columns(&c) && k > 0);
    let c = Grid { first: c.as_mut_ptr().cast(), down: 1, ..Grid::of(&c) };
    // SAFETY: the shapes were checked above, and `C` is read only if it holds numbers.
    unsafe { with.run(Product { c, a: Left::Wide(Grid::of(&a)), b: Grid::of(&b), m, k, n, add: C::ADD }) }
}

pub(super) fn has_columns<T>(x: &ArrayRef2<T>) -> bool {
    x.strides()[0] == 1 || x.nrows() == 1
}

/// `C` is m × n, and `A` is m × k. Running it requires that the grids hold those entries.
#[derive(Clone, Copy)]
pub(super) struct Product<'a> {
    pub c: Grid,
    pub a: Left<'a>,
    pub b: Grid,
    pub m: usize,
    pub k: usize,
    pub n: usize,
    pub add: bool,
}

/// How `A` is held.
#[derive(Clone, Copy)]
pub(super) enum Left<'a> {
    Wide(Grid),
    /// From row `first` on.
    Packed {
        a: &'a Packed,
        first: usize,
        is_transposed: bool,
    },
}

impl Kernel for Product<'_> {
    #[inline(always)]
    unsafe fn run<V: Vector>(self) {
        let Self { c, a, b, m, k, n, add } = self;
        let (copy, tall) = (COPY.with_borrow_mut(Vec::as_mut_ptr).cast::<V>(), V::TALL * V::WIDE);
        let mut panel = MaybeUninit::<[f32; COLUMNS * DEPTH]>::uninit();
        let (mut i, mut l) = (0, 0);
        while i < m {
            let (rows, depth) = (self.block_rows().min(m - i), DEPTH.min(k - l));
            let too_little_read = n <= 2 * COLUMNS || rows * depth <= 4096;
            let in_place = matches!(a, Left::Wide(a) if a.down == 1 && rows % V::WIDE == 0 && too_little_read);
            let mut block = Grid { first: copy.cast(), down: depth as isize, across: tall as isize };
            unsafe {
                match a {
                    Left::Wide(a) if in_place => block = a.from(i, l),
                    Left::Wide(a) => copy_block(a.from(i, l), rows, depth, copy),
                    Left::Packed { a, first, is_transposed: false } => unpack(a, (first + i, l), rows, depth, copy),
                    Left::Packed { a, first, .. } => unpack_transposed(a, (first + i, l), rows, depth, copy),
                }
            }
            let next = if l + depth < k { (i, l + depth) } else { (i + rows, 0) };
            let mut ahead = self.ahead(next, rows.div_ceil(tall) * n.div_ceil(COLUMNS) * depth.div_ceil(LINE));
            for j in (0..n.div_ceil(COLUMNS)).map(|tile| tile * COLUMNS) {
                let (b, columns, mut top) = (b.from(l, j), COLUMNS.min(n - j), 0);
                while top < rows {
                    let (c, a, left) = (c.from(i + top, j), block.from(top, 0), rows - top);
                    let mut tile = Tile { c, a, b, rows: tall.min(left), depth, columns, add: add || l > 0 };
                    // A first tile brings its part of B into the cache, and asks for the next. Short columns need neither.
                    if (top > 0 || b.down == 1 && k <= DEPTH)
                        && !in_place
                        && left >= tall
                        && columns == COLUMNS
                        && let Some(b) = unsafe { gathered(b, depth, left / tall, panel.as_mut_ptr().cast()) }
                    {
                        (tile.b, tile.rows) = (b, left / tall * tall);
                        unsafe { tile.work_out_stack::<V>(&mut ahead) };
                    } else {
                        unsafe { tile.work_out::<V>(&mut ahead) };
                    }
                    top += tile.rows;
                }
            }
            (i, l) = next;
        }
    }
}

impl Product<'_> {
    #[inline(always)]
    fn block_rows(self) -> usize {
        if matches!(self.a, Left::Wide(_)) && 2 * self.k <= DEPTH { 2 * ROWS } else { ROWS }
    }

    /// The block of `A` that starts at (i, l).
    #[inline(always)]
    fn ahead(self, (i, l): (usize, usize), calls: usize) -> Ahead {
        let gains_little = self.m * self.k <= 2 * ROWS * DEPTH && self.n > ROWS;
        let (Left::Wide(a), false) = (self.a, gains_little) else { return Ahead::new(self.b.first, 0, 0, 0, calls) };
        let (a, rows, depth) = (a.from(i, l), self.block_rows().min(self.m - i), DEPTH.min(self.k - l));
        match a.across {
            1 => Ahead::new(a.first, depth, a.down, rows, calls),
            _ => Ahead::new(a.first, rows, a.across, depth, calls),
        }
    }
}

/// The part of `B` that so many `tiles` will read, laid out for a stack; or None where that would not pay.
#[inline(always)]
unsafe fn gathered(b: Grid, depth: usize, tiles: usize, panel: *mut f32) -> Option<Grid> {
    unsafe {
        match (b.down, b.across, tiles) {
            // Columns that are whole pages apart push each other out of the cache.
            (1, across, 3..) if across % 1024 == 0 => {
                (0..COLUMNS).for_each(|j| panel.add(j * DEPTH).copy_from_nonoverlapping(b.from(0, j).first, depth));
                Some(Grid { first: panel, down: 1, across: DEPTH as isize })
            }
            (1, _, _) => Some(b),
            (_, 1, 3..) => {
                (0..depth).for_each(|l| panel.add(l * COLUMNS).copy_from_nonoverlapping(b.from(l, 0).first, COLUMNS));
                Some(Grid { first: panel, down: COLUMNS as isize, across: 1 })
            }
            _ => None,
        }
    }
}

/// Copies a block into strips, one register tall. Where it is short of rows, its last row is repeated.
#[inline(always)]
unsafe fn copy_block<V: Vector>(a: Grid, rows: usize, depth: usize, copy: *mut V) {
    unsafe {
        for strip in 0..rows.div_ceil(V::WIDE) {
            let (a, last, copy) = (
                a.from(strip * V::WIDE, 0),
                rows - 1 - strip * V::WIDE,
                copy.add(strip / V::TALL * V::TALL * depth + strip % V::TALL),
            );
            let mut done = 0;
            while a.down == 1 && last >= V::WIDE - 1 && done < depth {
                copy.add(done * V::TALL).write(a.from(0, done).first.cast::<V>().read_unaligned());
                done += 1;
            }
            while a.across == 1 && done + V::WIDE <= depth {
                let mut square = [V::splat(0.0); 16];
                for i in 0..V::WIDE {
                    square[i] = a.from(i.min(last), done).first.cast::<V>().read_unaligned();
                }
                let square = transposed(square);
                for l in 0..V::WIDE {
                    copy.add((done + l) * V::TALL).write(square[l]);
                }
                done += V::WIDE;
            }
            for l in done..depth {
                for i in 0..V::WIDE {
                    copy.add(l * V::TALL).cast::<f32>().add(i).write(*a.from(i.min(last), l).first);
                }
            }
        }
    }
}

/// Four perfect shuffles transpose sixteen rows of sixteen, and three do eight of eight.
#[inline(always)]
pub(super) unsafe fn transposed<V: Vector>(mut square: [V; 16]) -> [V; 16] {
    for _ in 0..V::WIDE.ilog2() {
        let before = square;
        for i in 0..V::WIDE / 2 {
            [square[2 * i], square[2 * i + 1]] = unsafe { before[i].interleave(before[i + V::WIDE / 2]) };
        }
    }
    square
}
