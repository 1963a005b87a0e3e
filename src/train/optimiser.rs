//! From gradients to better weights.

use ndarray::{ArrayView2, ArrayViewMut2, Zip};

use crate::engine::{check, slices, threads};
use crate::error::{Error, Result};
use crate::parameters::Parameters;

/// AdamW (Loshchilov and Hutter 2019): each weight moves by its recent gradients' mean, divided by
/// their typical size, and shrinks a little.
///
/// `m ← β_1 m + (1 − β_1) g`, `v ← β_2 v + (1 − β_2) g²`,
/// `w ← w − rate (m̂ / (√v̂ + ε) + decay w)`, where the hats undo the pull of m's and v's start at 0.
///
/// # Example
/// ```
/// # use transformer_steps::{Weights, prelude::*};
/// let mut w = Weights::from(array![[1.0]]);
/// AdamW::new(&w, 0.0).step(&mut w, &array![[250.0]].into(), 0.1)?;
/// assert_abs_diff_eq!(w.matrix()[[0, 0]], 0.9, epsilon = 1e-6); // the first step is the rate itself
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct AdamW<P> {
    pub(super) m: P,
    pub(super) v: P,
    pub(super) steps: u64,
    pub(super) weight_decay: f32,
}

/// The paper's β_1 and β_2, and PyTorch's ε.
const BETA_1: f32 = 0.9;
const BETA_2: f32 = 0.98;
const EPSILON: f32 = 1e-8;

impl<P: Parameters + Clone> AdamW<P> {
    /// An optimiser for this model or layer, with β = (0.9, 0.98) and ε = 1e-8.
    pub fn new(model: &P, weight_decay: f32) -> Self {
        Self { m: model.zeroed(), v: model.zeroed(), steps: 0, weight_decay }
    }

    /// Moves every weight that is not frozen once, at this learning rate.
    pub fn step(&mut self, model: &mut P, gradient: &P, rate: f32) -> Result<()> {
        if !(rate >= 0.0 && (rate * self.weight_decay).is_finite()) {
            let problem = format!(
                "the learning rate is {rate} and the weight decay {}; expected finite numbers from 0 up",
                self.weight_decay
            );
            return Err(Error::Setting(problem));
        }
        let (weights, gradients, m, v) =
            (model.weights_mut(), gradient.parameters(), self.m.parameters_mut(), self.v.parameters_mut());
        for other in [gradients.len(), m.len()] {
            check::equal(
                "AdamW",
                ("the model's tensors", weights.len()),
                ("the gradient's and the optimiser's", other),
            )?;
        }
        for (((name, w), (_, g)), (_, m)) in weights.iter().zip(&gradients).zip(&m).filter(|(((_, w), _), _)| !w.frozen)
        {
            if g.is_empty() || m.is_empty() {
                return Err(Error::Setting(format!(
                    "{name} was frozen when the gradient or the optimiser was made; make them anew"
                )));
            }
            check::shape("AdamW", &format!("the gradient of {name}"), g, w.dim())?;
            check::shape("AdamW", &format!("the average for {name}"), m, w.dim())?;
        }
        self.steps += 1;
        let (size, steps, kept) = (32 * gradient.parameter_count(), self.steps, 1.0 - rate * self.weight_decay);
        let tensors = weights.into_iter().zip(gradients).zip(m.into_iter().zip(v));
        let tensors = tensors.filter(|(((_, w), _), _)| !w.frozen).collect();
        threads::map(tensors, size, |(((_, w), (_, g)), ((_, m), (_, v)))| {
            move_weights([w.matrix_mut(), m, v], g, steps, rate, kept);
        });
        Ok(())
    }
}

/// Apart from `step`, which is generic and so is compiled with its caller: in a notebook's cell, unoptimised.
fn move_weights([w, m, v]: [ArrayViewMut2<f32>; 3], g: ArrayView2<f32>, steps: u64, rate: f32, kept: f32) {
    let [to_m_hat, to_v_hat] = [BETA_1, BETA_2].map(|beta| (1.0 / (1.0 - f64::from(beta).powf(steps as f64))) as f32);
    Zip::from(w).and(g).and(m).and(v).for_each(|w, &g, m, v| {
        *m = flushed(BETA_1 * *m + (1.0 - BETA_1) * g);
        *v = flushed(BETA_2 * *v + (1.0 - BETA_2) * g * g);
        *w = kept * *w - rate * to_m_hat * *m / ((to_v_hat * *v).sqrt() + EPSILON);
    });
}

/// A rare word's averages decay towards subnormal numbers, on which many processors crawl.
fn flushed(x: f32) -> f32 {
    if x.abs() < 1e-30 { 0.0 } else { x }
}

/// Shortens the whole gradient to length `longest` if it is longer. Returns the length that it had.
///
/// ```
/// # use transformer_steps::{Weights, prelude::*};
/// let mut gradient = Weights::from(array![[3.0, 4.0]]);
/// assert_eq!(clip(&mut gradient, 1.0), 5.0);
/// assert_abs_diff_eq!(gradient.matrix(), &array![[0.6, 0.8]], epsilon = 1e-6);
/// ```
pub fn clip(gradient: &mut impl Parameters, longest: f32) -> f32 {
    let squares = gradient.parameters().into_iter().map(|(_, g)| match g.as_slice_memory_order() {
        Some(g) => f64::from(slices::dot(g, g)),
        None => g.iter().map(|&g| f64::from(g * g)).sum(),
    });
    let length = squares.sum::<f64>().sqrt() as f32;
    if length > longest {
        gradient.parameters_mut().into_iter().for_each(|(_, mut g)| g *= longest / length);
    }
    length
}
