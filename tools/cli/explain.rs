//! `explain`: every attention weight of one sentence, as a page or as JSON; or one head as a picture.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use transformer_steps::generate::{Filler, Inspection, Writer, Writing};
use transformer_steps::prelude::{AttentionKind, Head, Matrix, MultiHeadWorking, Tokenizer, plot};
use transformer_steps::store::{Family, write_whole};

use super::fill::guesses_as_json;
use super::out::spare_models;
use super::translate::{Model, warn};
use super::{Edition, conflict, say, warn_unknown};

/// Write a page that shows every attention weight for one sentence
///
/// The model may also be a GPT or a BERT. A GPT reads TEXT, and writes after it only with --max-tokens.
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: Model,
    /// The sentence to translate, or the text to read
    text: String,
    /// Show the attention for this translation and not the model's own
    #[arg(long, value_name = "TEXT")]
    target: Option<String>,
    /// The page to write, the weights as JSON, or a picture of one head
    #[arg(long, value_name = "FILE.html|FILE.json|FILE.svg", value_parser = known_ending)]
    out: PathBuf,
    /// The head to draw in FILE.svg, such as cross:1:3 [default: the most telling one; in a translator, of cross-attention]
    #[arg(long, value_name = "KIND:BLOCK:HEAD")]
    head: Option<Head>,
    /// Set TEXT in a chat model's own template
    #[arg(long)]
    chat: bool,
    #[command(flatten)]
    edition: Edition,
}

fn known_ending(text: &str) -> Result<PathBuf, &'static str> {
    let known = [".html", ".htm", ".json", ".svg"].iter().any(|ending| text.to_lowercase().ends_with(ending));
    if known { Ok(text.into()) } else { Err("the name must end in .html or .json, or in .svg for one head") }
}

pub fn run(mut arguments: Arguments) -> Result<()> {
    arguments.model.choose_for(&arguments.text);
    let Arguments { model, target, head, chat, edition, .. } = &arguments;
    edition.language.unwrap_or_default().choose();
    spare_models(&arguments.out)?;
    if head.is_some() && !arguments.ends_in("svg") {
        conflict("--head chooses the picture for --out FILE.svg; a page or JSON holds every head");
    }
    let family = if model.shipped().is_some() { Family::Translator } else { Family::of(model.path())? };
    let unfit = [
        ("--chat is for a GPT", *chat && family != Family::Writer),
        ("--target is for a translator", target.is_some() && family != Family::Translator),
        ("--beam is for a translator", model.beam > 1 && family != Family::Translator),
        ("--prefix is for a translator", !model.prefix.is_empty() && family != Family::Translator),
        ("--max-tokens is for a model that writes", model.max_tokens.is_some() && family == Family::Filler),
    ];
    if let Some((problem, _)) = unfit.iter().find(|(_, is_given)| *is_given) {
        conflict(&format!("{problem}, and {} is none", model.path().display()));
    }
    model.threads.run(|| match family {
        Family::Translator => arguments.translation(),
        Family::Writer => {
            let writer = if *chat { Writer::load_chat(model.path())? } else { Writer::load(model.path())? };
            let writing = Writing::at_most(model.max_tokens.unwrap_or(0)).without_heads(&model.without_head);
            arguments.inspection(&writer.inspect_with(&arguments.text, &writing)?, &writer.tokenizer)
        }
        Family::Classifier => {
            anyhow::bail!("{} is a classifier, for `classify`; explain its base model", model.path().display())
        }
        Family::Filler => {
            let filler = Filler::load(model.path())?;
            arguments
                .inspection(&filler.inspect_without_heads(&arguments.text, &model.without_head)?, &filler.tokenizer)
        }
    })
}

impl Arguments {
    fn ends_in(&self, wanted: &str) -> bool {
        self.out.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(wanted))
    }

    fn translation(&self) -> Result<()> {
        let (translator, decoding) = self.model.load()?;
        let seen = translator.explain_with(&self.model.prefixed(&self.text), self.target.as_deref(), &decoding)?;
        self.model.hint(&translator, &self.model.prefixed(&self.text));
        warn("", &seen.translation);
        if self.ends_in("json") {
            let words = json!({
                "source_tokens": seen.source_tokens,
                "target_tokens": seen.target_tokens,
                "translation": seen.translation.text,
            });
            let kinds = [AttentionKind::Encoder, AttentionKind::Decoder, AttentionKind::Cross];
            self.write_json(&words, &kinds.map(|kind| (kind, seen.working.attention(kind))))?;
        } else if self.ends_in("svg") {
            let head = self.head.unwrap_or_else(|| seen.most_telling_head(AttentionKind::Cross));
            plot::head(&seen, head)?.save(&self.out)?;
        } else {
            plot::explorer(&seen)?.save(&self.out)?;
        }
        say(&seen.translation.text)
    }

    fn inspection(&self, seen: &Inspection, tokenizer: &Tokenizer) -> Result<()> {
        warn_unknown("", &seen.unknown);
        let is_gpt = seen.kind == AttentionKind::Decoder;
        if self.ends_in("json") {
            let side = if is_gpt { "target_tokens" } else { "source_tokens" };
            let likeliest = guesses_as_json(&seen.likeliest);
            let words = json!({ side: tokenizer.tokens(&seen.ids), "ids": seen.ids, "likeliest": likeliest });
            self.write_json(&words, &[(seen.kind, seen.blocks.iter().map(|block| &block.self_attention).collect())])?;
        } else if self.ends_in("svg") {
            plot::language_model::head(seen, self.head.unwrap_or_else(|| seen.most_telling_head()))?.save(&self.out)?;
        } else {
            plot::language_model::explorer(seen)?.save(&self.out)?;
        }
        match (&seen.output, seen.likeliest.last()) {
            (Some(output), _) => say(output),
            (None, Some(next)) if is_gpt => next.iter().try_for_each(|guess| say(super::fill::line(guess))),
            _ => say(seen.labels.join(" ")),
        }
    }

    /// The weights are written as `f32`, without a tree of JSON values, which would be 8 times their size.
    fn write_json(&self, words: &Value, attentions: &[(AttentionKind, Vec<&MultiHeadWorking>)]) -> Result<()> {
        let rows = |alpha: &Matrix| alpha.rows().into_iter().map(|row| row.to_vec()).collect::<Vec<_>>();
        let mut text = words.to_string();
        text.pop();
        for (kind, layers) in attentions {
            let blocks: Vec<Vec<_>> = layers.iter().map(|layer| layer.alpha.iter().map(rows).collect()).collect();
            text += &format!(",\"{kind}\":{}", serde_json::to_string(&blocks)?);
        }
        write_whole(&self.out, text + "}\n").with_context(|| self.out.display().to_string())
    }
}
