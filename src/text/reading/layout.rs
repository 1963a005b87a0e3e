//! Where a file has its pairs, judged from its first rows.

use super::delimited::commonest;
use super::file::TextFile;
use super::form::Form;
use super::headings::ends_a_sentence;
use super::options::Reading;
use super::row::{Row, SAMPLE};
use super::{columns, header};
use crate::locale::t;

const ONE_SIDE: &str = "no sentence pairs: it looks like one side of a corpus, with a sentence on each line. Name the other \
    side's file after it. If each row does have a sentence and its translation, with a tab, comma or semicolon between \
    them, say so with --columns 1,2";

/// Where a file has its pairs. Keep it, and [`Corpus::in_file`](crate::text::Corpus::in_file) reads the file alike again.
// A checkpoint stores it, so its fields keep their names.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Layout {
    pub(super) form: Form,
    /// The source's column and the target's.
    pub(super) sides: [usize; 2],
    /// In JSON and TMX it stands on no line, and has line 0.
    pub(super) header: Option<Row>,
    /// The cells that a row usually fills.
    width: usize,
    /// The first pair, if it may be a header.
    #[serde(skip)]
    doubtful: Option<Row>,
}

impl Layout {
    /// The source's heading and the target's.
    pub fn headings(&self) -> Option<[String; 2]> {
        self.header.as_ref().map(|header| self.sides.map(|column| header.text(column)))
    }

    pub(super) fn of(file: &TextFile, reading: &Reading) -> Result<Self, String> {
        let form = Form::of(file)?;
        let filled = form.rows(&file.text).filter(|row| row.as_ref().map_or(true, |row| row.filled().next().is_some()));
        let sample: Vec<Row> = filled.take(SAMPLE).collect::<Result<_, _>>()?;
        let (mut rows, lone): (Vec<Row>, Vec<Row>) = sample.into_iter().partition(Row::is_wide);
        let header = match form.names() {
            Some(names) => Some(Row::new(0, names)),
            None => find_header(&rows, reading)
                .and_then(|at| rows.drain(..=at).next_back())
                .map(|row| header::aligned(row, &rows)),
        };
        let is_table = header.is_some() || reading.columns.is_some();
        if !is_table && looks_like_one_side(&rows, &lone, &form, file.has_ending(&[".csv"])) {
            return Err(ONE_SIDE.into());
        }
        let sides = match &reading.columns {
            Some(wanted) => columns::named(wanted, header.as_ref(), if rows.is_empty() { &lone } else { &rows })?,
            None if rows.is_empty() => [0, 1],
            None => columns::choose(header.as_ref(), &rows, &columns::declared_aside(&lone))?,
        };
        let widths: Vec<usize> = rows.iter().map(Row::reach).collect();
        let width = header.as_ref().map(Row::reach).max(commonest(&widths).map(|(width, _)| width));
        let is_doubtful = header.is_none() && reading.header.is_none() && header::is_doubtful(&rows, sides);
        Ok(Self {
            form,
            sides,
            header,
            width: width.unwrap_or(2),
            doubtful: rows.into_iter().next().filter(|_| is_doubtful),
        })
    }

    /// Why this row is no pair, whatever its two cells hold.
    pub(super) fn objection(&self, row: &Row) -> Option<&'static str> {
        let header = self.header.as_ref().filter(|header| header.line > 0 && row.is_wide());
        let is_cut_too_often = || {
            row.filled().next_back() >= Some(self.width)
                && row.cells.iter().take(self.width + 1).skip(1).any(|cell| cell.starts_with(' '))
        };
        match header {
            Some(header) if row.line < header.line => Some(t!("a title")),
            // Files that were joined have it more than once.
            Some(header) if row.line == header.line || row.cells == header.cells => Some(t!("a header")),
            _ if self.form.cuts_at_punctuation() && is_cut_too_often() => {
                Some(t!("too many cells; a sentence with the separator in it needs quotes"))
            }
            _ if row.filled().next().is_some() && self.sides.iter().all(|&column| row.cell(column).is_empty()) => {
                Some(t!("a title, or text only in other columns"))
            }
            _ => row.fault,
        }
    }

    pub(super) fn note(&self) -> String {
        let [source, target] = self.sides.map(|column| columns::label(self.header.as_ref(), column));
        let is_plain = self.header.is_none() && self.sides == [0, 1];
        let form = self.form.note();
        if is_plain { form } else { t!("{form}; the pairs are in columns {source} and {target}", form, source, target) }
    }

    pub(super) fn doubt(&self) -> Option<String> {
        let row = self.doubtful.as_ref()?;
        let [source, target] = self.sides.map(|column| row.text(column));
        Some(format!(
            "line {} ({source:.40} → {target:.40}) may be a header or a title; --header skips it, and --no-header keeps it",
            row.line
        ))
    }
}

fn find_header(rows: &[Row], reading: &Reading) -> Option<usize> {
    let names: Vec<&String> =
        reading.columns.iter().flatten().filter(|name| name.trim().parse::<usize>().is_err()).collect();
    let has_the_names =
        |row: &Row| !names.is_empty() && names.iter().all(|name| !columns::headed(row, name).is_empty());
    let is_declared = reading.header == Some(true) || !names.is_empty();
    let found = rows.iter().take(20).position(has_the_names).or_else(|| header::find(rows));
    found.or((is_declared && !rows.is_empty()).then_some(0)).filter(|_| reading.header != Some(false))
}

/// Whether the rows are sentences that were cut at their own commas, if at all.
fn looks_like_one_side(wide: &[Row], lone: &[Row], form: &Form, is_named_csv: bool) -> bool {
    let is_one_sentence = |row: &&Row| {
        let (first, second) = (row.cell(0), &row.cells[1]);
        let in_a_number =
            first.ends_with(|c: char| c.is_ascii_digit()) && second.starts_with(|c: char| c.is_ascii_digit());
        let is_prose = row.cells[1..].iter().all(|cell| cell.starts_with(' ')) || (in_a_number && first.contains(' '));
        is_prose
            && first.contains(char::is_alphabetic)
            && !ends_a_sentence(first)
            && ends_a_sentence(row.cell(row.cells.len() - 1))
    };
    let has_one_column = wide.is_empty() && !lone.is_empty();
    let is_mostly_lone = lone.len() > wide.len() && !is_named_csv;
    has_one_column
        || (form.cuts_at_punctuation()
            && (is_mostly_lone || 2 * wide.iter().filter(is_one_sentence).count() > wide.len()))
}
