//! `score`: BLEU and chrF of a file of translations.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use transformer_steps::text::{BleuTokens, TextFile, bleu, chrf};

use super::bleu_doubts::bleu_doubt;
use super::{Encoding, say};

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
    /// How BLEU cuts words: 13a at spaces and punctuation, zh also between Chinese characters, char between all
    /// characters (for Japanese and Thai)
    #[arg(long, default_value = "13a", value_parser = ["13a", "zh", "char"])]
    tokenize: String,
    #[command(flatten)]
    encoding: Encoding,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let read = |path: &Path| -> Result<Vec<String>> {
        let file = TextFile::read_as(path, arguments.encoding.name.as_deref())?;
        if file.guessed {
            tell!("warning: {} is not UTF-8; {}", path.display(), file.note());
        } else if file.text.contains('\u{fffd}') {
            tell!("warning: {} has damaged characters, or is not {}; see --encoding", path.display(), file.encoding);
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
    let tokens = match arguments.tokenize.as_str() {
        "zh" => BleuTokens::Chinese,
        "char" => BleuTokens::Characters,
        _ => BleuTokens::Spaced,
    };
    let (bleu, chrf) = (bleu(&hypotheses, &references, tokens)?, chrf(&hypotheses, &references)?);
    if let Some(doubt) = bleu_doubt(&hypotheses, &references[0], tokens) {
        tell!("warning: {doubt}");
    }
    if arguments.json {
        say(serde_json::json!({ "bleu": bleu, "chrf": chrf }))
    } else {
        say(format!("BLEU {bleu:.2}\nchrF {chrf:.2}"))
    }
}
