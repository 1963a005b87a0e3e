//! Choosing the next token from its logits.

use crate::engine::random::mix;
use crate::engine::{Matrix, check, slices};
use crate::error::{Error, Result};
use crate::limits::from_one_to;
use crate::steps::softmax;

/// How to draw a token. By default it is greedy: the likeliest token is always taken.
///
/// ```
/// # use transformer_steps::{generate::Sampling, prelude::*};
/// let logits = [0.5_f32.ln(), 0.3_f32.ln(), 0.2_f32.ln()];
/// let p = Sampling::at_temperature(1.0).top_p(0.7).probabilities(&logits)?;
/// assert_abs_diff_eq!(p[..], [0.625, 0.375, 0.0], epsilon = 1e-6);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sampling {
    /// T in `p = softmax(logits / T)`. 0 is greedy.
    pub temperature: f32,
    /// Only this many of the likeliest tokens are kept.
    pub top_k: Option<usize>,
    /// Of those, only the fewest likeliest whose probabilities add up to at least this.
    pub top_p: Option<f32>,
    /// Decides the draws.
    pub seed: u64,
}

impl Sampling {
    /// Always take the likeliest token.
    pub fn greedy() -> Self {
        Self::default()
    }

    /// Draw from `softmax(logits / temperature)`. At 1 these are the model's own probabilities.
    pub fn at_temperature(temperature: f32) -> Self {
        Self { temperature, ..Self::default() }
    }

    /// Sets [`top_k`](#structfield.top_k).
    #[must_use]
    pub fn top_k(self, k: usize) -> Self {
        Self { top_k: Some(k), ..self }
    }

    /// Sets [`top_p`](#structfield.top_p).
    #[must_use]
    pub fn top_p(self, p: f32) -> Self {
        Self { top_p: Some(p), ..self }
    }

    /// Sets the seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Each token's chance of being drawn.
    pub fn probabilities(&self, logits: &[f32]) -> Result<Vec<f32>> {
        self.check(logits)?;
        let best = likeliest(logits, 1)[0];
        if self.temperature == 0.0 {
            return Ok((0..logits.len()).map(|token| f32::from(token == best)).collect());
        }
        // Less the largest logit, no quotient overflows.
        let cooled = Matrix::from_shape_fn((logits.len(), 1), |(w, _)| (logits[w] - logits[best]) / self.temperature);
        let p = softmax(&cooled)?.column(0).to_vec(); // p = softmax(logits / T)
        if self.top_k.is_none() && self.top_p.is_none() {
            return Ok(p);
        }
        let top_k = likeliest(logits, self.top_k.unwrap_or(logits.len()));
        let enough = f64::from(self.top_p.unwrap_or(1.0)) * top_k.iter().map(|&w| f64::from(p[w])).sum::<f64>();
        let (mut kept, mut total) = (vec![0.0; p.len()], 0.0);
        for w in top_k {
            if total < enough {
                kept[w] = p[w];
                total += f64::from(p[w]);
            }
        }
        Ok(kept.into_iter().map(|p| p / total as f32).collect())
    }

    /// Lays the probabilities end to end, and takes the token at a random place. `step` counts the draws.
    pub fn draw(&self, logits: &[f32], step: usize) -> Result<usize> {
        if self.temperature == 0.0 {
            return self.check(logits).map(|()| likeliest(logits, 1)[0]);
        }
        let p = self.probabilities(logits)?;
        let share = (mix(mix(self.seed, 3), step as u64) >> 11) as f64 / (1_u64 << 53) as f64;
        let (place, mut passed) = (share * p.iter().map(|&p| f64::from(p)).sum::<f64>(), 0.0);
        let drawn = p.iter().position(|&p| {
            passed += f64::from(p);
            passed > place
        });
        Ok(drawn.unwrap_or_else(|| likeliest(logits, 1)[0]))
    }

    fn check(&self, logits: &[f32]) -> Result<()> {
        if !(self.temperature >= 0.0 && self.temperature.is_finite()) {
            return Err(Error::Setting(format!("the temperature is {}; it must be 0 or more", self.temperature)));
        }
        if let Some(p) = self.top_p.filter(|&p| !(p > 0.0 && p <= 1.0)) {
            return Err(Error::Setting(format!("top-p is {p}; it must be above 0 and at most 1")));
        }
        from_one_to("top-k", self.top_k.unwrap_or(1), usize::MAX)?;
        let column = ndarray::aview1(logits).insert_axis(ndarray::Axis(1));
        check::entries("sampling", "the list of logits", &column, |logit| logit < f32::INFINITY)?;
        check::length("sampling", "the list of finite logits", logits.iter().any(|logit| logit.is_finite()).into())
    }
}

/// The places of the `count` largest scores, largest first. Of equal ones the earlier comes first.
pub(super) fn likeliest(scores: &[f32], count: usize) -> Vec<usize> {
    let order = |&a: &usize, &b: &usize| scores[b].total_cmp(&scores[a]).then(a.cmp(&b));
    if count == 1 {
        let largest = slices::max(scores).to_bits();
        let first = scores.iter().position(|score| score.to_bits() == largest);
        return Vec::from_iter(first.or((0..scores.len()).next()));
    }
    let mut tokens: Vec<usize> = (0..scores.len()).collect();
    if count < tokens.len() {
        tokens.select_nth_unstable_by(count, order);
        tokens.truncate(count);
    }
    tokens.sort_unstable_by(order);
    tokens
}
