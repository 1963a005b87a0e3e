//! `corpus`: how a file is read.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use transformer_steps::text::{Corpus, Layout, Reading, TextFile};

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

#[derive(Clone, clap::Args)]
pub struct Files {
    /// TSV, CSV, JSON Lines, TMX or `source ||| target`, which may be zipped or gzipped; or the source side of two
    /// parallel files
    file: PathBuf,
    /// The target side of two parallel files
    target_file: Option<PathBuf>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Clone, PartialEq, clap::Args, Serialize, Deserialize)]
pub struct Options {
    /// Swap source and target
    #[arg(long)]
    pub reverse: bool,
    /// The two columns, each by its number from 1 or by its heading; for a classifier, TEXT,LABEL [default: the two that hold sentences]
    #[arg(long, value_name = "SOURCE,TARGET", value_parser = two_columns, conflicts_with = "target_file")]
    columns: Option<(String, String)>,
    /// The first row is a header
    #[arg(long)]
    header: bool,
    /// The first row is no header
    #[arg(long, conflicts_with = "header")]
    no_header: bool,
    #[command(flatten)]
    encoding: Encoding,
}

impl Options {
    /// Those that are left out stay as they were.
    pub fn or(self, before: Self) -> Self {
        let (header, no_header) = if self.header || self.no_header {
            (self.header, self.no_header)
        } else {
            (before.header, before.no_header)
        };
        let (reverse, columns) = (self.reverse || before.reverse, self.columns.or(before.columns));
        Self {
            reverse,
            columns,
            header,
            no_header,
            encoding: Encoding { name: self.encoding.name.or(before.encoding.name) },
        }
    }
}

/// What was judged from the file itself.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Found {
    encoding: Option<String>,
    layout: Option<Layout>,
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
    /// Judges from the file only what `found` leaves open.
    pub fn read(&self, found: Found) -> Result<(Corpus, Found)> {
        if let Some(target) = &self.target_file {
            return Ok((self.turned(Corpus::read_parallel(&self.file, target, &self.reading())?), found));
        }
        let file = self.open(&self.file, found.encoding)?;
        let (corpus, layout) = Corpus::in_file(&file, &self.reading(), found.layout)?;
        Ok((self.turned(corpus), Found { encoding: Some(file.encoding.into()), layout: Some(layout) }))
    }

    /// Reads a file with the options that were given for the corpus, and by the corpus's headings if it has them.
    pub fn read_alike(&self, path: &Path, found: &Found) -> Result<Corpus> {
        let by_headings = found
            .layout
            .as_ref()
            .and_then(Layout::headings)
            .and_then(|[source, target]| Corpus::read_with(path, &self.reading().columns(&source, &target)).ok());
        Ok(self.turned(by_headings.map_or_else(|| Corpus::read_with(path, &self.reading()), Ok)?))
    }

    /// The one file, and how to read its examples.
    pub fn examples(&self) -> (&Path, Reading) {
        if self.target_file.is_some() || self.options.reverse {
            conflict("a second file and --reverse are for a translator; --columns chooses the columns and their order");
        }
        (&self.file, self.reading())
    }

    /// The one file, or another beside it, as plain text.
    pub fn text(&self, other: Option<&Path>, found: Found) -> Result<(TextFile, Found)> {
        let Options { reverse, columns, header, no_header, .. } = &self.options;
        if self.target_file.is_some() || *reverse || columns.is_some() || *header || *no_header {
            conflict(
                "a language model reads one file of plain text; a second file, --reverse, --columns and the header flags are for pairs",
            );
        }
        let file = self.open(other.unwrap_or(&self.file), found.encoding)?;
        let found = Found { encoding: Some(file.encoding.into()), layout: None };
        Ok((file, found))
    }

    fn open(&self, path: &Path, encoding: Option<String>) -> Result<TextFile> {
        Ok(TextFile::read_as(path, encoding.as_deref().or(self.options.encoding.name.as_deref()))?)
    }

    fn turned(&self, corpus: Corpus) -> Corpus {
        if self.options.reverse { corpus.reversed() } else { corpus }
    }

    fn reading(&self) -> Reading {
        let (mut reading, Options { columns, header, no_header, encoding, .. }) = (Reading::default(), &self.options);
        if let Some((source, target)) = columns {
            reading = reading.columns(source, target);
        }
        if let Some(name) = &encoding.name {
            reading = reading.encoding(name);
        }
        if *header || *no_header { reading.header(*header) } else { reading }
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
    let mut corpus = arguments.files.read(Found::default())?.0;
    corpus.notes.extend(corpus.no_language().map(|fault| format!("{fault}; --columns chooses other columns")));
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
