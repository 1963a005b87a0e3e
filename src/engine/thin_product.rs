//! `A B` for a `B` of few columns, as in decoding. A general product first copies `A` into blocks,
//! which for few columns costs more than the arithmetic; this one reads `A` once, where it lies.

use ndarray::{ArrayView2, ArrayViewMut2};

use super::simd::{Fma, widest};
use super::slices::LANES;

const MAX_COLUMNS: usize = 48;
/// With four columns they make twelve sums, which fit in the registers.
const ROWS: usize = 3;

/// True if `B` is thin and each entry of the product is a dot product of two slices.
pub(super) fn suits(a: &ArrayView2<f32>, b: &ArrayView2<f32>) -> bool {
    // Copying a large `A` pays from fewer columns on.
    let most = if a.len() >= 1 << 16 { 12 } else { MAX_COLUMNS };
    b.ncols() <= most && a.ncols() >= LANES && a.strides()[1] == 1 && b.strides()[0] == 1
}

/// `C += A B`, for matrices that [`suits`] accepts.
pub(super) fn add_thin_product(c: ArrayViewMut2<f32>, a: ArrayView2<f32>, b: ArrayView2<f32>) {
    let mut columns = [&[][..]; MAX_COLUMNS];
    columns.iter_mut().zip(b.columns()).for_each(|(slice, b_j)| *slice = b_j.to_slice().expect("it suits"));
    widest!(AVX512 = false, c, |fma| add_rows(c, &a, &columns[..b.ncols()], fma))
}

#[inline(always)]
fn add_rows<const FUSED: bool>(mut c: ArrayViewMut2<f32>, a: &ArrayView2<f32>, columns: &[&[f32]], fma: Fma<FUSED>) {
    let m = a.nrows();
    // Rows far apart make a few long streams, which the processor prefetches.
    let apart = m.div_ceil(ROWS);
    for first in 0..apart {
        let i: [usize; ROWS] = std::array::from_fn(|r| first + r * apart);
        let rows = i.map(|i| a.row(i.min(m - 1)).to_slice().expect("the rows are slices"));
        for (group, columns) in columns.chunks(4).enumerate() {
            let mut add = |j: usize, sums: [f32; ROWS]| {
                for (&i, sum) in i.iter().zip(sums).filter(|(i, _)| **i < m) {
                    c[[i, 4 * group + j]] += sum;
                }
            };
            match *columns {
                [p] => dots(rows, [p], fma, &mut add),
                [p, q] => dots(rows, [p, q], fma, &mut add),
                [p, q, r] => dots(rows, [p, q, r], fma, &mut add),
                [p, q, r, s] => dots(rows, [p, q, r, s], fma, &mut add),
                _ => unreachable!("chunks of at most four"),
            }
        }
    }
}

/// Hands `add` each column's dot products with the rows.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "plain counted loops are what the compiler unrolls")]
fn dots<const COLUMNS: usize, const FUSED: bool>(
    rows: [&[f32]; ROWS],
    columns: [&[f32]; COLUMNS],
    fma: Fma<FUSED>,
    add: &mut impl FnMut(usize, [f32; ROWS]),
) {
    let length = rows[0].len();
    let steps = length / LANES;
    let a: [&[[f32; LANES]]; ROWS] = std::array::from_fn(|i| &rows[i].as_chunks().0[..steps]);
    let b: [&[[f32; LANES]]; COLUMNS] = std::array::from_fn(|j| &columns[j].as_chunks().0[..steps]);
    let mut lanes = [[[0.0; LANES]; ROWS]; COLUMNS];
    for step in 0..steps {
        for i in 0..ROWS {
            for j in 0..COLUMNS {
                let (a, b) = (&a[i][step], &b[j][step]);
                lanes[j][i] = std::array::from_fn(|lane| fma.mul_add(a[lane], b[lane], lanes[j][i][lane]));
            }
        }
    }
    // Without this barrier the compiler vectorises across the sums below, and not along the lanes.
    let lanes = std::hint::black_box(lanes);
    for j in 0..COLUMNS {
        let mut sums = lanes[j].map(|l| ((l[0] + l[4]) + (l[2] + l[6])) + ((l[1] + l[5]) + (l[3] + l[7])));
        for k in steps * LANES..length {
            for i in 0..ROWS {
                sums[i] += rows[i][k] * columns[j][k];
            }
        }
        add(j, sums);
    }
}
