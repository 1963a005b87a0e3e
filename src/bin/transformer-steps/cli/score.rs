//! `score`: BLEU and chrF of a file of translations.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use transformer_steps::internal::TextFile;
use transformer_steps::text::{BleuTokens, bleu, chrf};

use super::say;

/// Score translations against references, as sacreBLEU does
#[derive(clap::Args)]
pub struct Arguments {
    /// The translations, one to a line
    hypotheses: PathBuf,
    /// One or more files with a right translation on each line
    #[arg(required = true)]
    references: Vec<PathBuf>,
    /// Ignore case, in both scores
    #[arg(long)]
    lowercase: bool,
    /// How BLEU cuts words: 13a at spaces and punctuation, zh also between Chinese characters
    #[arg(long, default_value = "13a", value_parser = ["13a", "zh"])]
    tokenize: String,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let read = |path: &Path| -> Result<Vec<String>> {
        let file = TextFile::read(path)?;
        if file.guessed {
            eprintln!("warning: {} is not UTF-8; it is read as {}", path.display(), file.encoding);
        }
        Ok(file
            .text
            .lines()
            .map(|line| if arguments.lowercase { line.to_lowercase() } else { line.to_owned() })
            .collect())
    };
    let hypotheses = read(&arguments.hypotheses)?;
    let mut references = Vec::new();
    for path in &arguments.references {
        let lines = read(path)?;
        let (name, ours, theirs) = (arguments.hypotheses.display(), hypotheses.len(), lines.len());
        ensure!(
            ours == theirs,
            "{name} has {ours} lines but {} has {theirs}; they must match line for line",
            path.display()
        );
        references.push(lines);
    }
    let tokens = if arguments.tokenize == "zh" { BleuTokens::Chinese } else { BleuTokens::Spaced };
    if tokens == BleuTokens::Spaced && BleuTokens::suited_to(&references[0]) == BleuTokens::Chinese {
        eprintln!(
            "warning: the references are Chinese, which has no spaces to cut at; BLEU means little without --tokenize zh"
        );
    }
    let (bleu, chrf) = (bleu(&hypotheses, &references, tokens)?, chrf(&hypotheses, &references)?);
    if arguments.json {
        say(serde_json::json!({ "bleu": bleu, "chrf": chrf }))
    } else {
        say(format!("BLEU {bleu:.2}\nchrF {chrf:.2}"))
    }
}
