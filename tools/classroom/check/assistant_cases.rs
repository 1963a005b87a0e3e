//! The inputs and right outputs of set 6's exercises. No output is worked out as its solution does it.

use anyhow::{Result, bail};
use transformer_steps::parts::Lora;
use transformer_steps::prelude::*;

use super::case::{Case, Draw, number, row_of};
use super::fault::Fault;
use crate::locale::t;

pub fn case(exercise: &str, [d, d_k, d_v, m, t]: [usize; 5], draw: &mut Draw) -> Result<Case> {
    match exercise {
        "classify" => {
            let (w_head, b, u) = (draw.matrix(d_k, d)?, draw.matrix(d_k, 1)?, draw.matrix(d, m)?);
            let every_token = softmax(&Projection::new(&w_head)?.with_bias(&b.column(0))?.forward(&u)?)?;
            Ok(Case::new(vec![w_head, b, u], vec![every_token.select(Axis(1), &[0])]))
        }
        "answer_loss" => {
            // Id 0 is the end token.
            let id = |x: &f32| 1 + (x * 10.0).round().abs() as usize % d;
            let ids = Vec::from_iter(draw.matrix(1, m + t)?.iter().map(id).chain([0]));
            answer_loss(draw.matrix(d + 1, ids.len())? * 2.0, &ids, m)
        }
        "lora" | "lora_backward" => {
            let (w, a, b, x) = (draw.matrix(d_v, d)?, draw.matrix(d_k, d)?, draw.matrix(d_v, d_k)?, draw.matrix(d, m)?);
            let s = [2.0, 0.5, 1.5][t % 3];
            let layer = Projection::new(&w)?.with_lora(Lora::new(&a, &b, s)?)?;
            if exercise == "lora" {
                let y = layer.forward(&x)?;
                return Ok(Case::new(vec![w, a, b, array![[s]], x], vec![y]));
            }
            let (d_y, mut gradient) = (draw.matrix(d_v, m)?, layer.zeroed());
            layer.backward(&x, &d_y, &mut gradient)?;
            // A and B come after W.
            let expected = gradient.parameters().into_iter().skip(1).map(|(_, d)| d.to_owned()).collect();
            Ok(Case::new(vec![a, b, array![[s]], x, d_y], expected))
        }
        "dpo_loss" => {
            let ln_p = (draw.matrix(4, 1)? * 30.0 - 60.0).round() / 10.0;
            dpo_loss([0, 1, 2, 3].map(|i| ln_p[[i, 0]]), [0.5, 0.1, 0.2, 2.0][d % 4])
        }
        "one_pass_step" => one_pass_step(draw.matrix(m + 1, t)? * 2.0, draw.matrix(d_v, m + 1)?),
        "quantise" => loop {
            // With three decimals, a known mistake seldom meets a tie either.
            let mut digits = || draw.matrix(d_v, d + 1);
            let w = (digits()? * 1000.0 + digits()? * 100.0 + digits()? * 10.0).round() / 1000.0;
            // A row with nothing above 0 is left to the extremes, which explain it.
            let is_ordinary = w.rows().into_iter().all(|row| row.iter().any(|&x| x > 0.0));
            if let Some(case) = quantise(w, [4, 3, 8, 2][m % 4]).filter(|_| is_ordinary) {
                return Ok(case);
            }
        },
        "mixture" => mixture([d_k, d_v, d, m], draw),
        _ => bail!("the exercise {exercise} has no cases in cases.rs, language_cases.rs or assistant_cases.rs"),
    }
}

/// Cases on which a near miss is far off, whatever was drawn.
pub fn extremes(exercise: &str, draw: &mut Draw) -> Result<Vec<Case>> {
    let (mut cases, fault) = match exercise {
        "answer_loss" => {
            let cases = vec![
                answer_loss(draw.matrix(3, 4)? * 2.0, &[1, 2, 1, 0], 3)?,
                answer_loss(draw.matrix(3, 6)? * 2.0, &[2, 2, 1, 0, 1, 2], 2)?,
                answer_loss(draw.matrix(3, 3)? + array![[0.0], [-40.0], [0.0]], &[2, 1, 0], 1)?,
            ];
            let advice = || {
                t!(
                    "Most answers come out right. An answer may be the end token alone, and any id may stand anywhere. A probability may be tiny, so add nothing to it."
                )
            };
            (cases, Fault::new(|| (t!("fails on an unusual answer"), advice())))
        }
        "dpo_loss" => {
            let far =
                [[-10.0, -2010.0, -30.0, -30.0], [-2010.0, -10.0, -30.0, -30.0], [-400.0, -900.0, -401.0, -898.0]];
            let advice = || {
                t!(
                    "Ordinary answers come out right. A long answer's p is too small to hold, so keep to its logarithm. At a margin of −1000 the loss is 1000, and at 1000 it is 0."
                )
            };
            let cases = far.into_iter().map(|ln_p| dpo_loss(ln_p, 0.5)).collect::<Result<_>>()?;
            (cases, Fault::new(|| (t!("fails on a large margin or a long answer"), advice())))
        }
        "one_pass_step" => {
            let (first, far) =
                (array![[0.0, -1000.0, 1000.0]], array![[1000.0, -1000.0, 1000.0], [-1000.0, 1000.0, 1000.0]]);
            let cases = [first, far].into_iter().map(|offsets| {
                one_pass_step((draw.matrix(offsets.nrows(), 3)? + &offsets).round(), draw.matrix(2, offsets.nrows())?)
            });
            let advice = || {
                t!(
                    "Ordinary steps come out right. At the first key `top` is −∞, and scores may be far apart. Subtract the new top before you take an exponential."
                )
            };
            (
                cases.collect::<Result<_>>()?,
                Fault::new(|| (t!("fails on the first key, or on scores far apart"), advice())),
            )
        }
        "quantise" => {
            let w = array![[0.0, 0.0, 0.0], [-1.4, -0.25, -0.75], [70.0, 0.4, -26.0]];
            let rounded = [
                (4, array![[0.0, 0.0, 0.0], [-1.4, -0.2, -0.8], [70.0, 0.0, -30.0]]),
                (2, array![[0.0, 0.0, 0.0], [-1.4, 0.0, -1.4], [70.0, 0.0, 0.0]]),
            ];
            let cases = rounded.map(|(bits, rounded)| Case::new(vec![w.clone(), number(bits)], vec![rounded]));
            let advice = || {
                t!(
                    "Ordinary rows come out right. A row may be all negative, or have one very large weight. A row of zeros has the step 0, so do not divide by that."
                )
            };
            (cases.into(), Fault::new(|| (t!("fails on an unusual row"), advice())))
        }
        _ => return Ok(Vec::new()),
    };
    cases.iter_mut().for_each(|case| case.extreme = Some(fault.clone()));
    Ok(cases)
}

fn answer_loss(logits: Matrix, ids: &[usize], start: usize) -> Result<Case> {
    let (loss, _) = cross_entropy(&logits.slice(s![.., start - 1..ids.len() - 1]), &ids[start..], 0.0)?;
    Ok(Case::new(vec![logits, row_of(ids), number(start)], vec![array![[loss]]]))
}

/// DPO's loss is the cross-entropy of choosing the better answer, with each answer's reward as its logit.
fn dpo_loss(ln_p @ [better, worse, ref_better, ref_worse]: [f32; 4], beta: f32) -> Result<Case> {
    let (loss, _) = cross_entropy(&(array![[better - ref_better], [worse - ref_worse]] * beta), &[0], 0.0)?;
    Ok(Case::new(ln_p.into_iter().chain([beta]).map(|x| array![[x]]).collect(), vec![array![[loss]]]))
}

/// The last key is the new one. What is kept before and after it comes from a plain softmax over the keys so far.
fn one_pass_step(scores: Matrix, v: Matrix) -> Result<Case> {
    let largest = |x: &Matrix| x.fold_axis(Axis(0), f32::NEG_INFINITY, |a, b| a.max(*b)).insert_axis(Axis(0));
    let kept = |keys: usize| -> Result<Vec<Matrix>> {
        let (scores, t) = (scores.slice(s![..keys, ..]).to_owned(), scores.ncols());
        if keys == 0 {
            return Ok(vec![largest(&scores), Matrix::zeros((1, t)), Matrix::zeros((v.nrows(), t))]);
        }
        let alpha = softmax(&scores)?;
        // The top score's weight is e⁰ / total.
        let total = largest(&alpha).recip();
        let sum = context_vectors(&v.slice(s![.., ..keys]), &alpha)? * &total;
        Ok(vec![largest(&scores), total, sum])
    };
    let last = scores.nrows() - 1;
    let new = vec![scores.select(Axis(0), &[last]), v.select(Axis(1), &[last])];
    Ok(Case::new([kept(last)?, new].concat(), kept(last + 1)?))
}

/// Searches the grid for each weight's nearest point. None if two are about as near: Rust and NumPy break ties differently.
fn quantise(w: Matrix, bits: usize) -> Option<Case> {
    let (most, mut rounded) = ((1_i32 << (bits - 1)) - 1, w.clone());
    for ((i, _), x) in rounded.indexed_iter_mut() {
        let step = w.row(i).abs().into_iter().fold(0.0, f32::max) / most as f32;
        *x = (-most..=most).map(|n| n as f32 * step).find(|point| (point - *x).abs() < 0.49 * step)?;
    }
    Some(Case::new(vec![w, number(bits)], vec![rounded]))
}

/// Every expert runs on every token, and all but the chosen one are multiplied by 0.
fn mixture([experts, n, d, m]: [usize; 4], draw: &mut Draw) -> Result<Case> {
    loop {
        let (w_r, w_u, c) = (draw.matrix(experts, d)?, draw.matrix(experts * n, d)?, draw.matrix(d, m)?);
        let (g, all) = (softmax(&w_r.dot(&c))?, Dense::new(&w_u)?.forward(&c)?.u);
        // Rounding would decide between experts that nearly tie.
        let is_chosen = |e: usize, j: usize| (0..experts).all(|other| other == e || g[[e, j]] > g[[other, j]] + 0.001);
        if (0..m).all(|j| (0..experts).any(|e| is_chosen(e, j))) {
            let share = |e: usize, i: usize, j: usize| f32::from(is_chosen(e, j)) * g[[e, j]] * all[[e * n + i, j]];
            let u = Matrix::from_shape_fn((n, m), |(i, j)| (0..experts).map(|e| share(e, i, j)).sum());
            return Ok(Case::new(vec![w_r, w_u, c], vec![u]));
        }
    }
}
