//! Choosing the output's tokens: greedily, or with a beam.

use super::stepper::Stepper;
use super::{Decoding, Translator};
use crate::engine::columns_mut;
use crate::engine::slices::{log_sum_exp, max};
use crate::error::Result;

/// Takes the likeliest token at every step.
pub(crate) fn greedy(translator: &Translator, sources: &[&[usize]], decoding: &Decoding) -> Result<Vec<Vec<usize>>> {
    let mut stepper = Stepper::new(translator, sources, decoding)?;
    let mut outputs = vec![Vec::new(); sources.len()];
    let mut going: Vec<usize> = (0..sources.len()).collect();
    while !going.is_empty() {
        let mut choices = Vec::new();
        for (row, (logits, &sentence)) in columns_mut(&mut stepper.logits()?).zip(&going).enumerate() {
            translator.target.rule_out(logits, stepper.read(row));
            let largest = max(logits);
            let token = logits.iter().position(|&logit| logit == largest).unwrap_or_default();
            outputs[sentence].push(token);
            if token != translator.target.end()
                && outputs[sentence].len() < decoding.limit(sources[sentence].len(), translator)
            {
                choices.push((row, token));
            }
        }
        going = choices.iter().map(|&(row, _)| going[row]).collect();
        stepper.extend(&choices);
    }
    Ok(outputs)
}

/// A beginning and one more token.
#[derive(Clone, Copy)]
struct Candidate {
    sentence: usize,
    row: usize,
    token: usize,
    log_probability: f32,
}

/// Keeps the likeliest beginnings of each sentence, and returns the finished one with the best
/// log-probability per token. The rules for ending are those of Hugging Face transformers.
pub(super) fn beam(translator: &Translator, sources: &[&[usize]], decoding: &Decoding) -> Result<Vec<Vec<usize>>> {
    let width = decoding.beam;
    let mut stepper = Stepper::new(translator, sources, decoding)?;
    let mut finished: Vec<Vec<(f32, Vec<usize>)>> = vec![Vec::new(); sources.len()];
    let start =
        |sentence| Candidate { sentence, row: sentence, token: translator.target.start(), log_probability: 0.0 };
    let mut going: Vec<Candidate> = (0..sources.len()).map(start).collect();
    let mut length = 0;
    while !going.is_empty() {
        length += 1;
        let mut candidates = Vec::new();
        for (row, (logits, before)) in columns_mut(&mut stepper.logits()?).zip(&going).enumerate() {
            let offset = before.log_probability - log_sum_exp(logits);
            translator.target.rule_out(logits, stepper.read(row));
            // Twice the beam, so that a full beam remains even if half of them end here.
            let best = largest(logits, 2 * width).into_iter();
            candidates.extend(best.map(|token| Candidate {
                row,
                token,
                log_probability: offset + logits[token],
                ..*before
            }));
        }
        going.clear();
        for rivals in candidates.chunk_by_mut(|a, b| a.sentence == b.sentence) {
            rivals.sort_by(|a, b| b.log_probability.total_cmp(&a.log_probability));
            let sentence = rivals[0].sentence;
            let ends = |c: &&Candidate| {
                c.token == translator.target.end() || length >= decoding.limit(sources[sentence].len(), translator)
            };
            let per_token = |c: &Candidate| c.log_probability / length as f32;

            let done = &mut finished[sentence];
            done.extend(
                rivals.iter().take(width).filter(ends).map(|c| (per_token(c), stepper.written(c.row, c.token))),
            );
            done.sort_by(|a, b| b.0.total_cmp(&a.0));
            done.truncate(width);

            let next: Vec<Candidate> = rivals.iter().filter(|c| !ends(c)).take(width).copied().collect();
            if next.first().is_some_and(|best| done.len() < width || per_token(best) > done[width - 1].0) {
                going.extend(next);
            }
        }
        stepper.extend(&going.iter().map(|c| (c.row, c.token)).collect::<Vec<_>>());
    }
    Ok(finished.into_iter().map(|done| done.into_iter().next().map(|(_, ids)| ids).unwrap_or_default()).collect())
}

/// The places of the `count` largest logits, largest first, passing over −∞.
fn largest(logits: &[f32], count: usize) -> Vec<usize> {
    let (mut best, mut to_beat) = (Vec::<usize>::with_capacity(count + 1), f32::NEG_INFINITY);
    for (token, &logit) in logits.iter().enumerate() {
        if logit > to_beat {
            best.insert(best.partition_point(|&other| logits[other] >= logit), token);
            best.truncate(count);
            to_beat = best.get(count - 1).map_or(to_beat, |&last| logits[last]);
        }
    }
    best
}
