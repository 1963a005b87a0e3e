//! Each set's problem with numbers. A draw is made again until every step of it does something.

use anyhow::Result;
use transformer_steps::prelude::*;

use crate::classroom::language::{Nucleus, commonest_pairs, merged, nucleus, turned};
use crate::locale::t;

pub struct Computation {
    /// HTML, as the names below are.
    pub ask: &'static str,
    pub given: Vec<(&'static str, Matrix)>,
    /// Each is worth a point.
    pub steps: Vec<(&'static str, Matrix)>,
    pub needs_powers: bool,
}

pub struct Dice(pub u64);

impl Dice {
    pub fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> T {
        self.0 = self.0.wrapping_add(1);
        shuffled(items, self.0).swap_remove(0)
    }

    fn matrix(&mut self, rows: usize, columns: usize, values: std::ops::RangeInclusive<i8>) -> Matrix {
        Matrix::from_shape_simple_fn((rows, columns), || self.pick(values.clone()).into())
    }
}

pub fn draw(set: usize, dice: &mut Dice) -> Result<Computation> {
    loop {
        // With two equal rows, a student who swaps them would get the right answer.
        let rows_differ = |drawn: &Computation| drawn.given.iter().all(|(_, x)| x.ncols() == 1 || all_differ(x.rows()));
        let drawn = [attention, two_heads, paper_parts, backward, language_model, assistant][set - 1](dice)?;
        if let Some(fair) = drawn.filter(rows_differ) {
            return Ok(fair);
        }
    }
}

fn all_differ<T: PartialEq>(items: impl IntoIterator<Item = T>) -> bool {
    let items = Vec::from_iter(items);
    (0..items.len()).all(|at| !items[..at].contains(&items[at]))
}

/// No column is 0, and none repeats another.
fn is_varied(x: &Matrix) -> bool {
    all_differ(x.columns()) && x.columns().into_iter().all(|column| column.iter().any(|&entry| entry != 0.0))
}

/// To the two decimals that a student writes.
fn has_no_zero(x: &Matrix) -> bool {
    x.iter().all(|entry| entry.abs() > 0.02)
}

fn attention(dice: &mut Dice) -> Result<Option<Computation>> {
    let (x, x_prime) = (dice.matrix(2, 3, 0..=2), dice.matrix(2, 1, 1..=2));
    let (w_q, w_k, w_v) = (dice.matrix(2, 2, -1..=1), dice.matrix(2, 2, -1..=1), dice.matrix(2, 2, 1..=3));
    let working = Attention::new(&w_q, &w_k, &w_v)?.forward(&x, &x_prime)?;
    let (scores, AttentionWorking { k, v, q, alpha, c, .. }) = (working.scores()?, working);
    let is_in_the_table = scores.iter().all(|a| scores.iter().all(|b| a - b <= 4.0));
    // Swapping W_Q and W_K must show.
    let swapped = w_q.dot(&x).t().dot(&w_k.dot(&x_prime));
    let is_fair = is_in_the_table && all_differ(&scores) && swapped != scores && k != x && has_no_zero(&q);
    let rows_differ = [&k, &v, &q, &c].iter().all(|x| all_differ(x.rows()));
    Ok((is_fair && rows_differ && is_varied(&k) && is_varied(&v)).then(|| Computation {
        ask: t!("Tokens are columns, and there is no scale. Find K, V, q, the scores, α and c."),
        given: vec![("X", x), ("x′", x_prime), ("W<sub>Q</sub>", w_q), ("W<sub>K</sub>", w_k), ("W<sub>V</sub>", w_v)],
        steps: vec![("K", k), ("V", v), ("q", q), ("Kᵀq", scores), ("α", alpha), ("c", c)],
        needs_powers: true,
    }))
}

fn two_heads(dice: &mut Dice) -> Result<Option<Computation>> {
    let (v_1, v_2) = (dice.matrix(1, 2, 1..=9), dice.matrix(1, 2, 1..=9));
    let w_u = dice.matrix(2, 2, 1..=3) * array![[1.0, -1.0], [-1.0, 1.0]];
    let tops = [(); 2].map(|()| dice.matrix(1, 2, 1..=9) / 10.0);
    let [alpha_1, alpha_2] = tops.each_ref().map(|top| concatenate![Axis(0), top.view(), 1.0 - top]);
    let c = concatenate![Axis(0), context_vectors(&v_1, &alpha_1)?, context_vectors(&v_2, &alpha_2)?];
    let (z, u) = (w_u.dot(&c), Dense::new(&w_u)?.forward(&c)?.u);
    // The ReLU keeps one entry of each column, and cuts the other.
    let is_fair = has_no_zero(&z) && z.columns().into_iter().all(|column| column[0] * column[1] < 0.0);
    Ok((is_fair && all_differ(tops.iter().flatten()) && all_differ(v_1.iter().chain(&v_2))).then(|| Computation {
        ask: t!(
            "Two heads have these values and weights on two tokens. Find the stacked C, W<sub>U</sub>C and the bare \
              block's output U."
        ),
        given: vec![("V₁", v_1), ("α₁", alpha_1), ("V₂", v_2), ("α₂", alpha_2), ("W<sub>U</sub>", w_u)],
        steps: vec![("C", c), ("W<sub>U</sub>C", z), ("U", u)],
        needs_powers: false,
    }))
}

fn paper_parts(dice: &mut Dice) -> Result<Option<Computation>> {
    let (dots, v) = (dice.matrix(3, 3, 0..=4) * 2.0, dice.matrix(1, 3, 1..=9));
    let x = dice.matrix(4, 1, 0..=4) + array![[0.0], [0.0], [0.0], [5.0]];
    let scores = &dots / 2.0 + causal_mask(3)?;
    let (alpha, normed) = (softmax(&scores)?, Norm::new(NormKind::Layer, 4)?.forward(&x)?);
    let (c, sigma) = (context_vectors(&v, &alpha)?, array![[normed.sigma[0]]]);
    let is_fair =
        dots.columns().into_iter().all(all_differ) && all_differ(&v) && all_differ(&x) && has_no_zero(&normed.y);
    Ok(is_fair.then(|| Computation {
        ask: t!(
            "Rows are keys, columns are queries, and d<sub>k</sub> = 4. Find the scaled and causally masked scores, α \
              and C. Then find σ and the layer norm of x, with gain 1 and bias 0."
        ),
        given: vec![("KᵀQ", dots), ("V", v), ("x", x)],
        steps: vec![(t!("scores"), scores), ("α", alpha), ("C", c), ("σ", sigma), ("norm(x)", normed.y)],
        needs_powers: true,
    }))
}

fn backward(dice: &mut Dice) -> Result<Option<Computation>> {
    let (first, v, d_c) = (dice.matrix(2, 1, 1..=4), dice.matrix(2, 3, -2..=4), dice.matrix(2, 1, 1..=3));
    let alpha = concatenate![Axis(0), first, array![[10.0 - first.sum()]]] / 10.0;
    let (d_v, d_alpha) = context_vectors_backward(&v, &alpha, &d_c)?;
    let (average, d_s) = (alpha.t().dot(&d_alpha), softmax_backward(&alpha, &d_alpha)?);
    let is_fair =
        [&alpha, &d_c, &d_alpha].into_iter().all(all_differ) && [&d_alpha, &average, &d_s].into_iter().all(has_no_zero);
    Ok(is_fair.then(|| Computation {
        ask: t!("c = Vα and α = softmax(s). Find the gradients dV and dα, then α&nbsp;·&nbsp;dα, and the gradient ds."),
        given: vec![("V", v), ("α", alpha), ("dc", d_c)],
        steps: vec![("dV", d_v), ("dα", d_alpha), ("α · dα", average), ("ds", d_s)],
        needs_powers: false,
    }))
}

fn language_model(dice: &mut Dice) -> Result<Option<Computation>> {
    let ids: [usize; 9] = std::array::from_fn(|_| dice.pick(1..=3));
    let (temperature, p) = (dice.pick([0.5, 2.0]), dice.pick([0.7, 0.8, 0.9]));
    let (logits, k) = (dice.matrix(4, 1, 0..=4) * temperature, dice.matrix(4, 1, 1..=9));
    let (tied, merged) = (commonest_pairs(&ids), merged(&ids, 4));
    let Nucleus { probabilities, kept, margin } = nucleus(&logits, temperature, p)?;
    // The rule for ties must show, so the pair that wins is not the first of them in the list.
    let first_met = ids.windows(2).find(|pair| tied.iter().any(|tied| tied == pair));
    let merges = first_met != Some(&tied[0]) && merged.len() + 2 <= ids.len();
    // Two decimals must settle which tokens are kept.
    let cuts = margin > 0.02 && (2..4).contains(&kept.iter().filter(|&&kept| kept > 0.0).count());
    let row = |ids: &[usize]| Matrix::from_shape_fn((1, ids.len()), |(_, j)| ids[j] as f32);
    let turned = turned(&k, |r, _| [180_f64, 90.0][r].to_radians());
    Ok((merges && cuts && all_differ(&logits) && all_differ(&k)).then(|| Computation {
        ask: t!(
            "Find softmax(z/T), and what top-p makes of it. Turn the key k as rotary positions do: rows 0 and 2 by \
              180°, and rows 1 and 3 by 90°. Find the pair that one byte-pair step merges into the id 4, and the new ids."
        ),
        given: vec![("z", logits), ("T", array![[temperature]]), ("p", array![[p]]), ("k", k), (t!("ids"), row(&ids))],
        steps: vec![
            ("softmax(z/T)", probabilities),
            ("top-p", kept),
            (t!("turned k"), turned),
            (t!("pair"), row(&tied[0])),
            (t!("new ids"), row(&merged)),
        ],
        needs_powers: true,
    }))
}

fn assistant(dice: &mut Dice) -> Result<Option<Computation>> {
    let (w, a, b) = (dice.matrix(2, 2, 0..=2), dice.matrix(1, 2, -1..=2), dice.matrix(2, 1, -1..=2));
    let (x, d_y, s) = (dice.matrix(2, 1, 1..=3), dice.matrix(2, 1, -1..=2), 2.0);
    let y = w.dot(&x) + b.dot(&a).dot(&x) * s;
    let (d_a, d_b) = (b.t().dot(&d_y).dot(&x.t()) * s, d_y.dot(&a.dot(&x).t()) * s);
    let adapts = [&a, &b, &d_a, &d_b].into_iter().all(|x| has_no_zero(x) && all_differ(x));

    let (ln_p, ln_p_ref) = (dice.matrix(1, 2, -9..=-2), dice.matrix(1, 2, -9..=-2));
    let gain = &ln_p - &ln_p_ref;
    let margin = array![[0.5 * (gain[[0, 0]] - gain[[0, 1]])]];
    let prefers = all_differ(ln_p.iter().chain(&ln_p_ref)) && has_no_zero(&margin);

    // In tenths. An odd step leaves no weight halfway, and the largest is negative, so that its sign must be dropped.
    let step = dice.pick([3, 5, 7]);
    let (mut row, step) = (dice.matrix(1, 4, 1 - 3 * step..=3 * step - 1), f32::from(step));
    row[[0, dice.pick(0..4)]] = -3.0 * step;
    let rounded = (&row / step).round() * step;
    let rounds = all_differ(&rounded) && [1.0, -1.0].iter().all(|&way| (&rounded - &row).iter().any(|d| d * way > 0.0));
    Ok((adapts && prefers && rounds && is_varied(&w)).then(|| Computation {
        ask: t!(
            "With LoRA and s = 2, find y, and from dy the gradients dA and dB. Find DPO's margin for β = 0.5; the better \
              answer is on the left. Round the row w to 3 bits: find the step, and the rounded row."
        ),
        given: vec![
            ("W", w),
            ("A", a),
            ("B", b),
            ("x", x),
            ("dy", d_y),
            ("ln p", ln_p),
            ("ln p<sub>ref</sub>", ln_p_ref),
            ("w", row / 10.0),
        ],
        steps: vec![
            ("y", y),
            ("dA", d_a),
            ("dB", d_b),
            (t!("margin"), margin),
            (t!("step size"), array![[step / 10.0]]),
            (t!("rounded w"), rounded / 10.0),
        ],
        needs_powers: false,
    }))
}
