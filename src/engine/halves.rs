//! A matrix whose numbers use only their upper 16 bits, packed for its product. Writing a token reads every weight once
//! and does little with it, so memory sets the speed.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ops::Range;

use ndarray::{ArrayView2, ArrayViewMut2};

use super::matrix::{Matrix, columns_mut, zeros};
use super::prefetch::{Ahead, STREAMS};
use super::simd::{Instructions, Kernel};
use super::slices::all;
use super::tile::{COLUMNS, DEPTH, Grid, Tile};
use super::tiled_product::{self, has_columns};
use super::vector::{UPPER, Vector};

/// How many words of each plane are asked for before they are needed.
const LEAD: usize = 512;

/// The rows are cut into strips, two registers tall, so that a column of a strip is one register of pairs. These are
/// dealt in turn to [`STREAMS`] planes, and a product reads all the planes side by side, from start to end.
#[derive(Clone)]
pub(super) struct Halves {
    words: Vec<u32>,
    /// The words before the first that starts a line of the cache, and those from one plane to the next.
    start: usize,
    plane: usize,
    pub dim: (usize, usize),
    instructions: Instructions,
}

impl Halves {
    /// None if it would lose a bit, or if `a` does not lie row by row or cannot be dealt evenly.
    pub(super) fn of(a: &ArrayView2<f32>, instructions: Instructions) -> Option<Self> {
        let (dim @ (m, k), wide) = (a.dim(), instructions.wide());
        let is_exact = |numbers: &&[f32]| numbers.chunks(1024).all(|some| all(some, |x| x.to_bits() << 16 == 0));
        let numbers = a.as_slice().filter(|_| k > 0 && k % STREAMS == 0).filter(is_exact)?;
        // The gap keeps the planes from competing for the same places in the cache.
        let (strip, gap) = (k / STREAMS * wide, 128);
        let plane = (m.div_ceil(2 * wide) * strip).next_multiple_of(1024) + gap;
        let mut words = vec![0; STREAMS * plane];
        let start = words.as_ptr().align_offset(64).min(gap);
        for (index, rows) in numbers.chunks(2 * wide * k).enumerate() {
            let bits = |i: usize, l: usize| rows.get(i * k + l).map_or(0, |number| number.to_bits());
            for l in 0..k {
                let first = start + l % STREAMS * plane + index * strip + l / STREAMS * wide;
                (0..)
                    .zip(&mut words[first..first + wide])
                    .for_each(|(i, pair)| *pair = bits(i, l) | bits(wide + i, l) >> 16);
            }
        }
        Some(Self { words, start, plane, dim, instructions })
    }

    /// These rows, widened.
    pub(super) fn rows(&self, rows: Range<usize>) -> Matrix {
        let (k, wide) = (self.dim.1, self.instructions.wide());
        // Rows that lie in the same half of the same register: their place in `a` and in a plane, and the half.
        let runs = rows.clone().filter(|&i| i == rows.start || i % wide == 0).map(|i| {
            let run = i - rows.start..rows.end.min(i / wide * wide + wide) - rows.start;
            (run, i / (2 * wide) * (k / STREAMS * wide) + i % wide, i / wide % 2 * 16)
        });
        let (runs, mut a) = (Vec::from_iter(runs), zeros(rows.len(), k));
        for (l, column) in columns_mut(&mut a).enumerate() {
            let words = &self.words[self.start + l % STREAMS * self.plane + l / STREAMS * wide..];
            for (run, first, shift) in &runs {
                let pairs = column[run.clone()].iter_mut().zip(&words[*first..]);
                pairs.for_each(|(number, pair)| *number = f32::from_bits(pair << shift & UPPER));
            }
        }
        a
    }

    /// Writes `A B`, or `Aᵀ B`, from row `first` on, which is a multiple of 32.
    pub(super) fn multiply(
        &self,
        transposed: bool,
        mut c: ArrayViewMut2<MaybeUninit<f32>>,
        first: usize,
        b: ArrayView2<f32>,
    ) {
        let ((m, n), wide) = (c.dim(), self.instructions.wide());
        let (rows, k) = if transposed { (self.dim.1, self.dim.0) } else { self.dim };
        assert!(
            b.dim() == (k, n) && has_columns(&c) && first + m <= rows && (m == 0 || first.is_multiple_of(2 * wide))
        );
        let (words, strip) = (self.words[self.start..].as_ptr().cast(), self.dim.1 / STREAMS);
        let a = Grid { first: words, down: self.plane as isize, across: wide as isize };
        let (b, c) = (Grid::of(&b), Grid { first: c.as_mut_ptr().cast(), down: 1, ..Grid::of(&c) });
        // SAFETY: the shapes were checked above, and the strips were made for these instructions.
        unsafe {
            if transposed {
                let (a, strip) = (a.from(0, first / STREAMS), strip * wide);
                self.instructions.run(tiled_product::Product { c, a, b, m, k, n, add: false, strip })
            } else {
                self.instructions.run(Product { c, a: a.from(0, first / (2 * wide) * strip), b, m, k, n })
            }
        }
    }
}

struct Product {
    c: Grid,
    a: Grid,
    b: Grid,
    m: usize,
    k: usize,
    n: usize,
}

impl Kernel for Product {
    #[inline(always)]
    unsafe fn run<V: Vector>(self) {
        let Self { c, mut a, b, m, k, n } = self;
        for i in (0..m).step_by(2 * V::WIDE) {
            for l in (0..k).step_by(DEPTH) {
                let (rows, depth) = ((2 * V::WIDE).min(m - i), DEPTH.min(k - l));
                let (later, length) = (a.first.wrapping_add(LEAD), depth / STREAMS * V::WIDE);
                let mut ahead = Ahead::new(later, length, a.down, STREAMS, n.div_ceil(COLUMNS) * depth / STREAMS);
                for j in (0..n).step_by(COLUMNS) {
                    let (c, b, columns) = (c.from(i, j), b.from(l, j), COLUMNS.min(n - j));
                    unsafe { Tile { c, a, b, rows, depth, columns, add: l > 0 }.work_out_from_halves::<V>(&mut ahead) };
                }
                a = a.from(0, depth / STREAMS);
            }
        }
    }
}
