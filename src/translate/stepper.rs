//! Runs the decoder one token at a time, for several beginnings side by side.

use std::ops::Range;

use ndarray::Axis;

use super::{Decoding, Translator};
use crate::engine::{Matrix, check, owned};
use crate::error::Result;
use crate::parts::{Mask, Pass};

pub(super) struct Stepper<'a> {
    translator: &'a Translator,
    u: Matrix,
    /// For each beginning, its source's columns of `u` and its tokens, the start token first.
    rows: Vec<(Range<usize>, Vec<usize>)>,
    pass: Pass,
}

impl<'a> Stepper<'a> {
    /// Encodes the sources, and begins one target for each.
    pub(super) fn new(translator: &'a Translator, sources: &[&[usize]], decoding: &Decoding) -> Result<Self> {
        let model = &translator.model;
        let lengths: Vec<usize> = sources.iter().map(|source| source.len()).collect();
        let mut pass = Pass::new().batch(&lengths, &lengths).without_heads(&decoding.heads_off).without_working();
        let (x, _) = model.source.forward(model.source_embedding(), &sources.concat(), &mut pass)?;
        let u = model.encoder.forward_with(&x, &mut pass)?.u;
        // Without the mask a new token changes the earlier ones' keys, so nothing can be kept.
        let masked = model.decoder.blocks.iter().all(|block| block.self_attention.mask == Mask::Causal);
        if decoding.cache && masked {
            pass.start_cache();
        }
        let (mut rows, mut first) = (Vec::new(), 0);
        for length in lengths {
            rows.push((first..first + length, vec![translator.target.start()]));
            first += length;
        }
        Ok(Self { translator, u, rows, pass })
    }

    /// The next token's logits: a column for each beginning.
    pub(super) fn logits(&mut self) -> Result<Matrix> {
        let model = &self.translator.model;
        // The decoder is given only what its cache lacks: after the first step, one token and no source.
        let known = self.pass.decoded();
        let sources: Vec<Range<usize>> =
            self.rows.iter().map(|(span, _)| if known == 0 { span.clone() } else { 0..0 }).collect();
        let ids: Vec<usize> = self.rows.iter().flat_map(|(_, tokens)| &tokens[known..]).copied().collect();
        let new = ids.len() / self.rows.len();
        let source_lengths: Vec<usize> = sources.iter().map(Range::len).collect();
        self.pass = std::mem::take(&mut self.pass).batch(&source_lengths, &vec![new; self.rows.len()]);

        let u = pick(&self.u, sources.into_iter().flatten());
        let (x_prime, _) = model.target.forward(model.target_embedding(), &ids, &mut self.pass)?;
        let s = model.decoder.forward_with(&u, &x_prime, &mut self.pass)?.s;
        self.pass.advance(new);
        let logits = model.output.forward(model.target_embedding(), &pick(&s, (new - 1..ids.len()).step_by(new)))?;
        check::finite("decoding", "the matrix of logits", &logits).map(|()| logits)
    }

    /// Goes on with these beginnings only, each with one more token. One may be named several times.
    pub(super) fn extend(&mut self, choices: &[(usize, usize)]) {
        let longer =
            |&(row, token): &(usize, usize)| (self.rows[row].0.clone(), [&self.rows[row].1[..], &[token]].concat());
        self.rows = choices.iter().map(longer).collect();
        self.pass.select(&choices.iter().map(|&(row, _)| row).collect::<Vec<_>>());
    }

    /// A beginning's tokens.
    pub(super) fn read(&self, row: usize) -> &[usize] {
        &self.rows[row].1
    }

    /// What a beginning has written, and then `token`.
    pub(super) fn written(&self, row: usize, token: usize) -> Vec<usize> {
        [&self.rows[row].1[1..], &[token]].concat()
    }
}

fn pick(x: &Matrix, columns: impl Iterator<Item = usize>) -> Matrix {
    owned(&x.select(Axis(1), &columns.collect::<Vec<_>>()))
}
