//! Filling in the gaps of a text.

use super::inspection::{Guess, Inspection, check_length, check_tokens};
use crate::error::{Error, Result};
use crate::limits::from_one_to;
use crate::models::Bert;
use crate::parts::{AttentionKind, Head, Pass};
use crate::steps::softmax;
use crate::text::pieces::is_unspaced;
use crate::text::{Encoded, Tokenizer};

/// A [`Bert`] and its tokenizer.
///
/// ```no_run
/// # use transformer_steps::{generate::Filler, prelude::*};
/// let bert = Filler::load("google-bert/bert-base-uncased")?;
/// assert_eq!(bert.fill("The capital of France is [MASK].", 5)?.masks[0][0].token, "paris");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Filler {
    /// The model.
    pub model: Bert,
    /// Its tokenizer.
    pub tokenizer: Tokenizer,
    pub(crate) mask: usize,
    pub(crate) name: Option<String>,
}

/// What a [`Filler`] guessed.
#[derive(Clone, Debug, PartialEq)]
pub struct Filled {
    /// The text with the likeliest token in each gap.
    pub text: String,
    /// For each `[MASK]`, its likeliest tokens, the likeliest first. Each gap is guessed with the others left open.
    pub masks: Vec<Vec<Guess>>,
    /// The text's ids, and its words that the model does not know.
    pub input: Encoded,
}

const MASK: &str = "[MASK]";

/// `[mask]` becomes `[MASK]`, and so does `【MASK】`, which a Chinese keyboard gives.
fn with_plain_masks(text: &str) -> String {
    let mut text = text.to_owned();
    for typed in ["[mask]", "【mask】", "［mask］"] {
        let places: Vec<usize> = text.to_ascii_lowercase().rmatch_indices(typed).map(|(at, _)| at).collect();
        places.into_iter().for_each(|at| text.replace_range(at..at + typed.len(), MASK));
    }
    text
}

impl Filler {
    /// The `top` likeliest tokens for each `[MASK]`. One mask is one token, which in Chinese is one character.
    pub fn fill(&self, text: &str, top: usize) -> Result<Filled> {
        from_one_to("the number of guesses", top, usize::MAX)?;
        let input = self.encode(text)?;
        if !input.ids.contains(&self.mask) {
            return Err(Error::Setting(format!("the text has no {MASK}; write it where a token is to be guessed")));
        }
        let logits = self.model.forward_with(&input.ids, &mut Pass::new().without_working())?.logits;
        let gaps: Vec<usize> = (0..input.ids.len()).filter(|&j| input.ids[j] == self.mask).collect();
        let p = softmax(&logits.select(ndarray::Axis(1), &gaps))?;
        let masks = Guess::of_each_column(&p, top, &self.tokenizer);
        Ok(Filled { text: filled(text, &masks), masks, input })
    }

    fn encode(&self, text: &str) -> Result<Encoded> {
        check_length("the text", text)?;
        let encoded = self.tokenizer.0.encode(&with_plain_masks(text))?;
        check_tokens("the text", &encoded.ids, self.model.config()).map(|()| encoded)
    }

    /// Reads `text`, which needs no mask, and keeps every head's weights and the likeliest tokens at each place.
    pub fn inspect(&self, text: &str) -> Result<Inspection> {
        self.inspect_without_heads(text, &[])
    }

    /// The same with these heads switched off.
    pub fn inspect_without_heads(&self, text: &str, heads: &[Head]) -> Result<Inspection> {
        crate::engine::check::length("inspect", "the text", text.trim().len().min(1))?;
        let encoded = self.encode(text)?;
        Inspection::check_size(encoded.ids.len())?;
        let working = self.model.forward_with(&encoded.ids, &mut Pass::new().without_heads(heads))?;
        let p = working.probabilities()?;
        let seen = Inspection::new(AttentionKind::Encoder, text, encoded, &self.tokenizer, working.blocks, &p);
        let gaps = seen.ids.iter().zip(&seen.likeliest).filter(|(id, _)| **id == self.mask);
        let masks: Vec<Vec<Guess>> = gaps.map(|(_, guesses)| guesses.clone()).collect();
        let output = (!masks.is_empty()).then(|| filled(text, &masks));
        Ok(Inspection { model_name: self.name.clone(), output, heads_off: heads.to_vec(), ..seen })
    }
}

/// To BERT each gap stands apart from its neighbours, unless its guess begins with `##` and so goes on with a word.
fn filled(text: &str, masks: &[Vec<Guess>]) -> String {
    let (text, mut filled) = (with_plain_masks(text), String::new());
    let is_spaced = |c: char| c.is_alphanumeric() && !is_unspaced(c);
    let mut guesses = masks.iter().map(|guesses| guesses[0].token.as_str());
    for part in text.split(MASK).flat_map(|piece| [(piece, false), (guesses.next().unwrap_or_default(), true)]) {
        match part {
            (guess, true) if let Some(ending) = guess.strip_prefix("##") => {
                filled = filled.trim_end().to_owned() + ending
            }
            (words, _) if filled.ends_with(is_spaced) && words.starts_with(is_spaced) => filled += &format!(" {words}"),
            (words, _) => filled += words,
        }
    }
    filled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_piece_joins_its_word_and_a_word_stands_apart() {
        let with = |text, token: &str| filled(text, &[vec![Guess { id: 0, token: token.into(), probability: 1.0 }]]);
        assert_eq!(with("Two kangaroo [MASK] hop.", "##s"), "Two kangaroos hop.");
        assert_eq!(with("Two[MASK]hop.", "frogs"), "Two frogs hop.");
        assert_eq!([with("It hops[MASK]", "."), with("喝[MASK]。", "茶")], ["It hops.", "喝茶。"]);
    }
}
