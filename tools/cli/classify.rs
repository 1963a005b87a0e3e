//! `classify`: each text's label.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};
use transformer_steps::generate::Classifier;

use super::lines::{Input, Lines};
use super::{Threads, say, warn_unknown};

/// Give texts their labels, with a classifier
#[derive(clap::Args)]
pub struct Arguments {
    /// A folder that `train --classifier` made; or a BERT classifier that transformers saved, by folder or hub id
    #[arg(long, value_name = "DIR|HUB_ID")]
    model: PathBuf,
    /// The text [default: each line of standard input]
    text: Option<String>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    threads: Threads,
    /// Print a JSON object for each text, with the label and every label's probability
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    ensure!(arguments.text.as_ref().is_none_or(|text| !text.trim().is_empty()), "the text is empty");
    arguments.threads.run(|| {
        let classifier = Classifier::load(&arguments.model)?;
        if let Some(text) = &arguments.text {
            return arguments.print(&classifier, &[(String::new(), text.trim().to_owned())]);
        }
        let (mut lines, mut waiting) = (Lines::of(&arguments.input)?, Vec::new());
        while let Some(line) = lines.next()? {
            waiting.push((format!("line {}: ", lines.number), line));
            if waiting.len() == 64 || !lines.has_another() {
                arguments.print(&classifier, &std::mem::take(&mut waiting))?;
            }
        }
        Ok(())
    })
}

impl Arguments {
    /// Each text comes with its place. An empty one gets no label, but keeps its line.
    fn print(&self, classifier: &Classifier, texts: &[(String, String)]) -> Result<()> {
        let filled: Vec<&str> = texts.iter().map(|(_, text)| &**text).filter(|text| !text.is_empty()).collect();
        let mut results = classifier.classify_all(&filled)?.into_iter();
        for (place, text) in texts {
            let Some(result) = (!text.is_empty()).then(|| results.next()).flatten() else {
                say(if self.json { r#"{"label":null,"probabilities":null}"# } else { "" })?;
                continue;
            };
            warn_unknown(place, &result.input.unknown);
            if result.is_cut {
                tell!("warning: {place}only the first {} tokens are read", result.input.ids.len());
            }
            let each = classifier.labels().iter().cloned().zip(result.probabilities.into_iter().map(Value::from));
            let object = json!({"label": result.label, "probabilities": Map::from_iter(each)});
            say(if self.json { object.to_string() } else { result.label })?;
        }
        Ok(())
    }
}
