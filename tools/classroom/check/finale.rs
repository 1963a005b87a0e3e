//! The student's own functions translate a sentence, with the shipped model's weights.

use anyhow::{Context, Result, anyhow, ensure};
use transformer_steps::prelude::*;

use super::build::Build;
use super::case::{number, row_of};
use super::toolchain::Toolchain;
use super::{panics, run};
use crate::locale::t;

pub const SENTENCE: &str = "玛丽明天会在公园打网球。";
const MOST_TOKENS: usize = 30;

/// Returns the translation and a picture of its cross-attention. Every exercise must have passed.
pub fn translate(toolchain: &Toolchain, build: &Build, text: &str) -> Result<(String, Figure)> {
    let translator = Translator::phrasebook(Direction::ChineseToEnglish)?;
    let Translator { model, source, target, .. } = &translator;
    let encoded = source.encode(text)?;
    ensure!(
        encoded.ids.len() <= MOST_TOKENS,
        t!(
            "the finale takes at most {most} tokens, and this has {count}",
            most = MOST_TOKENS,
            count = encoded.ids.len()
        )
    );
    if !encoded.unknown.is_empty() {
        let words = encoded.unknown.join(" ");
        tell!("{}", t!("warning: not in the model's vocabulary, which docs/phrasebook.md lists: {words}", words));
    }
    if let Some(note) = translator.translate(text)?.note {
        tell!("{}", t!("note: {note}", note));
    }
    let mut inputs = vec![number(target.start()), number(target.end()), row_of(&encoded.ids)];
    inputs.extend(model.parameters().into_iter().map(|(_, weights)| weights.to_owned()));

    let program =
        build.programs.get("greedy").and_then(|program| program.as_ref().ok()).context(t!("nothing was built"))?;
    let outputs = run::exercise(toolchain, program, "finale", [&inputs[..]].into_iter(), 50)?.outputs;
    let output = outputs.into_iter().next().context(t!("your functions did not finish the finale"))?;
    let mut matrices = output.map_err(|panic| {
        anyhow!(t!("one of your functions panicked in the finale: {panic}", panic = panics::retold(&panic)))
    })?;
    let ids: Vec<usize> = matrices.remove(0).iter().map(|&id| id as usize).chain([target.end()]).collect();
    let alphas: Vec<Vec<Matrix>> = matrices.chunks(model.config().heads).map(<[Matrix]>::to_vec).collect();
    let figure = plot::grid(&alphas, &source.labels(&encoded.ids), &target.labels(&ids))?;
    Ok((target.decode(&ids), figure.titled(t!("Cross-attention, computed by your functions"))))
}
