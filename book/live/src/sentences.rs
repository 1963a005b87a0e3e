//! Lessons 04 to 10: what a cell does with its sentence, done with the reader's.

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use transformer_steps::prelude::*;

use crate::files::Files;
use crate::locale::t;
use crate::playground::{self, Translators};
use crate::{head, input, views};

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Cell {
    SelfAttention,
    Heads,
    Encoder,
    Decoder,
    Untrained,
    Trained,
    Previous,
}

#[derive(Deserialize)]
pub struct Question {
    cell: Cell,
    text: String,
    /// Only the decoder has one.
    #[serde(default)]
    target: String,
}

/// The full-size stacks, whose weights take a while to draw.
#[derive(Default)]
pub struct Stacks {
    encoder: Option<Encoder>,
    decoder: Option<Decoder>,
}

fn weights(caption: &str, alpha: &Matrix, keys: &[String], queries: &[String]) -> Value {
    json!({ "caption": caption, "kind": views::kind(keys, queries, &[]), "alpha": views::matrix(alpha) })
}

fn probabilities(caption: &str, p: &Matrix, rows: &[String], columns: &[String]) -> Value {
    json!({ "caption": caption, "rows": rows, "columns": columns, "p": views::matrix(p) })
}

/// A row that is `value` in these features, and 0 in the others.
fn asking_for(features: &[usize], value: f32) -> Matrix {
    Matrix::from_shape_fn((1, 6), |(_, feature)| if features.contains(&feature) { value } else { 0.0 })
}

fn heads(Sentence { x, labels, .. }: &Sentence) -> Result<Vec<Value>> {
    let w_v = Matrix::eye(6).slice(s![1..3, ..]).to_owned();
    let who = Attention::new(&asking_for(&[3, 4], 4.0), &asking_for(&[1], 1.0), &w_v)?;
    let what = Attention::new(&asking_for(&[3], 4.0), &asking_for(&[2], 1.0), &w_v)?;
    let alphas = MultiHead::new(&[who, what])?.self_attention(x)?.alpha;
    let captions = [t!("Head 0 asks who"), t!("Head 1 asks what")];
    Ok(captions.iter().zip(&alphas).map(|(caption, alpha)| weights(caption, alpha, labels, labels)).collect())
}

fn previous(x: &Matrix) -> Result<Matrix> {
    let m = x.ncols();
    let w_k = Matrix::from_shape_fn((m, 6 + m), |(i, column)| f32::from(column == 6 + i));
    let w_q = Matrix::from_shape_fn((m, 6 + m), |(i, column)| 8.0 * f32::from(column == 7 + i));
    let placed = concatenate![Axis(0), *x, Matrix::eye(m)];
    Ok(Attention::new(&w_q, &w_k, &Matrix::eye(6 + m))?.self_attention(&placed)?.alpha)
}

fn untrained(text: &str) -> Result<Value> {
    let (source_words, target_words) = (Tokenizer::learn([text]), Tokenizer::learn(["the cat drinks milk"]));
    let source = source_words.encode(text)?.ids;
    input::check_tokens(source.len() - 1)?;
    let model = Transformer::seeded(&Config::bare(), source_words.size(), target_words.size(), 1)?;
    let (mut target, mut p) = (vec![target_words.start()], Matrix::zeros((0, 0)));
    for step in 0..3 {
        p = model.forward(&source, &target)?.probabilities()?;
        target.extend((0..p.nrows()).rev().max_by(|&a, &b| p[[a, step]].total_cmp(&p[[b, step]])));
    }
    let (tokens, ids) = (source_words.tokens(&source).join(" "), format!("{source:?}"));
    let [vocabulary, reads] = [&Vec::from_iter(0..p.nrows()), &target[..3]].map(|ids| target_words.tokens(ids));
    Ok(json!({
        "notes": [], "line": t!("The tokens {tokens} have the ids {ids}. X and U are 512 × {m}.", tokens, ids, m = source.len()),
        "tables": [probabilities(t!("Each token's probability, at the first three steps"), &p, &vocabulary, &reads)],
    }))
}

fn trained(text: &str, translator: &Translator) -> Result<Value> {
    let (source, translation) = playground::translated(translator, text, &[])?;
    let reads = [&[translator.target.start()], &translation.ids[..translation.ids.len() - 1]].concat();
    let p = translator.model.forward(&source, &reads)?.probabilities()?.select(Axis(0), &translation.ids);
    let [rows, columns] = [&translation.ids, &reads].map(|ids| translator.target.tokens(ids));
    let table =
        probabilities(t!("A column is a token that was read, and a row one that was written"), &p, &rows, &columns);
    Ok(playground::with_notes(&translation, json!({ "line": translation.text, "tables": [table] })))
}

pub fn answer(question: &Question, files: &mut Files, loaded: &mut Translators, stacks: &mut Stacks) -> Result<Value> {
    let Question { cell, text, target } = question;
    input::check_words(text)?;
    match cell {
        Cell::Untrained => return untrained(text),
        Cell::Trained => return trained(text, playground::translator(text, files, loaded)?),
        _ => {}
    }
    let (sentence, mut note) = input::embedded(text)?;
    let (Sentence { x, labels, .. }, m) = (&sentence, sentence.labels.len());
    let (square, widen) = (|caption, alpha| weights(caption, alpha, labels, labels), random_matrix(512, 6, 0)? * 0.5);
    let (line, tables) = match cell {
        Cell::Heads => (String::new(), heads(&sentence)?),
        Cell::Previous => (String::new(), vec![square("", &previous(x)?)]),
        Cell::Encoder => {
            let encoder = stacks.encoder.take().map_or_else(|| Encoder::seeded(&Config::bare(), 1), Ok)?;
            let working = stacks.encoder.insert(encoder).forward(&widen.dot(x))?;
            let alpha = &working.blocks[0].self_attention.alpha[0];
            let line = t!("X is 512 × {m}, and U is {d} × {m}.", m, d = working.u.nrows());
            (line, vec![square(t!("Block 0, head 0"), alpha)])
        }
        Cell::Decoder => {
            let (Sentence { x: x_prime, labels: asking, .. }, _) = &input::embedded(target)?;
            note = note.filter(|_| labels.iter().any(|label| label.ends_with('*')));
            let decoder = stacks.decoder.take().map_or_else(|| Decoder::seeded(&Config::bare(), 1), Ok)?;
            let working = stacks.decoder.insert(decoder).forward(&widen.dot(x), &widen.dot(x_prime))?;
            let (block, (d, t)) = (&working.blocks[0], working.s.dim());
            let own = weights(t!("Self-attention: t × t"), &block.self_attention.alpha[0], asking, asking);
            let across = weights(t!("Cross-attention: m × t"), &block.cross_attention.alpha[0], labels, asking);
            (t!("U is 512 × {m}, X′ is 512 × {t}, and S is {d} × {t}.", m, t, d), vec![own, across])
        }
        _ => {
            let [w_q, w_k, w_v] = head::hand_set();
            (String::new(), vec![square("", &Attention::new(&w_q, &w_k, &w_v)?.self_attention(x)?.alpha)])
        }
    };
    Ok(json!({ "notes": Vec::from_iter(note), "line": line, "tables": tables }))
}
