//! Reads a corpus from the user's files: bytes to text (`file`), text to rows (`form`), and rows to pairs (`layout`).

mod columns;
mod content;
mod conversations;
mod delimited;
mod file;
mod form;
mod header;
mod headings;
mod json;
mod labels;
mod layout;
mod options;
mod row;
mod sheet;
mod tally;
mod tmx;
mod unpack;

use std::path::Path;

pub use file::TextFile;
pub use layout::Layout;
pub use options::Reading;
use tally::Tally;

use crate::error::{Error, Result};
use crate::limits::MAX_LISTED_ROWS;
use crate::locale::t;
use crate::text::{Corpus, Pair};

impl Corpus {
    /// Reads TSV, CSV, `source ||| target`, JSON Lines or TMX, zipped, gzipped or plain. Of the two columns that
    /// hold sentences, the first is the source; with more, it fails. [`notes`](Self::notes) says what was chosen.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_with(path, &Reading::default())
    }

    /// [`read`](Self::read), with the columns, the encoding or the header stated.
    pub fn read_with(path: impl AsRef<Path>, reading: &Reading) -> Result<Self> {
        Ok(Self::in_file(&TextFile::read_as(path.as_ref(), reading.encoding.as_deref())?, reading, None)?.0)
    }

    /// The pairs of a file that has been read, and their layout, which is judged from the file unless it is given.
    pub fn in_file(file: &TextFile, reading: &Reading, layout: Option<Layout>) -> Result<(Self, Layout)> {
        let layout = layout.map_or_else(|| Layout::of(file, reading), Ok);
        let read = layout.and_then(|layout| Ok((read_rows(file, reading, &layout)?, layout)));
        read.map_err(|problem| Error::file(&file.path, problem))
    }

    /// Reads two files in which line n of the second translates line n of the first.
    pub fn read_parallel(source: impl AsRef<Path>, target: impl AsRef<Path>, reading: &Reading) -> Result<Self> {
        let (source, target) = (source.as_ref(), target.as_ref());
        if reading.columns.is_some() {
            return Err(Error::Setting("two parallel files have no columns to choose from".into()));
        }
        let read = |path| TextFile::read_as(path, reading.encoding.as_deref());
        let files = [read(source)?, read(target)?];
        let [ours, theirs] = files.each_ref().map(|file| file.text.trim_end().lines().count());
        // Blank lines at the end prove nothing either way.
        if ours != theirs && files[0].text.lines().count() != files[1].text.lines().count() {
            let other = target.display();
            let problem =
                format!("it has {ours} lines but {other} has {theirs}; parallel files need one line for each pair");
            return Err(Error::file(source, problem));
        }
        let mut tally = Tally::default();
        for (line, (source, target)) in (1..).zip(files[0].text.lines().zip(files[1].text.lines())) {
            tally.add(
                line,
                Pair::new(source, target),
                (line == 1 && reading.header == Some(true)).then_some(t!("a header")),
            );
        }
        tally.finish(files.iter().map(TextFile::note).collect()).map_err(|problem| Error::file(source, problem))
    }
}

fn read_rows(file: &TextFile, reading: &Reading, layout: &Layout) -> Result<Corpus, String> {
    let (mut tally, mut notes) = (Tally::default(), vec![file.note(), layout.note()]);
    let (mut wide_rows, mut first_wide, mut long_rows) = (0, None, Vec::new());
    let (mut whole, mut halved) = (0, 0);
    for row in layout.form.rows(&file.text) {
        let row = row?;
        let objection = layout.objection(&row);
        if objection.is_none() && row.is_wide() && row.filled().any(|column| !layout.sides.contains(&column)) {
            (wide_rows, first_wide) = (wide_rows + 1, first_wide.or(Some(row.line)));
        }
        if row.breaks > 0 && long_rows.len() < MAX_LISTED_ROWS {
            let (first, last) = (row.line, row.line + row.breaks);
            long_rows.push(format!("lines {first} to {last} are read as one row, because a quote stays open"));
        }
        let [source, target] = layout.sides.map(|column| row.text(column));
        if row.is_wide() && layout.header.as_ref().is_none_or(|header| row.line > header.line) {
            *if source.is_empty() || target.is_empty() { &mut halved } else { &mut whole } += 1;
        }
        tally.add(row.line, Pair { source, target }, objection);
    }
    if halved > whole && reading.columns.is_none() {
        let (sides, rows) = (columns::listed(layout.header.as_ref(), layout.sides), whole + halved);
        return Err(format!(
            "only {whole} of {rows} rows fill columns {sides}; choose two with --columns SOURCE,TARGET"
        ));
    }
    notes.extend(layout.doubt());
    if let Some(line) = first_wide.filter(|_| reading.columns.is_none()) {
        let others = if layout.sides == [0, 1] { "columns after the second" } else { "other columns" };
        let rows = if wide_rows == 1 { "1 row,".into() } else { format!("{wide_rows} rows, the first") };
        notes.push(format!("{others} are ignored in {rows} on line {line}; --columns chooses others"));
    }
    notes.extend(long_rows);
    tally.finish(notes)
}
