//! The student's own functions translate a sentence, with the shipped model's weights.

use anyhow::{Context, Result, anyhow, ensure};
use transformer_steps::prelude::*;

use super::case::{number, row_of};
use super::output::Run;
use crate::locale::t;

pub const SENTENCE: &str = "玛丽明天会在公园打网球。";
pub const SECONDS: u64 = 50;
const MOST_TOKENS: usize = 30;

pub struct Finale {
    pub translation: String,
    /// Of the cross-attention.
    pub figure: Figure,
    pub notes: Vec<String>,
}

/// `translator` is the shipped one for Chinese. `run` hands the inputs to a harness's finale. Every exercise must have passed.
pub fn translate(translator: &Translator, text: &str, run: impl FnOnce(&[Matrix]) -> Result<Run>) -> Result<Finale> {
    let Translator { model, source, target, .. } = translator;
    let encoded = source.encode(text)?;
    ensure!(
        encoded.ids.len() <= MOST_TOKENS,
        t!(
            "the finale takes at most {most} tokens, and this has {count}",
            most = MOST_TOKENS,
            count = encoded.ids.len()
        )
    );
    let mut notes = Vec::new();
    if !encoded.unknown.is_empty() {
        let words = encoded.unknown.join(" ");
        notes.push(t!("warning: not in the model's vocabulary, which docs/phrasebook.md lists: {words}", words));
    }
    notes.extend(translator.translate(text)?.note.map(|note| t!("note: {note}", note)));
    let mut inputs = vec![number(target.start()), number(target.end()), row_of(&encoded.ids)];
    inputs.extend(model.parameters().into_iter().map(|(_, weights)| weights.to_owned()));

    let output = run(&inputs)?.outputs.into_iter().next().context(t!("your functions did not finish the finale"))?;
    let mut matrices = output
        .map_err(|stop| anyhow!(t!("one of your functions failed in the finale. {why}", why = stop.fault().detail)))?;
    let ids: Vec<usize> = matrices.remove(0).iter().map(|&id| id as usize).chain([target.end()]).collect();
    let alphas: Vec<Vec<Matrix>> = matrices.chunks(model.config().heads).map(<[Matrix]>::to_vec).collect();
    let figure = plot::grid(&alphas, &source.labels(&encoded.ids), &target.labels(&ids))?;
    let figure = figure.titled(t!("Cross-attention, computed by your functions"));
    Ok(Finale { translation: target.decode(&ids), figure, notes })
}
