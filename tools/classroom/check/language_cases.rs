//! The inputs and right outputs of set 5's exercises.

use anyhow::Result;
use transformer_steps::prelude::*;

use super::assistant_cases;
use super::case::{Case, Draw, norm, number, row_of};
use super::fault::Fault;
use crate::classroom::language::{merged, nucleus, turned};
use crate::locale::t;

pub fn case(exercise: &str, [d, d_k, d_v, m, t]: [usize; 5], draw: &mut Draw) -> Result<Case> {
    match exercise {
        "merge_step" => {
            // So few different ids make repeats and ties common.
            let ids = Vec::from_iter(draw.matrix(1, d + 4)?.iter().map(|x| (x * 10.0).round().abs() as usize % 3));
            Ok(Case::new(vec![row_of(&ids), number(3 + m)], vec![row_of(&merged(&ids, 3 + m))]))
        }
        "top_p" => loop {
            let (temperature, p) = ([0.7, 1.5, 0.5, 2.0][d % 4], [0.6, 0.9, 0.8][m % 3]);
            let logits = draw.matrix(m + 2, t)? * 2.0;
            // Ties are left to the extremes, which explain them.
            let has_tie = logits.columns().into_iter().any(|z| (0..z.len()).any(|i| (0..i).any(|n| z[n] == z[i])));
            let found = nucleus(&logits, temperature, p)?;
            if !has_tie && found.margin > 0.002 {
                return Ok(sampling(logits, temperature, p, found.kept));
            }
        },
        "rotary" => Ok(rotary(draw.matrix(2 * d_k, m)?, t - 1, [100.0, 10_000.0][d % 2])),
        "cached_step" => cached_step([d, d_k, d_v, m], 1.0, draw),
        "gpt_block" => gpt_block(d.max(3), d_k, m, draw),
        _ => assistant_cases::case(exercise, [d, d_k, d_v, m, t], draw),
    }
}

/// Cases on which a near miss is far off, whatever was drawn.
pub fn extremes(exercise: &str, draw: &mut Draw) -> Result<Vec<Case>> {
    let (mut cases, fault) = match exercise {
        "merge_step" => {
            let lists: [(&[usize], usize, &[usize]); 11] = [
                (&[], 9, &[]),
                (&[4], 9, &[4]),
                (&[5, 4], 9, &[9]),
                (&[7, 7, 7, 2, 7, 7, 7, 7], 9, &[9, 7, 2, 9, 9]),
                (&[7, 8, 7, 8, 5, 5, 5], 9, &[7, 8, 7, 8, 9, 5]),
                (&[3, 4, 3, 4, 3, 4, 1, 2, 1, 2], 9, &[9, 9, 9, 1, 2, 1, 2]),
                (&[2, 1, 1, 8, 1, 7, 3], 9, &[2, 9, 8, 1, 7, 3]),
                (&[2, 1, 8, 1, 7, 3], 9, &[2, 1, 8, 9, 3]),
                (&[100, 20, 9, 30], 256, &[100, 20, 256]),
                (&[2, 0, 1, 256, 2, 0, 1, 256], 257, &[2, 257, 256, 2, 257, 256]),
                (&[1, 0, 0, 256, 50_000, 50_000, 50_000], 50_001, &[1, 0, 0, 256, 50_001, 50_000]),
            ];
            let case = |(ids, new_id, merged)| Case::new(vec![row_of(ids), number(new_id)], vec![row_of(merged)]);
            let advice = || {
                t!(
                    "Most lists come out right. A list may be empty, an id may be large, and a pair that occurs once is merged too. In 7, 7, 7 the pair counts twice, and the left one is replaced."
                )
            };
            (Vec::from(lists.map(case)), Fault::new(|| (t!("fails on an unusual list"), advice())))
        }
        "top_p" => {
            let steep = array![[20.9, -21.0], [21.0, -20.0], [19.0, -20.1]];
            let (tailed, equal) = (draw.matrix(11, 9)? * 2.0, Matrix::zeros((4, 1)));
            let likeliest = array![[0.0, 0.0], [1.0, 1.0], [0.0, 0.0]];
            let cases = vec![
                sampling(steep.clone(), 0.01, 0.9, likeliest.clone()),
                sampling(steep, 1.0, 0.01, likeliest),
                // Rounding may leave a column's total just short of 1.
                sampling(tailed.clone(), 1.0, 1.0, softmax(&tailed)?),
                // Quarters are exact, so two of them reach p however they are added.
                sampling(equal, 1.0, 0.5, array![[0.5], [0.5], [0.0], [0.0]]),
            ];
            let advice = || {
                t!(
                    "Ordinary columns come out right. The temperature may be tiny, and p tiny or 1. A total of exactly p is enough, and of equal tokens the upper row is kept first."
                )
            };
            (cases, Fault::new(|| (t!("fails on a tie or an extreme setting"), advice())))
        }
        "rotary" => {
            let cases = vec![rotary(draw.matrix(12, 3)?, 300, 500_000.0), rotary(draw.matrix(2, 4)?, 0, 10_000.0)];
            let advice = || {
                t!(
                    "Most inputs come out right. A position or the base may be large, and a head may have only two rows. Check that nothing wraps round or is rounded."
                )
            };
            (cases, Fault::new(|| (t!("fails far into a text, or on two rows"), advice())))
        }
        "cached_step" => {
            let sizes = [([3, 2, 4, 0], 1.0), ([3, 2, 2, 40], 1.0), ([4, 4, 2, 3], 100.0)];
            let cases = sizes.into_iter().map(|(sizes, spread)| cached_step(sizes, spread, draw));
            let advice = || {
                t!(
                    "Ordinary steps come out right. The first token finds nothing kept, nothing is ever dropped, and scores may be far apart."
                )
            };
            (cases.collect::<Result<_>>()?, Fault::new(|| (t!("fails on an unusual cache"), advice())))
        }
        _ => return assistant_cases::extremes(exercise, draw),
    };
    cases.iter_mut().for_each(|case| case.extreme = Some(fault.clone()));
    Ok(cases)
}

fn sampling(logits: Matrix, temperature: f32, p: f32, kept: Matrix) -> Case {
    Case::new(vec![logits, array![[temperature]], array![[p]]], vec![kept])
}

fn rotary(x: Matrix, start: usize, base: f32) -> Case {
    let angle = |r: usize, j: usize| (start + j) as f64 * f64::from(base).powf(-2.0 * r as f64 / x.nrows() as f64);
    let expected = turned(&x, angle);
    Case::new(vec![x, number(start), array![[base]]], vec![expected])
}

/// The answer is the last column of a masked pass over the whole text, which is what a cache must reproduce.
fn cached_step([d, d_k, d_v, kept]: [usize; 4], spread: f32, draw: &mut Draw) -> Result<Case> {
    let (w_q, w_k, w_v) = (draw.matrix(d_k, d)?, draw.matrix(d_k, d)?, draw.matrix(d_v, d)?);
    let (w_q, x) = (w_q * spread, draw.matrix(d, kept + 1)?);
    let AttentionWorking { k, v, c, .. } = Attention::new(&w_q, &w_k, &w_v)?.scaled().causal().self_attention(&x)?;
    let [kept_k, kept_v] = [&k, &v].map(|all| all.slice(s![.., ..kept]).to_owned());
    let [x, c] = [x, c].map(|all| all.select(Axis(1), &[kept]));
    Ok(Case::new(vec![w_q, w_k, w_v, kept_k, kept_v, x], vec![k, v, c]))
}

fn gpt_block(d: usize, d_k: usize, t: usize, draw: &mut Draw) -> Result<Case> {
    loop {
        let (mut attention, heads) = draw.heads(d, d_k, d)?;
        (attention.scale, attention.mask) = (true, Mask::Causal);
        let (w_u, x) = (draw.matrix(d, d)?, draw.matrix(d, t)?);
        let (gains, biases) = ((draw.matrix(d, 2)? * 4.0).round() / 10.0 + 1.0, draw.matrix(d, 2)?);
        let normed = |x: &Matrix, n| norm(x, &gains.select(Axis(1), &[n]), &biases.select(Axis(1), &[n]));
        let c = &x + attention.self_attention(&normed(&x, 0)?)?.c;
        let s = &c + Dense::new(&w_u)?.forward(&normed(&c, 1)?)?.u;
        // The norm of a nearly flat column magnifies rounding, which could fail a right answer.
        if [&x, &c].iter().all(|x| x.std_axis(Axis(0), 0.0).iter().all(|&sigma| sigma > 0.1)) {
            return Ok(Case::new([heads, vec![w_u, gains, biases, x]].concat(), vec![s]));
        }
    }
}
