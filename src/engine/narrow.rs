//! A matrix in 16 bits or fewer, whose numbers are widened as they are read.

use std::ops::Range;

use half::f16;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, s};

use super::matrix::{Matrix, View, zeros};
use super::packed::Packed;
use super::product::{check_shapes, product, product_of_packed, tiled};
use super::simd::Instructions;
use super::slices::vectorised;
use super::threads;
use super::tile::DEPTH;
use crate::error::Result;

#[derive(Clone)]
pub(super) enum Narrow {
    /// bfloat16, as in t5-small and SmolLM2.
    Twelve(Packed),
    /// float16.
    Half(Array2<f16>),
}

/// For a finite number, with no branch: the bits move to their places, and 2¹¹² mends the exponent's offset.
#[inline(always)]
fn widened(number: f16) -> f32 {
    f32::from_bits((i32::from(number.to_bits() as i16) << 13) as u32 & 0x8fff_e000) * f32::from_bits(239 << 23)
}

impl Narrow {
    /// None if it would lose a bit, or if `a` does not lie row by row.
    pub(super) fn of(a: ArrayView2<f32>) -> Option<Self> {
        let fits = |&number: &f32| widened(f16::from_f32(number)) == number && number.abs() <= 65_504.0;
        let half = || a.as_slice()?.iter().all(fits).then(|| Self::Half(a.mapv(f16::from_f32)));
        Packed::of(&a, Instructions::widest()).map(Self::Twelve).or_else(half)
    }

    fn dim(&self) -> (usize, usize) {
        match self {
            Self::Twelve(packed) => packed.dim,
            Self::Half(numbers) => numbers.dim(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Twelve(packed) => packed.bytes(),
            Self::Half(numbers) => 2 * numbers.len(),
        }
    }

    pub(super) fn rows(&self, rows: Range<usize>) -> Matrix {
        match self {
            Self::Twelve(packed) => packed.rows(rows),
            Self::Half(numbers) => {
                let mut wide = Vec::new();
                let narrow = numbers.slice(s![rows.clone(), ..]).to_slice().expect("it lies row by row");
                vectorised(
                    #[inline(always)]
                    || wide.extend(narrow.iter().copied().map(widened)),
                );
                Matrix::from_shape_vec((rows.len(), numbers.ncols()), wide).expect("one number for each entry")
            }
        }
    }

    /// The rows that are widened at once.
    fn bands(&self, rows: usize) -> impl Iterator<Item = Range<usize>> {
        let (m, _) = self.dim();
        (0..m).step_by(rows).map(move |first| first..m.min(first + rows))
    }

    pub(super) fn widen_into(&self, mut a: ArrayViewMut2<f32>) {
        self.bands(DEPTH).for_each(|band| a.slice_mut(s![band.clone(), ..]).assign(&self.rows(band)));
    }

    /// `A X`, or `Aᵀ X`.
    pub(super) fn times(&self, transposed: bool, x: &View) -> Result<Matrix> {
        let ((m, k), n) = (self.dim(), x.ncols());
        let (rows, inner) = if transposed { (k, m) } else { (m, k) };
        check_shapes((rows, n), (rows, inner), x.dim())?;
        match self {
            _ if n == 0 => return Ok(zeros(rows, 0)),
            Self::Twelve(packed) => return Ok(product_of_packed(packed, transposed, x.view())),
            Self::Half(_) => {}
        }
        let mut y = zeros(rows, n);
        if transposed {
            // The sum is split where the tiled product splits it anyway, so no digit changes.
            self.bands(DEPTH).for_each(|band| tiled(y.view_mut(), self.rows(band.clone()).t(), x.slice(s![band, ..])));
        } else {
            // For a token or a beam, memory sets the speed, and a thin band stays in the cache.
            let bands = || self.bands(if n <= 12 { 12 } else { DEPTH });
            let parts = threads::map(bands().collect(), m * k * n.max(16), |band| product(&self.rows(band), x));
            for (band, part) in bands().zip(parts) {
                y.slice_mut(s![band, ..]).assign(&part?);
            }
        }
        Ok(y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Weights, owned, random_matrix};

    #[test]
    fn every_finite_float16_widens_to_its_value() {
        let mut finite = (0..=u16::MAX).map(f16::from_bits).filter(|number| number.is_finite());
        assert!(finite.all(|number| widened(number).to_bits() == number.to_f32().to_bits()));
    }

    #[test]
    fn a_layer_and_a_table_give_the_products_of_their_wide_numbers_and_stay_narrow() {
        let roundings: [fn(f32) -> f32; 2] = [|w| f32::from_bits(w.to_bits() >> 16 << 16), |w| f16::from_f32(w).into()];
        for ((round, bits), is_table) in
            roundings.into_iter().zip([12, 16]).flat_map(|kind| [(kind, false), (kind, true)])
        {
            let a = random_matrix(319, 1032, 1).unwrap().mapv(round);
            let wide = Weights::from(if is_table { a.reversed_axes() } else { a });
            let (mut narrow, (rows, columns)) = (wide.clone(), wide.dim());
            narrow.narrow();
            for n in [0, 50, 301] {
                let [x, y] = [columns, rows].map(|rows| owned(&random_matrix(rows, n, 2).unwrap()));
                assert_eq!(narrow.times(&x).unwrap(), wide.times(&x).unwrap());
                assert_eq!(narrow.transposed_times(&y).unwrap(), wide.transposed_times(&y).unwrap());
                assert!(narrow.times(&y).is_err());
            }
            if is_table {
                assert_eq!(narrow.columns(&[300, 0, 17]), wide.columns(&[300, 0, 17]));
            }
            let bits_each = |weights: &Weights| 8 * weights.bytes() / (rows * columns);
            assert_eq!((&narrow, bits_each(&narrow)), (&wide, bits));

            let before = narrow.clone();
            narrow.matrix_mut()[[3, 15]] = 1.000_001;
            assert_eq!((&before, bits_each(&before)), (&wide, bits), "a clone stays as it was");
            assert_eq!(narrow.times(&Matrix::eye(columns)).unwrap()[[3, 15]], 1.000_001);
            narrow.narrow();
            assert_eq!(narrow.bytes(), wide.bytes(), "a number that needs 32 bits is not rounded");
        }
    }
}
