//! Each exercise's inputs, and the right outputs as the library computes them.
//!
//! The order of the inputs is that of `Argument` in `assignments/templates/harness.rs`.

use anyhow::Result;
use transformer_steps::prelude::*;

use super::case::{Case, Draw, norm, number, row_of};
use super::fault::Fault;
use super::language_cases;
use crate::locale::t;

/// d, d_k, d_v, m, t. It is small enough to show, and a transposed answer to it has the wrong shape.
const EXAMPLE: [usize; 5] = [4, 2, 2, 3, 5];

/// The square ones let a mistake with axes give numbers, which can be recognised, and not only a panic.
const SIZES: [[usize; 5]; 8] = [
    [2, 2, 2, 2, 2],
    [3, 2, 3, 3, 2],
    [4, 4, 4, 4, 4],
    [3, 3, 3, 3, 3],
    [5, 3, 5, 1, 4],
    [6, 5, 6, 7, 1],
    [8, 4, 6, 5, 6],
    [4, 3, 1, 9, 3],
];

/// Every run has these seeds' cases besides its own, and grading has no others unless asked. So what passes `check`
/// passes `grade`, and no near miss gets by on a lucky seed.
const STANDING_SEEDS: [u64; 2] = [0, 1];

/// The first that fails is shown, so the ordinary cases come first, and of those the ones without a square matrix.
pub fn cases(exercise: &str, seed: u64) -> Result<Vec<Case>> {
    let mut cases = vec![case(exercise, EXAMPLE, &mut Draw::new(STANDING_SEEDS[0]))?];
    for seed in [seed].into_iter().chain(STANDING_SEEDS.into_iter().filter(|&standing| standing != seed)) {
        cases.extend(drawn(exercise, seed)?);
    }
    let squares = |case: &Case| case.inputs.iter().chain(&case.expected).filter(|x| x.is_square()).count();
    cases.sort_by_key(|case| (case.extreme.is_some(), squares(case)));
    Ok(cases)
}

/// One seed's cases.
fn drawn(exercise: &str, seed: u64) -> Result<Vec<Case>> {
    let mut draw = Draw::new(seed);
    let mut cases = SIZES.iter().map(|&sizes| case(exercise, sizes, &mut draw)).collect::<Result<Vec<_>>>()?;
    cases.extend(extremes(exercise, &mut draw)?);
    Ok(cases)
}

/// Cases on which a near miss is far off, whatever was drawn.
fn extremes(exercise: &str, draw: &mut Draw) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    let mut add = |inputs: Vec<Matrix>, expected: Matrix| cases.push(Case::new(inputs, vec![expected]));
    let (gain, bias) = (draw.matrix(4, 1)? + 2.0, draw.matrix(4, 1)?);
    let flat = (draw.matrix(4, 3)? + array![[-3.0], [6.0], [0.0], [-6.0]]).round() / 1000.0;
    let wide = (draw.matrix(4, 3)? * 10.0 + array![[-40.0, 40.0, 0.0]]).round();
    let fault = match exercise {
        "softmax" => {
            let pairs = [array![[1000.0, 1000.0]], array![[1000.0, -1000.0]], array![[-1000.0, -1000.0]]];
            // Each row in turn has the largest score, and then the smallest.
            let peaks = [1.0, -1.0].map(|sign| (Matrix::eye(4) * 2000.0 - 1000.0) * sign);
            for offsets in pairs.into_iter().chain(peaks) {
                let scores = draw.matrix(offsets.nrows().max(2), offsets.ncols())? + offsets;
                add(vec![scores.clone()], softmax(&scores)?);
            }
            Fault::new(|| {
                (
                    t!("fails on scores far apart"),
                    t!(
                        "Ordinary scores come out right. Subtract each column's largest score, wherever it stands, so that no exponent is above 0."
                    ),
                )
            })
        }
        "causal_weights" => {
            let far = |(i, j)| {
                if i > j {
                    100_000.0
                } else if j == 0 {
                    -100_000.0
                } else {
                    0.0
                }
            };
            for offsets in [Matrix::from_shape_fn((3, 3), far), Matrix::eye(3) * 2000.0 - 1000.0] {
                let scores = draw.matrix(3, 3)? + offsets;
                add(vec![scores.clone()], softmax(&(&scores + causal_mask(3)?))?);
            }
            Fault::new(|| {
                (
                    t!("fails on scores far apart"),
                    t!(
                        "Ordinary scores come out right. A later key must count for nothing however large its score is: set that score to −∞, and then take the softmax."
                    ),
                )
            })
        }
        "layer_norm" | "residual" => {
            let w = draw.matrix(4, 4)? / 4.0;
            for x in [flat, wide, Matrix::ones((4, 1)) * f32::from(exercise == "layer_norm")] {
                match exercise {
                    "residual" => {
                        add(vec![w.clone(), x.clone(), gain.clone(), bias.clone()], residual(&w, &x, &gain, &bias)?)
                    }
                    _ => add(vec![x.clone(), gain.clone(), bias.clone()], norm(&x, &gain, &bias)?),
                }
            }
            Fault::new(|| {
                (
                    t!("fails on a very small or large spread"),
                    t!(
                        "Ordinary columns come out right. Divide by √(variance + 0.00001), with just that number, under the root."
                    ),
                )
            })
        }
        "dense" => {
            let w = draw.matrix(3, 4)? + 2.0;
            add(vec![w.clone(), wide.clone()], Dense::new(&w)?.forward(&wide)?.u);
            Fault::new(|| {
                (
                    t!("fails on large entries"),
                    t!(
                        "Small entries come out right. ReLU keeps all that is above 0 as it is, and makes the rest exactly 0."
                    ),
                )
            })
        }
        "positions" => {
            add(vec![number(12), number(80)], sinusoids(12, 80)?);
            Fault::new(|| {
                (
                    t!("fails on a long sentence"),
                    t!(
                        "The first positions come out right. Check the 10000, and that nothing wraps round or is rounded."
                    ),
                )
            })
        }
        "greedy" => {
            let sentences: [(&[usize], _, _); 4] =
                [(&[], 1, 4), (&[3, 3, 4, 1], 2, 0), (&[1, 4, 0, 0, 0, 0], 3, 2), (&[2; 30], 0, 1)];
            for (words, start, end) in sentences {
                cases.push(decoding_case(
                    words,
                    [start, end, words.len() + usize::from(words.last() != Some(&0))],
                    0.02,
                    draw,
                )?);
            }
            Fault::new(|| {
                (
                    t!("fails on an unusual sentence"),
                    t!(
                        "Most sentences come out right. Any token may be the likeliest, even token 0 or the one just written, by however little; and a sentence may be empty, or long."
                    ),
                )
            })
        }
        _ => return language_cases::extremes(exercise, draw),
    };
    cases.iter_mut().for_each(|case| case.extreme = Some(fault.clone()));
    Ok(cases)
}

fn residual(w: &Matrix, x: &Matrix, gain: &Matrix, bias: &Matrix) -> Result<Matrix> {
    norm(&(x + Dense::new(w)?.forward(x)?.u), gain, bias)
}

fn case(exercise: &str, [d, d_k, d_v, m, t]: [usize; 5], draw: &mut Draw) -> Result<Case> {
    let (x, x_prime, w_u) = (draw.matrix(d, m)?, draw.matrix(d, t)?, draw.matrix(d, d)?);
    let (k, v, q) = (draw.matrix(d_k, m)?, draw.matrix(d_v, m)?, draw.matrix(d_k, t)?);
    let (w_q, w_k, w_v) = (draw.matrix(d_k, d)?, draw.matrix(d_k, d)?, draw.matrix(d_v, d)?);
    let (gain, bias, square, d_alpha) =
        (draw.matrix(d, 1)? + 2.0, draw.matrix(d, 1)?, draw.matrix(m, m)?, draw.matrix(m, t)?);
    let (own, own_inputs) = draw.heads(d, d_k, if exercise == "multi_head" { d_v } else { d })?;
    let (cross, cross_inputs) = draw.heads(d, d_k, d)?;
    let (alpha, dense, root) = (attention_weights(&k, &q)?, Dense::new(&w_u)?, (d_k as f32).sqrt());

    let (expected, inputs) = match exercise {
        "project" => (Projection::new(&w_k)?.forward(&x)?, vec![w_k, x]),
        "softmax" => (softmax(&d_alpha)?, vec![d_alpha]),
        "alpha" => (alpha, vec![k, q]),
        "context" => (context_vectors(&v, &alpha)?, vec![v, alpha]),
        "attention" => (Attention::new(&w_q, &w_k, &w_v)?.forward(&x, &x_prime)?.c, vec![w_q, w_k, w_v, x, x_prime]),
        "multi_head" => (own.forward(&x, &x_prime)?.c, [own_inputs, vec![x, x_prime]].concat()),
        "dense" => (Dense::new(&w_k)?.forward(&x)?.u, vec![w_k, x]),
        "encoder_block" => (EncoderBlock::new(own, dense).forward(&x)?.u, [own_inputs, vec![w_u, x]].concat()),
        "decoder_block" => (
            DecoderBlock::new(own, cross, dense).forward(&x, &x_prime)?.s,
            [own_inputs, cross_inputs, vec![w_u, x, x_prime]].concat(),
        ),
        "scaled_scores" => (scores(&k, &q)? / root, vec![k, q]),
        "positions" => {
            let m = m + (draw.0 % 3) as usize;
            (sinusoids(d, m)?, vec![number(d), number(m)])
        }
        "causal_weights" => (softmax(&(&square + causal_mask(m)?))?, vec![square]),
        "layer_norm" => (norm(&x, &gain, &bias)?, vec![x, gain, bias]),
        "residual" => (residual(&w_u, &x, &gain, &bias)?, vec![w_u, x, gain, bias]),
        "softmax_backward" => (softmax_backward(&alpha, &d_alpha)?, vec![alpha, d_alpha]),
        "attention_backward" => {
            let alpha = softmax(&(scores(&k, &q)? / root))?;
            let d_c = draw.matrix(d_v, t)?;
            let (d_values, d_alpha) = context_vectors_backward(&v, &alpha, &d_c)?;
            let d_dots = softmax_backward(&alpha, &d_alpha)? / root;
            let expected = vec![q.dot(&d_dots.t()), d_values, k.dot(&d_dots)];
            return Ok(Case::new(vec![k, v, q, d_c], expected));
        }
        "greedy" => {
            let words = shuffled([1, 2, 3].into_iter().cycle().take(d), draw.0);
            return decoding_case(&words, [1 + d % 2, 4, m + 2], 1.0, draw);
        }
        _ => return language_cases::case(exercise, [d, d_k, d_v, m, t], draw),
    };
    Ok(Case::new(inputs, vec![expected]))
}

/// A table is built around a sentence, which a low `limit` cuts short. The likeliest token leads by about `margin`.
fn decoding_case(words: &[usize], [start, end, limit]: [usize; 3], margin: f32, draw: &mut Draw) -> Result<Case> {
    const VOCABULARY: usize = 5;
    let mut logits = draw.matrix(VOCABULARY, start + words.iter().sum::<usize>() + 1)?;
    let mut sum = start;
    // Token 0 leaves the sum as it was, so it follows itself for ever.
    for &token in words.iter().chain((words.last() != Some(&0)).then_some(&end)) {
        logits[[token, sum]] = 2.0;
        sum += token;
    }
    let inputs = vec![softmax(&(logits * margin))?, number(start), number(end), number(limit)];
    Ok(Case::new(inputs, vec![row_of(&words[..words.len().min(limit)])]))
}
