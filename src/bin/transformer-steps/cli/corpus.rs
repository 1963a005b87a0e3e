//! `corpus`: how a file is read.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use transformer_steps::text::Corpus;

use super::say;

/// Show how a corpus is read, before you train on it
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    files: Files,
    /// Print every pair as source<TAB>target, and list every skipped line
    #[arg(long)]
    tsv: bool,
}

#[derive(clap::Args)]
pub struct Files {
    /// TSV, CSV or a zip, with the source in the first column; or the source side of two parallel files
    file: PathBuf,
    /// The target side of two parallel files
    target_file: Option<PathBuf>,
    /// Swap source and target
    #[arg(long)]
    pub reverse: bool,
}

impl Files {
    pub fn read(&self) -> Result<Corpus> {
        let corpus = match &self.target_file {
            Some(target) => Corpus::read_parallel(&self.file, target)?,
            None => Corpus::read(&self.file)?,
        };
        Ok(if self.reverse { corpus.reversed() } else { corpus })
    }
}

/// The notes, the counts, and for each reason the first `most` lines that were skipped.
pub fn report(corpus: &Corpus, most: usize) -> String {
    let mut lines: Vec<String> = corpus.notes.iter().take(most).cloned().collect();
    if corpus.notes.len() > most {
        lines.push(format!("and {} more notes; `corpus --tsv` lists all", corpus.notes.len() - most));
    }
    let counted = |n: usize, noun: &str| format!("{n} {noun}{}", if n == 1 { "" } else { "s" });
    lines.push(format!("{}, {} skipped", counted(corpus.pairs.len(), "pair"), counted(corpus.skipped.len(), "row")));
    let mut by_reason = BTreeMap::<&str, Vec<String>>::new();
    corpus.skipped.iter().for_each(|row| by_reason.entry(&row.reason).or_default().push(row.line.to_string()));
    for (reason, numbers) in by_reason {
        let more = if numbers.len() > most { " … (`corpus --tsv` lists all)" } else { "" };
        lines.push(format!(
            "  {} skipped ({reason}): line {}{more}",
            numbers.len(),
            numbers[..numbers.len().min(most)].join(", ")
        ));
    }
    lines.join("\n")
}

pub fn run(arguments: Arguments) -> Result<()> {
    let corpus = arguments.files.read()?;
    if arguments.tsv {
        eprintln!("{}", report(&corpus, usize::MAX));
        let lines = |pairs: &[transformer_steps::text::Pair]| {
            pairs.iter().map(|pair| format!("{}\t{}", pair.source, pair.target)).collect::<Vec<_>>()
        };
        return corpus.pairs.chunks(1000).try_for_each(|pairs| say(lines(pairs).join("\n")));
    }
    say(report(&corpus, 20))?;
    say("source → target (--reverse swaps them):")?;
    let step = corpus.pairs.len().div_ceil(5);
    corpus.pairs.iter().step_by(step).try_for_each(|pair| say(format!("  {} → {}", pair.source, pair.target)))
}
