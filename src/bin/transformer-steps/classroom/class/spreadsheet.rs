//! CSV files that are safe to open in a spreadsheet.

use std::path::Path;

use anyhow::{Context, Result};
use csv::QuoteStyle;
use transformer_steps::internal::write_whole;

use crate::locale::t;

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
    write_csv(path, [heading].into_iter().chain(rows).collect(), QuoteStyle::Necessary)
}

/// Excel takes a file for UTF-8 only if it begins with a byte-order mark.
pub fn write_csv(path: &Path, rows: Vec<Vec<String>>, quotes: QuoteStyle) -> Result<()> {
    let mut writer = csv::WriterBuilder::new();
    let mut writer =
        writer.terminator(csv::Terminator::CRLF).flexible(true).quote_style(quotes).from_writer(Vec::from("\u{feff}"));
    rows.iter().try_for_each(|row| writer.write_record(row))?;
    write_whole(path, writer.into_inner()?)
        .with_context(|| t!("cannot write {path}; is it open in a spreadsheet?", path = path.display()))
}
