//! chrF (Popović 2015), with sacreBLEU's defaults.

use super::ngrams::{check_lengths, is_space, matches};
use crate::error::Result;

/// For runs of 1 to 6 characters: how many the hypothesis has, the reference has, and both have.
type Counts = [[usize; 3]; 6];

/// Corpus chrF, from 0 to 100. Each set of references has one sentence for every hypothesis.
///
/// `chrF = 5 P R / (4 P + R)`, where precision P and recall R are averaged over runs of 1 to 6
/// characters. Spaces are ignored, so it needs no tokenizer.
///
/// ```
/// # use transformer_steps::prelude::*;
/// assert_eq!(chrf(&["a cat"], &[vec!["a dog"], vec!["a cat"]])?, 100.0);
/// # Ok::<(), Error>(())
/// ```
pub fn chrf(hypotheses: &[impl AsRef<str>], references: &[Vec<impl AsRef<str>>]) -> Result<f64> {
    check_lengths("chrF", hypotheses.len(), references)?;
    let mut total = Counts::default();
    for (row, hypothesis) in hypotheses.iter().enumerate() {
        let each = references.iter().map(|set| counts(hypothesis.as_ref(), set[row].as_ref()));
        let best = each.reduce(|best, next| if f_score(&next) > f_score(&best) { next } else { best });
        total
            .as_flattened_mut()
            .iter_mut()
            .zip(best.unwrap_or_default().as_flattened())
            .for_each(|(total, n)| *total += n);
    }
    Ok(f_score(&total))
}

fn counts(hypothesis: &str, reference: &str) -> Counts {
    let letters = |text: &str| text.chars().filter(|&c| !is_space(c)).collect::<Vec<_>>();
    let (hypothesis, reference) = (letters(hypothesis), [letters(reference)]);
    std::array::from_fn(|order| match reference[0].windows(order + 1).count() {
        0 => [0; 3],
        wanted => [hypothesis.windows(order + 1).count(), wanted, matches(&hypothesis, &reference, order + 1)],
    })
}

fn f_score(counts: &Counts) -> f64 {
    let orders: Vec<_> = counts.iter().filter(|[written, wanted, _]| *written > 0 && *wanted > 0).collect();
    let mean =
        |of: usize| orders.iter().map(|order| order[2] as f64 / order[of] as f64).sum::<f64>() / orders.len() as f64;
    let (precision, recall) = (mean(0), mean(1));
    if precision + recall > 0.0 { 100.0 * (5.0 * precision * recall / (4.0 * precision + recall)) } else { 0.0 }
}
