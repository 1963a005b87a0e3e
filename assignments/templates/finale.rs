//! The shipped phrasebook model, put together from the student's functions. Its norms come before its layers.

use ndarray::{Axis, concatenate, s};

use crate::{Argument, Inputs, Matrix};
use crate::{causal_weights, context, dense, greedy, layer_norm, positions, project, scaled_scores, softmax};

const HEADS: usize = 4;
const BLOCKS: usize = 2;
/// Matrices in an attention layer and in a dense layer, each with its norm's two.
const ATTENTION: usize = 10;
const DENSE: usize = 6;

fn embed(table: &Matrix, ids: &[usize]) -> Matrix {
    table.select(Axis(1), ids) * (table.nrows() as f32).sqrt() + positions(table.nrows(), ids.len())
}

/// Returns the output and every head's weights. Without `u` it is self-attention.
fn attend(w: &[Matrix], u: Option<&Matrix>, x: &Matrix, weigh: fn(&Matrix) -> Matrix) -> (Matrix, Vec<Matrix>) {
    let normed = layer_norm(x, &w[8], &w[9]);
    let seen = u.unwrap_or(&normed);
    let [q, k, v] = [(0, &normed), (2, seen), (4, seen)].map(|(at, x)| project(&w[at], x) + &w[at + 1]);
    let (mut c, mut alphas, rows) = (Matrix::zeros((0, x.ncols())), Vec::new(), x.nrows() / HEADS);
    for head in 0..HEADS {
        let [q, k, v] = [&q, &k, &v].map(|all| all.slice(s![head * rows..(head + 1) * rows, ..]).to_owned());
        alphas.push(weigh(&scaled_scores(&k, &q)));
        c = concatenate![Axis(0), c, context(&v, &alphas[head])];
    }
    (x + project(&w[6], &c) + &w[7], alphas)
}

fn think(w: &[Matrix], x: &Matrix) -> Matrix {
    // The student's dense layer has no bias; one more row of ones gives it one.
    let with_ones = concatenate![Axis(0), layer_norm(x, &w[4], &w[5]), Matrix::ones((1, x.ncols()))];
    x + project(&w[2], &dense(&concatenate![Axis(1), w[0], w[1]], &with_ones)) + &w[3]
}

/// In: the start and end tokens, the source's ids, and the model's parameters in their order.
/// Out: the translation's ids, then every cross-attention head's weights.
pub fn translate(mut inputs: Inputs) -> Vec<Matrix> {
    let (start, end) = (usize::take(&mut inputs), usize::take(&mut inputs));
    let source = <&[usize]>::take(&mut inputs);
    let (tables, stacks) = inputs.as_slice().split_at(2);
    let (encoder, decoder) = stacks.split_at(BLOCKS * (ATTENTION + DENSE) + 2);
    let finish = |w: &[Matrix], x: &Matrix| layer_norm(x, &w[w.len() - 2], &w[w.len() - 1]);

    let mut x = embed(&tables[0], source);
    for w in encoder.chunks_exact(ATTENTION + DENSE) {
        x = think(&w[ATTENTION..], &attend(w, None, &x, softmax).0);
    }
    let u = finish(encoder, &x);
    let decode = |target: &[usize]| {
        let (mut x, mut all) = (embed(&tables[1], target), Vec::new());
        for w in decoder.chunks_exact(2 * ATTENTION + DENSE) {
            let (z, alphas) = attend(&w[ATTENTION..], Some(&u), &attend(w, None, &x, causal_weights).0, softmax);
            x = think(&w[2 * ATTENTION..], &z);
            all.extend(alphas);
        }
        (softmax(&project(&tables[1].t().to_owned(), &finish(decoder, &x))), all)
    };
    let written = greedy(&|target| decode(target).0, start, end, 30);
    let alphas = decode(&[&[start], &written[..]].concat()).1;
    [crate::Answer::matrices(written), alphas].concat()
}
