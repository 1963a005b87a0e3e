//! Lesson 17: a text cut by merges that were learned from the phrasebook.

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use transformer_steps::prelude::*;
use transformer_steps::text::BytePairs;

use crate::input;
use crate::locale::t;

const BYTES: usize = 256;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Source {
    English,
    Chinese,
    Itself,
}

#[derive(Deserialize)]
pub struct Question {
    text: String,
    source: Source,
    merges: u16,
}

/// The lesson's 5,000 lines in each language.
pub struct Lines {
    english: String,
    chinese: String,
}

impl Lines {
    pub fn new() -> Self {
        let pairs = &Phrasebook::generate(Direction::ChineseToEnglish).train.pairs[..5000];
        Self {
            english: pairs.iter().flat_map(|pair| [&pair.target, "\n"]).collect(),
            chinese: pairs.iter().flat_map(|pair| [&pair.source, "\n"]).collect(),
        }
    }
}

pub fn answer(Question { text, source, merges }: &Question, lines: &Lines) -> Result<Value> {
    input::check_length(text)?;
    ensure!(!text.is_empty(), t!("Type a few words, in English or Chinese."));
    let learned_from = match source {
        Source::English => &lines.english,
        Source::Chinese => &lines.chinese,
        Source::Itself => text,
    };
    let pairs = BytePairs::learn([learned_from.as_str()], BYTES + usize::from(*merges))?;
    let made = pairs.stages(text).into_iter().filter_map(|(made, _)| made).map(|id| {
        let (left, right) = pairs.merges()[id - BYTES];
        json!({ "number": id - BYTES + 1, "labels": pairs.labels(&[left, right, id]) })
    });
    let (ids, learned) = (pairs.encode(text), pairs.merges().len());
    let note = (learned < usize::from(*merges))
        .then(|| t!("Learning stopped at {learned}: no other pair occurs twice.", learned));
    Ok(json!({
        "notes": Vec::from_iter(note), "bytes": text.len(), "labels": pairs.labels(&ids), "ids": ids,
        "made": made.collect::<Vec<_>>(),
    }))
}
