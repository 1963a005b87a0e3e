//! `explain`: every attention weight of one sentence, as a page or as JSON; or one head as a picture.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::error::ErrorKind;
use serde_json::{Value, json};
use transformer_steps::internal::write_whole;
use transformer_steps::prelude::{AttentionKind, Explanation, Head, Matrix, plot};

use super::say;
use super::translate::{Model, warn};

/// Write a page that shows every attention weight for one sentence
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: Model,
    /// The sentence to translate
    text: String,
    /// Show the attention for this translation and not the model's own
    #[arg(long, value_name = "TEXT")]
    target: Option<String>,
    /// The page to write, the weights as JSON, or a picture of one head
    #[arg(long, value_name = "FILE.html|FILE.json|FILE.svg", value_parser = known_ending)]
    out: PathBuf,
    /// The head to draw in FILE.svg, such as cross:1:3 [default: the most telling cross-attention head]
    #[arg(long, value_name = "KIND:BLOCK:HEAD")]
    head: Option<Head>,
}

fn known_ending(text: &str) -> Result<PathBuf, &'static str> {
    let known = [".html", ".htm", ".json", ".svg"].iter().any(|ending| text.to_lowercase().ends_with(ending));
    if known { Ok(text.into()) } else { Err("the name must end in .html or .json, or in .svg for one head") }
}

pub fn run(Arguments { model, text, target, out, head }: Arguments) -> Result<()> {
    let ends_in = |wanted| out.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(wanted));
    if head.is_some() && !ends_in("svg") {
        let problem = "--head chooses the picture for --out FILE.svg; a page or JSON holds every head\n";
        clap::Error::raw(ErrorKind::ArgumentConflict, problem).exit();
    }
    model.threads.run(|| {
        let (translator, decoding) = model.load()?;
        let explanation = translator.explain_with(&model.prefixed(&text), target.as_deref(), &decoding)?;
        warn("", &explanation.translation);
        if ends_in("json") {
            write_whole(&out, as_json(&explanation)?).with_context(|| out.display().to_string())?;
        } else if ends_in("svg") {
            let head = head.unwrap_or_else(|| explanation.most_telling_head(AttentionKind::Cross));
            plot::head(&explanation, head)?.save(&out)?;
        } else {
            plot::explorer(&explanation)?.save(&out)?;
        }
        say(&explanation.translation.text)
    })
}

/// The weights are written as `f32`, without a tree of JSON values, which would be 8 times their size.
fn as_json(explanation: &Explanation) -> Result<String> {
    let rows = |alpha: &Matrix| alpha.rows().into_iter().map(|row| row.to_vec()).collect::<Vec<_>>();
    let head: Value = json!({
        "source_tokens": explanation.source_tokens,
        "target_tokens": explanation.target_tokens,
        "translation": explanation.translation.text,
    });
    let mut text = head.to_string();
    text.pop();
    for kind in [AttentionKind::Encoder, AttentionKind::Decoder, AttentionKind::Cross] {
        let layers = explanation.working.attention(kind);
        let blocks: Vec<Vec<_>> = layers.iter().map(|layer| layer.alpha.iter().map(rows).collect()).collect();
        text += &format!(",\"{kind}\":{}", serde_json::to_string(&blocks)?);
    }
    Ok(text + "}\n")
}
