//! Reads a corpus from the user's files, and accounts for every row.

use std::path::Path;

use super::encoding::TextFile;
use super::pieces::{clean, split};
use super::table::Table;
use super::{Corpus, Pair, Skipped};
use crate::error::{Error, Result};
use crate::limits::MAX_CORPUS_TOKENS;

/// Words that column headings are made of.
const HEADINGS: &str = "source target src tgt trg input output original translation translated text sentence sentences \
    phrase word front back language lang question answer column col english chinese mandarin simplified traditional french \
    german spanish italian portuguese russian japanese korean dutch arabic hindi deutsch englisch français anglais \
    español inglés en eng zh zho cn cmn fr fra de deu es spa it ita pt por ru rus ja jpn ko kor nl ar hi \
    中文 英文 汉语 英语 漢語 英語 原文 译文 譯文 翻译 源语言 目标语言 源文 句子 中文句子 英文句子 日语 法语 德语";

impl Corpus {
    /// Reads TSV, CSV, or a zip that holds one such file. The first column is the source, the second
    /// the target, and any others are ignored.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let file = TextFile::read(&path)?;
        let table = Table::parse(&file);
        let layout = match table.separator {
            '\t' => "tabs",
            ';' => "semicolons",
            _ => "commas",
        };
        let mut corpus =
            Self { notes: vec![file.note(), format!("columns are separated by {layout}")], ..Self::default() };
        drop(file);
        let wide = table.rows.iter().filter(|(_, cells)| cells.iter().skip(2).any(|cell| !cell.is_empty()));
        if let Some((line, _)) = wide.clone().next() {
            let count = wide.count();
            corpus
                .notes
                .push(format!("columns after the second are ignored in {count} rows, the first on line {line}"));
        }
        let is_quoted = |cell: &String| cell.starts_with('"') && cell.ends_with('"');
        let quoted = table.rows.iter().filter(|(_, cells)| cells.first().is_some_and(is_quoted)).count();
        if table.separator == '\t' && 2 * quoted > table.rows.len() {
            corpus.notes.push("most cells are in quotes, which TSV keeps as text; save it as CSV to drop them".into());
        }
        for (first, last) in &table.long_rows {
            corpus.notes.push(format!("lines {first} to {last} are read as one row, because a quote stays open"));
        }
        for (line, cells) in table.rows {
            let mut cells = cells.into_iter();
            let pair = Pair { source: cells.next().unwrap_or_default(), target: cells.next().unwrap_or_default() };
            let is_header = corpus.pairs.is_empty() && is_heading(&pair.source) && is_heading(&pair.target);
            corpus.add(line, pair, is_header);
        }
        corpus.unless_empty(path.as_ref())
    }

    /// Reads two files in which line n of the second translates line n of the first.
    pub fn read_parallel(source: impl AsRef<Path>, target: impl AsRef<Path>) -> Result<Self> {
        let files = [TextFile::read(&source)?, TextFile::read(&target)?];
        let [sources, targets] = files.each_ref().map(|file| file.text.trim_end().lines());
        let counts = [&sources, &targets].map(|lines| lines.clone().count());
        // Blank lines at the end prove nothing either way.
        if counts[0] != counts[1] && files[0].text.lines().count() != files[1].text.lines().count() {
            let ([ours, theirs], other) = (counts, target.as_ref().display());
            let problem =
                format!("it has {ours} lines but {other} has {theirs}; parallel files need one line for each pair");
            return Err(Error::file(source.as_ref(), problem));
        }
        let mut corpus = Self { notes: files.iter().map(TextFile::note).collect(), ..Self::default() };
        let rows = files[0].text.lines().zip(files[1].text.lines());
        for (line, (source, target)) in (1..).zip(rows) {
            corpus.add(line, Pair { source: clean(source), target: clean(target) }, false);
        }
        corpus.unless_empty(source.as_ref())
    }

    fn add(&mut self, line: usize, pair: Pair, is_header: bool) {
        let sides = [&pair.source, &pair.target];
        let too_long = |text: &&String| {
            text.len() > 64 * MAX_CORPUS_TOKENS
                || (text.len() > MAX_CORPUS_TOKENS && split(text, |_| false).len() > MAX_CORPUS_TOKENS)
        };
        let reason = match sides.map(|text| text.is_empty()) {
            [true, true] => "empty".into(),
            [true, false] => "the first side is empty".into(),
            [false, true] if self.pairs.is_empty() => "a title, or the second side is empty".into(),
            [false, true] => "the second side is empty".into(),
            _ if is_header => "a header".into(),
            _ if sides.iter().any(|text| text.contains('\u{fffd}')) => "damaged characters".into(),
            _ if sides.iter().any(too_long) => format!("longer than {MAX_CORPUS_TOKENS} tokens"),
            _ => return self.pairs.push(pair),
        };
        self.skipped.push(Skipped { line, reason });
    }

    fn unless_empty(self, path: &Path) -> Result<Self> {
        if !self.pairs.is_empty() {
            return Ok(self);
        }
        let first =
            self.skipped.first().map_or("it is empty".into(), |row| format!("line {}: {}", row.line, row.reason));
        let expected = "each row needs a sentence and its translation, with a tab, comma or semicolon between them";
        Err(Error::file(path, format!("no sentence pairs ({first}); {expected}")))
    }
}

fn is_heading(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    let mut words = cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).peekable();
    let is_sentence = cell.ends_with(['.', '!', '?', '。', '！', '？']);
    !is_sentence && words.peek().is_some() && words.all(|word| HEADINGS.split_whitespace().any(|known| known == word))
}
