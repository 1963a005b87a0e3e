//! Each exercise's inputs, and the right outputs as the library computes them.
//!
//! The order of the inputs is that of `Argument` in `assignments/templates/harness.rs`.

use anyhow::{Result, bail};
use transformer_steps::prelude::*;

pub struct Case {
    pub inputs: Vec<Matrix>,
    pub expected: Vec<Matrix>,
}

/// d, d_k, m, t. The first is small enough to show. The square ones let a mistake with axes give
/// numbers, which can be recognised, and not only a panic.
const SIZES: [[usize; 4]; 7] =
    [[2, 2, 2, 2], [3, 2, 3, 2], [4, 4, 4, 4], [3, 3, 3, 3], [5, 3, 1, 4], [6, 5, 7, 1], [8, 4, 5, 6]];

pub fn cases(exercise: &str, seed: u64) -> Result<Vec<Case>> {
    let mut draw = Draw(seed.wrapping_mul(1 << 20));
    let mut cases = SIZES.iter().map(|&sizes| case(exercise, sizes, &mut draw)).collect::<Result<Vec<_>>>()?;
    match exercise {
        "softmax" => {
            for offsets in [array![1000.0, 1000.0], array![1000.0, -1000.0], array![-1000.0, -1000.0]] {
                let scores = draw.matrix(2, 2)? + offsets;
                cases.push(Case { expected: vec![softmax(&scores)?], inputs: vec![scores] });
            }
        }
        "layer_norm" => {
            let bias = draw.matrix(2, 1)?;
            cases.push(Case {
                inputs: vec![Matrix::ones((2, 1)), draw.matrix(2, 1)?, bias.clone()],
                expected: vec![bias],
            });
        }
        _ => {}
    }
    Ok(cases)
}

struct Draw(u64);

impl Draw {
    /// Entries have one decimal, so that a student can redo a case by hand.
    fn matrix(&mut self, rows: usize, columns: usize) -> Result<Matrix> {
        self.0 = self.0.wrapping_add(1);
        Ok((random_matrix(rows, columns, self.0)? * 8.0).round() / 10.0 + 0.0)
    }

    /// A layer whose output has d rows, and its matrices as inputs.
    fn heads(&mut self, d: usize, d_k: usize) -> Result<(MultiHead, Vec<Matrix>)> {
        let count = if d.is_multiple_of(2) { 2 } else { d };
        let (mut heads, mut inputs) = (Vec::new(), vec![number(count)]);
        for _ in 0..count {
            let w = [self.matrix(d_k, d)?, self.matrix(d_k, d)?, self.matrix(d / count, d)?];
            heads.push(Attention::new(&w[0], &w[1], &w[2])?);
            inputs.extend(w);
        }
        Ok((MultiHead::new(&heads)?, inputs))
    }
}

pub fn number(value: usize) -> Matrix {
    array![[value as f32]]
}

pub fn row_of(ids: &[usize]) -> Matrix {
    Matrix::from_shape_fn((1, ids.len()), |(_, j)| ids[j] as f32)
}

fn case(exercise: &str, [d, d_k, m, t]: [usize; 4], draw: &mut Draw) -> Result<Case> {
    let (x, x_prime, w_u) = (draw.matrix(d, m)?, draw.matrix(d, t)?, draw.matrix(d, d)?);
    let (k, v, q) = (draw.matrix(d_k, m)?, draw.matrix(d, m)?, draw.matrix(d_k, t)?);
    let (w_q, w_k, w_v) = (draw.matrix(d_k, d)?, draw.matrix(d_k, d)?, draw.matrix(d, d)?);
    let (gain, bias, square, d_alpha) =
        (draw.matrix(d, 1)? + 2.0, draw.matrix(d, 1)?, draw.matrix(m, m)?, draw.matrix(m, t)?);
    let ((own, own_inputs), (cross, cross_inputs)) = (draw.heads(d, d_k)?, draw.heads(d, d_k)?);
    let (alpha, dense, root) = (attention_weights(&k, &q)?, Dense::new(&w_u)?, (d_k as f32).sqrt());
    let norm = |x: &Matrix| Ok::<_, Error>(Norm::new(NormKind::Layer, d)?.forward(x)?.y * &gain + &bias);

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
        "layer_norm" => (norm(&x)?, vec![x, gain, bias]),
        "residual" => (norm(&(&x + dense.forward(&x)?.u))?, vec![w_u, x, gain, bias]),
        "softmax_backward" => (softmax_backward(&alpha, &d_alpha)?, vec![alpha, d_alpha]),
        "attention_backward" => {
            let alpha = softmax(&(scores(&k, &q)? / root))?;
            let (d_v, d_alpha) = context_vectors_backward(&v, &alpha, &x_prime)?;
            let d_dots = softmax_backward(&alpha, &d_alpha)? / root;
            return Ok(Case {
                expected: vec![q.dot(&d_dots.t()), d_v, k.dot(&d_dots)],
                inputs: vec![k, v, q, x_prime],
            });
        }
        "greedy" => return decoding_case(d, m, draw),
        _ => bail!("the exercise {exercise} has no cases in cases.rs"),
    };
    Ok(Case { inputs, expected: vec![expected] })
}

/// A table is built around a chosen sentence of `length` tokens. A `limit` below that cuts it short.
fn decoding_case(length: usize, limit: usize, draw: &mut Draw) -> Result<Case> {
    const VOCABULARY: usize = 5;
    let (start, end, limit) = (1 + length % 2, 4, limit + 2);
    let words: Vec<usize> = shuffled([1, 2, 3].into_iter().cycle().take(length), draw.0);
    let mut logits = draw.matrix(VOCABULARY, start + words.iter().sum::<usize>() + 1)?;
    let mut sum = start;
    for &token in words.iter().chain([&end]) {
        logits[[token, sum]] = 2.0;
        sum += token;
    }
    Ok(Case {
        inputs: vec![softmax(&logits)?, number(start), number(end), number(limit)],
        expected: vec![row_of(&words[..length.min(limit)])],
    })
}
