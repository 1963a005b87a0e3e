//! The playground: one step of a translation, with everything that the model worked out for it.

mod boxes;

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use transformer_steps::prelude::*;

use self::boxes::{Layer, towers};
use crate::files::Files;
use crate::locale::t;
use crate::{input, views};

const MOST_WRITTEN: usize = 30;
const GUESSES: usize = 5;

pub type Translators = HashMap<&'static str, Translator>;

#[derive(Deserialize)]
pub struct Question {
    text: String,
    /// The token that is being written, from 0.
    step: usize,
    off: Vec<String>,
    /// The open box, its open head, and the key and query of its open weight.
    r#box: String,
    head: usize,
    key: Option<usize>,
    query: Option<usize>,
}

/// The shipped model that reads this text's script.
pub fn translator<'a>(text: &str, files: &mut Files, loaded: &'a mut Translators) -> Result<&'a Translator> {
    let name = if text.contains(|c| ('\u{3400}'..='\u{9fff}').contains(&c)) { "zh-en" } else { "en-zh" };
    if !loaded.contains_key(name) {
        let json = files.read(&format!("models/{name}/model.json"))?;
        loaded.insert(
            name,
            Translator::from_bytes(name, json, files.read(&format!("models/{name}/model.safetensors"))?)?,
        );
    }
    Ok(&loaded[name])
}

/// The text's ids, and what the model makes of them without the heads that are `off`.
pub fn translated(translator: &Translator, text: &str, off: &[Head]) -> Result<(Vec<usize>, Translation)> {
    let source = translator.source.encode(text)?.ids;
    input::check_tokens(source.len() - 1)?;
    let mut decoding = Decoding::greedy().without_heads(off);
    decoding.max_tokens = Some(MOST_WRITTEN);
    Ok((source, translator.translate_with(text, &decoding)?))
}

/// Adds what the reader should know of a translation.
pub fn with_notes(Translation { unknown, note, cut_short, .. }: &Translation, mut answer: Value) -> Value {
    let unknown =
        (!unknown.is_empty()).then(|| t!("Not in the model's vocabulary: {tokens}", tokens = unknown.join(" ")));
    let cut =
        cut_short.then(|| t!("The model did not finish, and was stopped after {most} tokens.", most = MOST_WRITTEN));
    answer["hasStrangeWords"] = (unknown.is_some() || note.is_some()).into();
    answer["notes"] =
        [cut, unknown, note.as_ref().map(|note| t!("The input is {note}.", note))].into_iter().flatten().collect();
    answer
}

pub fn answer(question: &Question, files: &mut Files, loaded: &mut Translators) -> Result<Value> {
    input::check_words(&question.text)?;
    let translator = translator(&question.text, files, loaded)?;
    // The address may have been cut short or edited, so what the model lacks is passed over.
    let kinds = [AttentionKind::Encoder, AttentionKind::Decoder, AttentionKind::Cross];
    let heads = kinds.into_iter().flat_map(|kind| translator.model.heads(kind));
    let off: Vec<Head> = heads.filter(|head| question.off.contains(&head.to_string())).collect();
    let open_head = question.head.min(translator.model.config().heads - 1);
    let (source, translation) = translated(translator, &question.text, &off)?;
    let usual = (!off.is_empty())
        .then(|| translated(translator, &question.text, &[]))
        .transpose()?
        .map(|(_, usual)| usual.text);

    let step = question.step.min(translation.ids.len() - 1);
    let so_far = [&[translator.target.start()], &translation.ids[..step]].concat();
    let working = translator.model.forward_with(&source, &so_far, &mut Pass::new().without_heads(&off))?;
    let p = softmax(&working.logits)?;
    let mut ranked: Vec<usize> = (0..p.nrows()).collect();
    ranked.sort_by(|&a, &b| p[[b, step]].total_cmp(&p[[a, step]]));
    ranked.truncate(GUESSES);
    let guesses = translator.target.labels(&ranked).into_iter().zip(ranked.iter().map(|&id| p[[id, step]]));

    let (keys, reads) = (translator.source.labels(&source), translator.target.labels(&so_far));
    let written = translator.target.labels(&translation.ids);
    let labels = |kind| match kind {
        AttentionKind::Encoder => views::kind(&keys, &keys, &[]),
        AttentionKind::Cross => views::kind(&keys, &written[..=step], &reads),
        _ => views::kind(&reads, &written[..=step], &reads),
    };
    let [encoder, decoder] = towers(&working, &p);
    let open = encoder.iter().chain(&decoder).find(|layer| layer.id == question.r#box);
    let open =
        open.or(decoder.iter().rfind(|layer| layer.attention.is_some())).context(t!("The model has no attention."))?;
    let attention = open.attention.map(|(kind, block, layer)| -> Result<Value> {
        let head = layer.head(open_head)?;
        let is_off = off.contains(&Head::new(kind, block, open_head));
        Ok(json!({
            "kind": labels(kind), "head": views::head(&head, is_off)?, "weight": weight(&head, question)?,
            "k": views::matrix(&head.k), "v": views::matrix(&head.v), "q": views::matrix(&head.q), "c": views::matrix(&head.c),
        }))
    });
    let outlines = |tower: &[Layer]| tower.iter().map(|layer| layer.outline(&off)).collect::<Result<Vec<_>>>();
    let answer = json!({
        "translation": translation.text, "usual": usual, "step": step,
        "box": open.id, "head": open_head, "off": off.iter().map(Head::to_string).collect::<Vec<_>>(),
        "source": translator.source.tokens(&source), "reads": reads, "written": written, "likeliest": guesses.collect::<Vec<_>>(),
        "encoder": outlines(&encoder)?, "decoder": outlines(&decoder)?,
        // Of p, the likeliest tokens say more than its hundreds of rows.
        "output": (open.id != "p").then(|| views::matrix(open.output)), "attention": attention.transpose()?,
    });
    Ok(with_notes(&translation, answer))
}

/// The terms of one weight: by default, of the newest query's largest.
fn weight(head: &AttentionWorking, question: &Question) -> Result<Value> {
    let (m, t) = head.alpha.dim();
    let j = question.query.filter(|&j| j < t).unwrap_or(t - 1);
    let largest = (0..m).max_by(|&a, &b| head.alpha[[a, j]].total_cmp(&head.alpha[[b, j]]));
    let i = question.key.filter(|&i| i < m).or(largest).unwrap_or(0);
    let (k, q, e) = (head.k.column(i), head.q.column(j), head.scores()?.column(j).mapv(|score| f64::from(score).exp()));
    let products = views::matrix(&ndarray::stack![Axis(0), q, k, &q * &k]);
    Ok(json!({ "key": i, "query": j, "products": products, "raised": e[i], "total": e.sum() }))
}
