//! BLEU (Papineni et al. 2002), with sacreBLEU's tokenizers and default smoothing.

use super::ngrams::{check_lengths, is_space, matches};
use super::pieces::is_unspaced;
use crate::error::Result;

/// How BLEU cuts a sentence into words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BleuTokens {
    /// At spaces and punctuation: sacreBLEU's `13a`.
    #[default]
    Spaced,
    /// Also around every Chinese character: sacreBLEU's `zh`.
    Chinese,
    /// Around every character, for Japanese, Thai and other scripts without spaces: sacreBLEU's `char`.
    Characters,
}

/// Corpus BLEU, from 0 to 100. Each set of references has one sentence for every hypothesis.
///
/// `BLEU = brevity × (p_1 p_2 p_3 p_4)^(1/4)`, where p_n is the share of the hypotheses' runs of n
/// words that a reference has too, and brevity is below 1 if the hypotheses are too short.
///
/// ```
/// # use transformer_steps::prelude::*;
/// let score = bleu(&["请关闭灯光。"], &[vec!["请关掉灯光。"]], BleuTokens::Chinese)?;
/// assert_eq!(format!("{score:.2}"), "37.99");
/// # Ok::<(), Error>(())
/// ```
pub fn bleu(hypotheses: &[impl AsRef<str>], references: &[Vec<impl AsRef<str>>], tokens: BleuTokens) -> Result<f64> {
    check_lengths("BLEU", hypotheses.len(), references)?;
    let (mut matched, mut total, mut reference_length) = ([0; 4], [0; 4], 0);
    for (row, hypothesis) in hypotheses.iter().enumerate() {
        let hypothesis = tokens.words(hypothesis.as_ref());
        let references: Vec<_> = references.iter().map(|set| tokens.words(set[row].as_ref())).collect();
        let closest = references.iter().map(Vec::len).min_by_key(|&length| (length.abs_diff(hypothesis.len()), length));
        reference_length += closest.unwrap_or(0);
        for n in 1..=4 {
            matched[n - 1] += matches(&hypothesis, &references, n);
            total[n - 1] += hypothesis.windows(n).count();
        }
    }
    if matched[0] == 0 || total[3] == 0 {
        return Ok(0.0);
    }
    // An order with no match counts as half a match, the next such as a quarter.
    let mut stand_in = 1.0;
    let precisions = matched.iter().zip(total).map(|(&matched, total)| {
        stand_in /= if matched == 0 { 2.0 } else { 1.0 };
        (if matched == 0 { stand_in } else { matched as f64 }) / total as f64
    });
    let brevity = (1.0 - reference_length as f64 / total[0] as f64).exp().min(1.0);
    Ok(100.0 * brevity * precisions.product::<f64>().powf(0.25))
}

impl BleuTokens {
    /// The choice that suits these references: `Chinese` or `Characters` if a third of their letters are of a script
    /// without spaces.
    pub fn suited_to(references: &[impl AsRef<str>]) -> Self {
        let letters = || references.iter().flat_map(|text| text.as_ref().chars()).filter(|c| c.is_alphabetic());
        let unspaced = letters().filter(|&c| is_unspaced(c)).count();
        let chinese = letters().filter(|&c| is_unspaced(c) && counts_as_chinese(c)).count();
        match () {
            () if 3 * unspaced <= letters().count() => Self::Spaced,
            () if 10 * chinese >= 9 * unspaced => Self::Chinese,
            () => Self::Characters,
        }
    }

    /// The tokens that BLEU counts in this text.
    pub fn words(self, text: &str) -> Vec<String> {
        let text = match self {
            Self::Spaced => {
                let entities = [("&quot;", "\""), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">")];
                let text =
                    text.trim_end_matches(is_space).replace("<skipped>", "").replace("-\n", "").replace('\n', " ");
                format!(" {} ", entities.iter().fold(text, |text, (entity, c)| text.replace(entity, c)))
            }
            Self::Chinese => set_apart(text.trim_matches(is_space), counts_as_chinese),
            Self::Characters => return text.chars().filter(|&c| !is_space(c)).map(String::from).collect(),
        };
        let is_stop = |c| matches!(c, '.' | ',');
        let text = set_apart(&text, |c| c == ' ' || (c.is_ascii_punctuation() && !matches!(c, '\'' | '-' | '.' | ',')));
        // Stops and commas stay inside numbers only.
        let text = part_pairs(&text, |a, b| (!a.is_ascii_digit() && is_stop(b)).then_some([a, ' ', b, ' ']));
        let text = part_pairs(&text, |a, b| (is_stop(a) && !b.is_ascii_digit()).then_some([' ', a, ' ', b]));
        let text = part_pairs(&text, |a, b| (a.is_ascii_digit() && b == '-').then_some([a, ' ', b, ' ']));
        text.split(is_space).filter(|word| !word.is_empty()).map(String::from).collect()
    }
}

fn set_apart(text: &str, alone: impl Fn(char) -> bool) -> String {
    text.chars()
        .flat_map(|c| if alone(c) { [Some(' '), Some(c), Some(' ')] } else { [Some(c), None, None] })
        .flatten()
        .collect()
}

/// Rewrites neighbouring characters, from the left and without overlap.
fn part_pairs(text: &str, rewrite: impl Fn(char, char) -> Option<[char; 4]>) -> String {
    let (mut chars, mut parted) = (text.chars().peekable(), String::new());
    while let Some(a) = chars.next() {
        match chars.peek().and_then(|&b| rewrite(a, b)) {
            Some(replacement) => parted.extend(chars.next().map(|_| replacement).unwrap_or_default()),
            None => parted.push(a),
        }
    }
    parted
}

/// The characters that sacreBLEU's `zh` sets apart. They include general punctuation such as “ and ….
fn counts_as_chinese(c: char) -> bool {
    matches!(u32::from(c), 0x2001..=0x2a6d | 0x2e80..=0x2fdf | 0x2ff0..=0x303f | 0x3100..=0x312f | 0x31a0..=0x31ef
        | 0x3200..=0x4db5 | 0x4e00..=0x9fbb | 0xf900..=0xfa2d | 0xfa30..=0xfa6a | 0xfa70..=0xfad9 | 0xfe10..=0xfe1f
        | 0xfe30..=0xfe4f | 0xff00..=0xffef)
}
