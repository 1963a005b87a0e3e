//! Sums, maxima and exponentials of one column, written so that the compiler vectorises them.

use super::simd::{Fma, widest};

pub(super) const LANES: usize = 8;

/// Folds `N` running values side by side: a compiler may not reorder one chain of float sums.
#[inline(always)]
fn fold<const N: usize>(x: &[f32], start: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = x.as_chunks::<N>();
    let mut lanes = [start; N];
    for chunk in chunks {
        for lane in 0..N {
            lanes[lane] = combine(lanes[lane], chunk[lane]);
        }
    }
    lanes.iter().chain(rest).fold(start, |so_far, &next| combine(so_far, next))
}

pub(crate) fn sum(x: &[f32]) -> f32 {
    widest!(|_| fold::<LANES>(x, 0.0, |a, b| a + b))
}

/// The largest entry, NaN aside; −∞ if there is none.
pub(crate) fn max(x: &[f32]) -> f32 {
    let larger = |a: f32, b: f32| if b > a { b } else { a };
    // Unlike a sum it is the same in any order, so the compiler may choose one: that of whole numbers.
    let in_order = |bits: i32| bits ^ ((bits >> 31) as u32 >> 1) as i32;
    let rank = |x: f32| in_order(larger(f32::NEG_INFINITY, x).to_bits() as i32);
    let largest = widest!(x, |_| x.iter().fold(rank(f32::NEG_INFINITY), |largest, &x| largest.max(rank(x))));
    f32::from_bits(in_order(largest) as u32)
}

pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    widest!(|fma| {
        let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
        let mut lanes = [0.0; LANES];
        for (a, b) in a_chunks.iter().zip(b_chunks) {
            lanes = std::array::from_fn(|lane| fma.mul_add(a[lane], b[lane], lanes[lane]));
        }
        lanes.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
    })
}

pub(super) fn all(x: &[f32], allowed: impl Fn(f32) -> bool) -> bool {
    all_in(std::iter::once(x), allowed)
}

pub(super) fn all_in<'a>(slices: impl Iterator<Item = &'a [f32]>, allowed: impl Fn(f32) -> bool) -> bool {
    widest!(slices, |_| {
        let mut faults = 0;
        for x in slices {
            // No early exit, so that it vectorises.
            faults = x.iter().fold(faults, |faults, &value| faults | u32::from(!allowed(value)));
        }
        faults == 0
    })
}

/// `x ← f(x)`, entry by entry.
#[inline(always)]
pub(crate) fn update(x: &mut [f32], f: impl Fn(f32) -> f32) {
    widest!(x, |_| x.iter_mut().for_each(|x| *x = f(*x)))
}

/// `x ← f(x, y)`, entry by entry.
#[inline(always)]
pub(crate) fn update_with(x: &mut [f32], y: &[f32], f: impl Fn(f32, f32) -> f32) {
    widest!(x, |_| x.iter_mut().zip(y).for_each(|(x, &y)| *x = f(*x, y)))
}

/// Runs a loop over slices with the widest instructions there are.
#[inline(always)]
pub(crate) fn vectorised(work: impl FnOnce()) {
    widest!(work, |_| work())
}

pub(crate) fn add(x: &mut [f32], y: &[f32]) {
    update_with(x, y, |x, y| x + y);
}

/// `x ← exp(x − largest)`
pub(crate) fn exp_after_subtracting(x: &mut [f32], largest: f32) {
    widest!(x, |fma| x.iter_mut().for_each(|x| *x = exp(*x - largest, fma)))
}

/// `ln Σ exp(x)`, without overflow.
pub(crate) fn log_sum_exp(x: &[f32]) -> f32 {
    let largest = max(x);
    let mut exponentials = x.to_vec();
    exp_after_subtracting(&mut exponentials, largest);
    largest + sum(&exponentials).ln()
}

/// `exp(x)`, as `2ⁿ exp(r)` with `|r| ≤ ln 2 / 2` and a Taylor series for `exp(r)`.
#[inline(always)]
pub(super) fn exp<const FUSED: bool>(x: f32, fma: Fma<FUSED>) -> f32 {
    // Below this the result is 0: smaller numbers soon turn subnormal, which is slow.
    const SMALLEST: f32 = -60.0;
    // Above this 2ⁿ is no `f32`. Only a softmax that does not subtract its largest score gets here.
    const LARGEST: f32 = 88.0;
    // Adding 1.5 × 2²³ rounds to a whole number and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // ln 2 in two parts, the first so short that n times it is exact.
    const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];

    let rounded = fma.mul_add(x, std::f32::consts::LOG2_E, ROUNDER);
    let n = rounded - ROUNDER;
    let r = fma.mul_add(n, -LN_2[1], fma.mul_add(n, -LN_2[0], x));
    let mut series = 1.0 / 5040.0;
    for coefficient in [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = fma.mul_add(series, r, coefficient);
    }
    let two_to_the_n = f32::from_bits(rounded.to_bits().wrapping_add(127) << 23);
    let exponential = if x > LARGEST { f32::INFINITY } else { series * two_to_the_n };
    if x < SMALLEST { 0.0 } else { exponential }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::random_matrix;

    #[test]
    fn exp_is_within_two_roundings_of_the_true_value() {
        let x: Vec<f32> = (-87_000..60_000).map(|i| i as f32 * -0.001).collect();
        let mut wide = x.clone();
        exp_after_subtracting(&mut wide, 0.0);
        for (&x, &wide) in x.iter().zip(&wide) {
            for value in [wide, exp(x, Fma::<false>)] {
                let error = f64::from(value) / f64::from(x).exp() - 1.0;
                assert!(error.abs() < 2.4e-7, "exp({x}) is off by {error}");
            }
        }
    }

    #[test]
    fn exp_keeps_the_special_values() {
        let mut x = [0.0, f32::NEG_INFINITY, -1e30, 1000.0, f32::NAN];
        exp_after_subtracting(&mut x, 0.0);
        assert_eq!(x[..4], [1.0, 0.0, 0.0, f32::INFINITY]);
        assert!(x[4].is_nan());
    }

    #[test]
    fn reductions_equal_plain_loops_at_every_length() {
        for length in 1..40 {
            let both = random_matrix(2, length, length as u64).unwrap();
            let (mut a, b) = (both.row(0).to_vec(), both.row(1).to_vec());
            assert!((sum(&a) - a.iter().sum::<f32>()).abs() < 1e-5);
            assert!((dot(&a, &b) - a.iter().zip(&b).map(|(a, b)| a * b).sum::<f32>()).abs() < 1e-5);
            assert_eq!(max(&a), a.iter().copied().fold(f32::MIN, f32::max));
            assert!(all(&a, f32::is_finite));
            a[length / 2] = f32::INFINITY;
            assert!(!all(&a, f32::is_finite));
        }
    }
}
