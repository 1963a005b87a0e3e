//! `A B` with AVX-512. ndarray's own product spends a quarter of its time there copying both matrices number by number.
//!
//! This one copies only `A`, 64 rows at a time, and keeps a 64 × 6 tile of the result in registers.

use std::arch::x86_64::{
    __m512, _MM_HINT_T0, _mm_prefetch, _mm512_fmadd_ps, _mm512_permutex2var_ps, _mm512_set1_ps, _mm512_setr_epi32,
};
use std::array::from_fn;
use std::ptr::from_ref;

use ndarray::{ArrayView2, ArrayViewMut2, Axis};

/// Numbers in a register.
const WIDE: usize = 16;
const COLUMNS: usize = 6;
/// Terms of each sum that are added at a time. ndarray takes as many, so the two agree to the last digit.
const DEPTH: usize = 256;

pub(super) fn is_available() -> bool {
    is_x86_feature_detected!("avx512f")
}

/// `C = A B`, or `C += A B` if `add`. Returns false, with nothing done, if the processor or the matrices do not suit.
#[allow(unsafe_code)]
pub(super) fn multiply(c: ArrayViewMut2<f32>, a: ArrayView2<f32>, b: ArrayView2<f32>, add: bool) -> bool {
    let has_slices = [c.strides(), a.strides(), b.strides()].iter().all(|strides| strides.contains(&1));
    if !(has_slices && is_available()) {
        return false;
    }
    let (c, a, b) =
        if c.strides()[0] == 1 { (c, a, b) } else { (c.reversed_axes(), b.reversed_axes(), a.reversed_axes()) };
    // SAFETY: the function is safe code. Its one requirement is AVX-512F, which was detected just above.
    unsafe { in_blocks(c, a, b, add) };
    true
}

#[inline(always)]
#[allow(unsafe_code)]
fn register(numbers: [f32; WIDE]) -> __m512 {
    // SAFETY: both types are sixteen `f32`, and any bits are valid in either.
    unsafe { std::mem::transmute(numbers) }
}

#[inline(always)]
#[allow(unsafe_code)]
fn numbers(register: __m512) -> [f32; WIDE] {
    // SAFETY: as in `register`.
    unsafe { std::mem::transmute(register) }
}

/// The first numbers of `x`, with zeros after them if it is short.
#[inline(always)]
fn first<const N: usize>(x: &[f32]) -> [f32; N] {
    x.first_chunk().copied().unwrap_or_else(|| padded(x))
}

#[cold]
fn padded<const N: usize>(x: &[f32]) -> [f32; N] {
    from_fn(|i| x.get(i).copied().unwrap_or(0.0))
}

fn columns_of<'a>(x: ArrayView2<'a, f32>) -> Vec<&'a [f32]> {
    x.into_axis_iter(Axis(1)).map(|column| column.to_slice().expect("the columns are slices")).collect()
}

/// Some rows of `B`, ready to be read six columns at a time.
enum Band<'a> {
    Columns(Vec<&'a [f32]>),
    Copied(Vec<[f32; COLUMNS]>),
}

impl<'a> Band<'a> {
    fn new(b: ArrayView2<'a, f32>) -> Self {
        if b.strides()[0] == 1 || b.nrows() == 1 {
            return Self::Columns(columns_of(b));
        }
        let mut copy = vec![[0.0; COLUMNS]; b.nrows() * b.ncols().div_ceil(COLUMNS)];
        // A few rows at a time, so that the processor can fetch each ahead.
        for (group, rows) in columns_of(b.reversed_axes()).chunks(8).enumerate() {
            for (index, copy) in copy.chunks_exact_mut(b.nrows()).enumerate() {
                copy[8 * group..].iter_mut().zip(rows).for_each(|(copy, row)| *copy = first(&row[index * COLUMNS..]));
            }
        }
        Self::Copied(copy)
    }
}

/// As many columns of `B` at a time as stay in the cache.
#[target_feature(enable = "avx512f")]
fn in_blocks(mut c: ArrayViewMut2<f32>, a: ArrayView2<f32>, b: ArrayView2<f32>, add: bool) {
    let block = b.ncols().div_ceil(b.ncols().div_ceil(600)).next_multiple_of(COLUMNS);
    for (c, b) in c.axis_chunks_iter_mut(Axis(1), block).zip(b.axis_chunks_iter(Axis(1), block)) {
        in_tiles(c, a, b, add);
    }
}

#[target_feature(enable = "avx512f")]
fn in_tiles(mut c: ArrayViewMut2<f32>, a: ArrayView2<f32>, b: ArrayView2<f32>, add: bool) {
    let mut panel = Vec::new();
    for (index, (a, b)) in a.axis_chunks_iter(Axis(1), DEPTH).zip(b.axis_chunks_iter(Axis(0), DEPTH)).enumerate() {
        let (b, add) = (Band::new(b), add || index > 0);
        for (c, a) in c.axis_chunks_iter_mut(Axis(0), 4 * WIDE).zip(a.axis_chunks_iter(Axis(0), 4 * WIDE)) {
            match a.nrows().div_ceil(WIDE) {
                1 => row_of_tiles::<1>(c, a, &b, add, &mut panel),
                2 => row_of_tiles::<2>(c, a, &b, add, &mut panel),
                _ => row_of_tiles::<4>(c, a, &b, add, &mut panel),
            }
        }
    }
}

/// `R` registers hold one column of `a`.
#[target_feature(enable = "avx512f")]
fn row_of_tiles<const R: usize>(
    mut c: ArrayViewMut2<f32>,
    a: ArrayView2<f32>,
    b: &Band,
    add: bool,
    panel: &mut Vec<__m512>,
) {
    let depth = a.ncols();
    panel.resize(R * depth.next_multiple_of(WIDE), register([0.0; WIDE]));
    let panel = panel.as_chunks_mut::<R>().0;
    copy_columns(a, panel);
    let a = &panel[..depth];
    for (index, mut c) in c.axis_chunks_iter_mut(Axis(1), COLUMNS).enumerate() {
        // The tile's place in C arrives from memory while its sums are worked out.
        for j in 0..c.ncols() {
            (0..R).for_each(|r| _mm_prefetch::<_MM_HINT_T0>(from_ref(&c[[0, j]]).wrapping_add(r * WIDE).cast()));
        }
        let sums = match b {
            Band::Columns(b) => tile_of_columns(a, from_fn(|j| b[(index * COLUMNS + j).min(b.len() - 1)])),
            Band::Copied(b) => {
                let b = &b[index * depth..][..depth];
                tile(a, |k, j| b[k][j])
            }
        };
        for (c_j, sums) in c.axis_iter_mut(Axis(1)).zip(&sums) {
            let (c_j, sums) = (c_j.into_slice().expect("the columns are slices"), sums.map(numbers));
            match c_j.as_chunks_mut::<WIDE>() {
                (whole, []) => {
                    whole.iter_mut().zip(sums).for_each(|(c, s)| *c = if add { from_fn(|i| c[i] + s[i]) } else { s })
                }
                _ => c_j.iter_mut().zip(sums.as_flattened()).for_each(|(c, s)| *c = if add { *c + s } else { *s }),
            }
        }
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn tile_of_columns<const R: usize>(a: &[[__m512; R]], b: [&[f32]; COLUMNS]) -> [[__m512; R]; COLUMNS] {
    // Said once here, it spares the loop its checks.
    for b_j in b {
        assert!(b_j.len() == a.len());
    }
    tile(a, |k, j| b[j][k])
}

#[inline]
#[target_feature(enable = "avx512f")]
#[allow(clippy::needless_range_loop, reason = "plain counted loops are what the compiler unrolls")]
fn tile<const R: usize>(a: &[[__m512; R]], b: impl Fn(usize, usize) -> f32) -> [[__m512; R]; COLUMNS] {
    let mut sums = [[register([0.0; WIDE]); R]; COLUMNS];
    for k in 0..a.len() {
        for j in 0..COLUMNS {
            let b_kj = _mm512_set1_ps(b(k, j));
            for r in 0..R {
                sums[j][r] = _mm512_fmadd_ps(a[k][r], b_kj, sums[j][r]);
            }
        }
    }
    sums
}

/// Where `a` is short of rows, the panel gets numbers whose sums are never stored.
#[target_feature(enable = "avx512f")]
#[allow(clippy::needless_range_loop, reason = "plain counted loops are what the compiler unrolls")]
fn copy_columns<const R: usize>(a: ArrayView2<f32>, panel: &mut [[__m512; R]]) {
    if a.strides()[0] == 1 || a.nrows() == 1 {
        for (copy, column) in panel.iter_mut().zip(columns_of(a)) {
            for r in 0..column.len().div_ceil(WIDE).min(R) {
                copy[r] = register(first(&column[r * WIDE..]));
            }
        }
        return;
    }
    for (r, rows) in columns_of(a.reversed_axes()).chunks(WIDE).enumerate() {
        for (index, copies) in panel.as_chunks_mut::<WIDE>().0.iter_mut().enumerate() {
            let mut square = [register([0.0; WIDE]); WIDE];
            for i in 0..WIDE {
                square[i] = register(first(&rows[i.min(rows.len() - 1)][index * WIDE..]));
            }
            // Four perfect shuffles transpose sixteen rows of sixteen.
            let square = interleaved(interleaved(interleaved(interleaved(square))));
            for k in 0..WIDE {
                copies[k][r] = square[k];
            }
        }
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn interleaved(rows: [__m512; WIDE]) -> [__m512; WIDE] {
    let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    let high = _mm512_setr_epi32(8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    let mut mixed = rows;
    for i in 0..WIDE / 2 {
        mixed[2 * i] = _mm512_permutex2var_ps(rows[i], low, rows[i + WIDE / 2]);
        mixed[2 * i + 1] = _mm512_permutex2var_ps(rows[i], high, rows[i + WIDE / 2]);
    }
    mixed
}
