//! `corpus`: how a file is read.

use std::path::{Path, PathBuf};

use anyhow::Result;
use transformer_steps::internal::{TextFile, no_language};
use transformer_steps::text::{Corpus, Reading};

use super::{Encoding, conflict, say};

/// Show how a corpus is read, before you train on it
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    files: Files,
    /// Print every pair as source<TAB>target, and list the skipped lines
    #[arg(long)]
    tsv: bool,
}

#[derive(clap::Args)]
pub struct Files {
    /// TSV, CSV, JSON Lines, TMX or `source ||| target`, which may be zipped or gzipped; or the source side of two
    /// parallel files
    file: PathBuf,
    /// The target side of two parallel files
    target_file: Option<PathBuf>,
    /// Swap source and target
    #[arg(long)]
    reverse: bool,
    /// The two columns, each by its number from 1 or by its heading [default: the first two that hold sentences]
    #[arg(long, value_name = "SOURCE,TARGET", value_parser = two_columns, conflicts_with = "target_file")]
    columns: Option<(String, String)>,
    /// The first row is a header
    #[arg(long)]
    header: bool,
    /// The first row is a pair
    #[arg(long, conflicts_with = "header")]
    no_header: bool,
    #[command(flatten)]
    encoding: Encoding,
}

fn two_columns(text: &str) -> Result<(String, String), &'static str> {
    match text.split([',', '，']).map(str::trim).collect::<Vec<_>>()[..] {
        ["0", _] | [_, "0"] => Err("columns count from 1"),
        [source, target] if !source.is_empty() && !target.is_empty() && source != target => {
            Ok((source.into(), target.into()))
        }
        _ => Err("expected two different columns, as in 2,4 or English,French"),
    }
}

impl Files {
    pub fn read(&self) -> Result<Corpus> {
        let Some(target) = &self.target_file else { return self.read_alike(&self.file) };
        Ok(self.turned(Corpus::read_parallel_with(&self.file, target, &self.reading())?))
    }

    /// Reads a file with the options that were given for the corpus.
    pub fn read_alike(&self, path: &Path) -> Result<Corpus> {
        Ok(self.turned(Corpus::read_with(path, &self.reading())?))
    }

    /// The one file, or another beside it, as plain text.
    pub fn text(&self, other: Option<&Path>) -> Result<String> {
        if self.target_file.is_some() || self.reverse || self.columns.is_some() || self.header || self.no_header {
            conflict(
                "a language model reads one file of plain text; a second file, --reverse, --columns and the header flags are for pairs",
            );
        }
        let file = TextFile::read_as(other.unwrap_or(&self.file), self.encoding.name.as_deref())?;
        let start: String = file.text.split_whitespace().flat_map(|word| word.chars().chain([' '])).take(40).collect();
        tell!("{}; it begins {:?}", file.note(), start.trim_end());
        if let Some((first, _)) = file.text.split_once(char::REPLACEMENT_CHARACTER) {
            let (count, line) =
                (file.text.matches(char::REPLACEMENT_CHARACTER).count(), 1 + first.matches('\n').count());
            tell!(
                "warning: damaged characters: {count}, the first on line {line}; the model will learn each as \u{fffd}"
            );
        }
        Ok(file.text)
    }

    fn turned(&self, corpus: Corpus) -> Corpus {
        if self.reverse { corpus.reversed() } else { corpus }
    }

    fn reading(&self) -> Reading {
        let mut reading = Reading::default();
        if let Some((source, target)) = &self.columns {
            reading = reading.columns(source, target);
        }
        if let Some(name) = &self.encoding.name {
            reading = reading.encoding(name);
        }
        if self.header || self.no_header { reading.header(self.header) } else { reading }
    }
}

/// The notes, the counts, and for each reason the first `most` lines that were skipped.
pub fn report(corpus: &Corpus, most: usize) -> String {
    let mut lines: Vec<String> = corpus.notes.iter().take(most).cloned().collect();
    if corpus.notes.len() > most {
        lines.push(format!("and {} more notes; `corpus --tsv` lists them", corpus.notes.len() - most));
    }
    let counted = |n: usize, noun: &str| format!("{n} {noun}{}", if n == 1 { "" } else { "s" });
    let skipped = corpus.skipped_counts.values().sum();
    lines.push(format!("{}, {} skipped", counted(corpus.pairs.len(), "pair"), counted(skipped, "row")));
    for (reason, &count) in &corpus.skipped_counts {
        let rows = corpus.skipped.iter().filter(|row| row.reason == *reason);
        let numbers: Vec<String> = rows.take(most).map(|row| row.line.to_string()).collect();
        let more = match () {
            () if count > most => " … (`corpus --tsv` lists more)",
            () if count > numbers.len() => " …",
            () if reason == "a header" => " (--no-header reads it as a pair)",
            () => "",
        };
        lines.push(format!("  {count} skipped ({reason}): line {}{more}", numbers.join(", ")));
    }
    lines.join("\n")
}

pub fn run(arguments: Arguments) -> Result<()> {
    let mut corpus = arguments.files.read()?;
    corpus.notes.extend(no_language(&corpus).map(|fault| format!("{fault}; --columns chooses other columns")));
    if arguments.tsv {
        tell!("{}", report(&corpus, usize::MAX));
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
