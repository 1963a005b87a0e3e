//! Rows from TSV, from CSV as a spreadsheet saves it, and from `source ||| target`.

use super::file::TextFile;
use super::headings::ends_a_sentence;
use super::row::{Row, SAMPLE};

pub(super) const BARS: &str = "|||";

fn first_lines(text: &str) -> Vec<&str> {
    text.lines().filter(|line| !line.trim().is_empty()).take(200).collect()
}

pub(super) fn has_bars(text: &str) -> bool {
    let sample = first_lines(text);
    let count = |mark: &str| sample.iter().filter(|line| line.contains(mark)).count();
    2 * count(BARS) >= sample.len() && count(BARS) > count("\t")
}

impl TextFile {
    /// The tab, comma, semicolon or bar that stands between its cells.
    pub fn separator(&self) -> u8 {
        let sample = first_lines(&self.text);
        let tabbed = sample.iter().filter(|line| line.contains('\t')).count();
        if if self.has_ending(&[".csv"]) { 2 * tabbed > sample.len() } else { tabbed > 0 && 5 * tabbed >= sample.len() }
        {
            return b'\t';
        }
        let sample = sample.join("\n");
        let even_rows = |&separator: &u8| {
            let widths: Vec<usize> = quoted(&sample, separator).map(|(row, _)| row.cells.len()).collect();
            commonest(&widths).map_or(0, |(_, rows)| rows)
        };
        // The last wins a tie, since sentences hold commas far more often than the others.
        b",|;".iter().copied().filter(|separator| even_rows(separator) > 0).max_by_key(even_rows).unwrap_or(b',')
    }
}

/// The commonest width above 1, and how many rows have it. The narrowest wins a tie.
pub(super) fn commonest(widths: &[usize]) -> Option<(usize, usize)> {
    let counted = |&width| (width, widths.iter().filter(|&&other| other == width).count());
    widths.iter().filter(|&&width| width >= 2).map(counted).max_by_key(|&(width, rows)| (rows, usize::MAX - width))
}

/// Whether a cell has a quote of its own. In `"Why?""Because."`, as typed, the first inner one only closes a speech.
fn opens_a_quote(inner: &str) -> bool {
    inner.split_once('"').is_some_and(|(before, _)| before.ends_with(' ') || !ends_a_sentence(before))
}

/// Cuts each line at `separator`. Quotes are text.
pub(super) fn typed<'a>(text: &'a str, separator: &'a str) -> impl Iterator<Item = Row> {
    (1..).zip(text.lines()).map(move |(line, text)| Row::new(line, text.split(separator).filter(|_| !text.is_empty())))
}

/// Reads CSV, and gives each row with the text that it came from.
pub(super) fn quoted(text: &str, separator: u8) -> impl Iterator<Item = (Row, &str)> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).terminator(csv::Terminator::Any(b'\n')).has_headers(false).flexible(true);
    let (mut reader, mut record) = (builder.from_reader(text.as_bytes()), csv::StringRecord::new());
    let (mut from, mut line) = (0, 1);
    std::iter::from_fn(move || {
        // The reader passes over empty lines, but they have to be counted.
        if text[from..].starts_with('\n') {
            (from, line) = (from + 1, line + 1);
            return Some((Row { line: line - 1, ..Row::default() }, ""));
        }
        // Valid text in memory, with rows of any width, gives the reader nothing to fail on.
        reader.read_record(&mut record).ok().filter(|&more| more)?;
        let raw = &text[from..reader.position().byte() as usize];
        let mut row = Row { breaks: raw.trim_end_matches('\n').matches('\n').count(), ..Row::new(line, &record) };
        if row.breaks > 0 && quoted_cells(&row, raw).is_none() {
            row.fault = Some("a quote is not closed; close it, or put its cell in quotes and write it twice");
        }
        if let Some(moved) = spaces_into_quotes(raw, separator)
            && let Some(Ok(cells)) = builder.from_reader(moved.as_bytes()).records().next()
            && let again = Row::new(line, &cells)
            && quoted_cells(&again, &moved).is_some()
        {
            row.cells = again.cells;
        }
        (from, line) = (from + raw.len(), line + row.breaks + 1);
        Some((row, raw))
    })
}

/// People type `a, "b, c"`, and CSV sees a quote only right after a separator. None if nothing has to move.
fn spaces_into_quotes(raw: &str, separator: u8) -> Option<String> {
    let is_spaced = |before: &str| before.strip_suffix(' ').is_some_and(|rest| rest.ends_with(char::from(separator)));
    let moves = |index: usize, part| index.is_multiple_of(2) && is_spaced(part);
    let parts = || raw.split('"').enumerate();
    (separator != b'\t' && raw.contains('"') && parts().any(|(index, part)| moves(index, part))).then(|| {
        let closed = |(index, part)| {
            if moves(index, part) { format!("{}\" ", str::trim_end(part)) } else { format!("{part}\"") }
        };
        let mut moved: String = parts().map(closed).collect();
        moved.truncate(moved.rfind('"').unwrap_or_default());
        moved
    })
}

/// For each cell, whether `raw` has it in quotes. None if text follows a closing quote, or there is none.
fn quoted_cells(row: &Row, mut raw: &str) -> Option<Vec<bool>> {
    let is_quoted = |cell: &String| {
        let is_quoted = raw.starts_with('"');
        let written = if is_quoted { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.clone() };
        raw = raw.strip_prefix(&written)?.get(1..).unwrap_or_default();
        Some(is_quoted)
    };
    row.cells.iter().map(is_quoted).collect()
}

/// Whether a program put the quotes into this TSV: all of them follow CSV's rules, and some had a reason to be there.
pub(super) fn tabs_are_quoted(text: &str) -> bool {
    if !text.contains('"') {
        return false;
    }
    let (mut is_needed, mut rows, mut all_rows_quoted) = (false, 0, true);
    let (mut commas, mut follows_commas) = (0, true);
    for (row, raw) in quoted(text, b'\t').filter(|(_, raw)| !raw.trim().is_empty()) {
        let Some(quotes) = quoted_cells(&row, raw).filter(|_| row.fault.is_none()) else { return false };
        for (cell, &is_quoted) in row.cells.iter().zip(&quotes) {
            // A cell with both has more likely swallowed the rows between two typed quotes.
            if (!is_quoted && cell.contains('"')) || (cell.contains('\t') && cell.contains('\n')) {
                return false;
            }
            is_needed |= opens_a_quote(cell) || cell.contains('\n') || (cell.contains('\t') && row.is_wide());
            // Excel quotes each cell that has a comma; R and others quote all but numbers.
            commas += usize::from(cell.contains(','));
            follows_commas &= is_quoted == cell.contains(',');
            all_rows_quoted &= is_quoted || rows >= SAMPLE || !row.is_wide() || !cell.contains(char::is_alphabetic);
        }
        rows += 1;
    }
    is_needed || (all_rows_quoted && rows >= 2) || (follows_commas && commas >= 2)
}
