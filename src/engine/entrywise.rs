//! Functions of one number, with no call or branch in them, so that a loop over a matrix uses wide instructions.

use super::matrix::{Matrix, View, by_columns, entries, written};
use super::simd::{Fma, widest};
use super::{slices, threads};

/// `f` of each entry.
#[inline(always)]
pub(crate) fn each_entry(x: &View, f: impl Fn(f32) -> f32 + Sync) -> Matrix {
    let x = by_columns(x);
    each_entry_with(&x, &x, |x, _| f(x))
}

/// `f` of each pair of entries, for two matrices of one shape.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn each_entry_with(x: &View, y: &View, f: impl Fn(f32, f32) -> f32 + Sync) -> Matrix {
    let (dim, x, y) = (x.dim(), by_columns(x), by_columns(y));
    let write = |first: usize, z: &mut [std::mem::MaybeUninit<f32>]| {
        let [x, y] = [&x, &y].map(|matrix| &entries(matrix)[first..first + z.len()]);
        widest!(z, |_| {
            for (z, (&x, &y)) in z.iter_mut().zip(x.iter().zip(y)) {
                z.write(f(x, y));
            }
        })
    };
    // SAFETY: the three slices have one length, so every entry is written.
    unsafe { written(dim, 1, 2 * threads::ENTRY, &write) }
}

#[inline(always)]
fn exp(x: f32) -> f32 {
    slices::exp(x, Fma::<false>)
}

/// `σ(z) = 1 / (1 + exp(−z))`
#[inline(always)]
pub(crate) fn sigmoid(z: f32) -> f32 {
    // Further out the result would soon turn subnormal, which is slow.
    1.0 / (1.0 + exp((-z).min(60.0)))
}

/// `φ(z)`, the bell curve.
#[inline(always)]
pub(crate) fn bell(z: f32) -> f32 {
    0.398_942_3 * exp(-0.5 * z * z)
}

/// `Φ(z)`, the area under the bell curve up to z (Abramowitz and Stegun, formula 26.2.17).
#[inline(always)]
pub(crate) fn area_under_bell(z: f32) -> f32 {
    let t = 1.0 / (1.0 + 0.231_641_9 * z.abs());
    let tail =
        bell(z) * t * (0.319_381_53 + t * (-0.356_563_78 + t * (1.781_477_9 + t * (-1.821_256 + t * 1.330_274_5))));
    if z < 0.0 { tail } else { 1.0 - tail }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_area_is_the_integral_of_the_bell() {
        let (step, mut area) = (1.0 / 1024.0, 0.0);
        for z in (-8192..8192).map(|n| f64::from(n) * step) {
            assert!((f64::from(area_under_bell(z as f32)) - area).abs() < 4e-7, "at {z}");
            area += step * (-0.5 * (z + step / 2.0).powi(2)).exp() / std::f64::consts::TAU.sqrt();
        }
    }
}
