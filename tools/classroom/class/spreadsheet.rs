//! Tables: read from a workbook or from text, and written as CSV that is safe to open in a spreadsheet.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use calamine::{Data, Reader, Sheets};
use csv::QuoteStyle;
use transformer_steps::store::write_whole;
use transformer_steps::text::TextFile;

use crate::locale::t;

const MOST_BYTES: u64 = 20_000_000;
const MOST_ROWS: usize = 10_000;
const MOST_CELLS: u64 = 5_000_000;

/// Each row's line, and its cells.
pub type Table = Vec<(usize, Vec<String>)>;

/// Of several sheets, just one must be `wanted`.
pub fn read(path: &Path, wanted: impl Fn(&Table) -> bool) -> Result<Table> {
    let place = || path.display().to_string();
    let too_large = t!("a roster has at most 20 MB, 10,000 rows and 5,000,000 cells");
    ensure!(std::fs::metadata(path).with_context(place)?.len() <= MOST_BYTES, too_large);
    let mut sheets: Vec<Table> = Vec::new();
    // A name says nothing: Blackboard's .xls is text.
    if let Ok(mut book) = calamine::open_workbook_auto_from_rs(Cursor::new(std::fs::read(path).with_context(place)?)) {
        for name in book.sheet_names() {
            if let Sheets::Xlsx(book) = &mut book {
                let cells = book.worksheet_cells_reader(&name).map_or(0, |cells| cells.dimensions().len());
                ensure!(cells <= MOST_CELLS, too_large);
            }
            let sheet = book.worksheet_range(&name).with_context(place)?;
            let lines = sheet.start().map_or(1, |(row, _)| row as usize + 1)..;
            sheets.push(lines.zip(sheet.rows().map(|row| row.iter().map(shown).collect())).collect());
        }
    } else {
        let (file, mut reader) = (TextFile::read(path)?, csv::ReaderBuilder::new());
        reader.delimiter(file.separator()).has_headers(false).flexible(true);
        let row = |record: csv::StringRecord| {
            let (line, byte) = record.position().map_or((0, 0), |at| (at.line() as usize, at.byte() as usize));
            let skipped = file.text[byte..].bytes().take_while(|&byte| byte == b'\n').count();
            (line + skipped, record.iter().map(String::from).collect())
        };
        let records = reader.from_reader(file.text.as_bytes()).into_records().take(MOST_ROWS + 1);
        sheets.push(records.map(|record| record.map(row)).collect::<Result<_, _>>()?);
    }
    let any_is_wanted = sheets.iter().any(&wanted);
    sheets.retain(|sheet| if any_is_wanted { wanted(sheet) } else { !sheet.is_empty() });
    ensure!(sheets.len() < 2, t!("the roster has several sheets of students; save this class's by itself"));
    ensure!(sheets.iter().all(|sheet| sheet.len() <= MOST_ROWS), too_large);
    Ok(sheets.pop().unwrap_or_default())
}

fn shown(cell: &Data) -> String {
    match cell {
        // Excel keeps 15 digits, so this is written as it would write a rounded id.
        Data::Float(number) if *number >= 1e15 => format!("{number:E}").replace('E', "E+"),
        Data::DateTime(time) => time.as_datetime().unwrap_or_default().to_string(),
        _ => cell.to_string(),
    }
}

/// An apostrophe keeps a spreadsheet from running a cell as a formula.
pub fn without_formula(cell: &str) -> String {
    let would_run =
        cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if would_run { format!("'{cell}") } else { cell.to_owned() }
}

/// It also keeps one from rounding an id as a number.
pub fn as_text(cell: &str) -> String {
    let is_digits = !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit());
    if is_digits && (cell.starts_with('0') || cell.len() > 11) { format!("'{cell}") } else { without_formula(cell) }
}

pub fn write_table(path: &Path, heading: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Result<()> {
    let heading = heading.iter().map(|cell| (*cell).to_owned()).collect();
    write_csv(path, [heading].into_iter().chain(rows).collect(), true, QuoteStyle::Necessary)
}

/// Excel takes a file for UTF-8 only if it is `marked` with a byte-order mark.
pub fn write_csv(path: &Path, rows: Vec<Vec<String>>, marked: bool, quotes: QuoteStyle) -> Result<()> {
    let mark = if marked { "\u{feff}" } else { "" };
    let mut writer =
        csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).quote_style(quotes).from_writer(Vec::from(mark));
    rows.iter().try_for_each(|row| writer.write_record(row))?;
    write_whole(path, writer.into_inner()?)
        .with_context(|| t!("cannot write {path}; is it open in a spreadsheet?", path = path.display()))
}
