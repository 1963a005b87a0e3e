//! Reads texts with their labels. The whole file is looked at, since it may be sorted by label.

use std::collections::HashMap;
use std::path::Path;

use super::content::is_number;
use super::delimited::commonest;
use super::headings::{ends_a_sentence, has};
use super::row::{Row, SAMPLE};
use super::sheet::{CUT, DAMAGED, Sheet};
use super::{Reading, TextFile, columns};
use crate::error::Result;
use crate::text::Labelled;

const TEXT: &str = "text sentence review content comment message 文本 句子 内容 评论 正文";
const LABEL: &str = "label labels class category sentiment target 标签 类别 分类 情感 標籤 類別";
/// A header may stand under this many rows of titles.
const MOST_TITLES: usize = 10;

impl Labelled {
    /// Reads a table or JSON records with a text and a label in each row, and says what it chose and skipped.
    /// [`Reading::columns`] names the text's column, and then the label's.
    pub fn read(path: impl AsRef<Path>, reading: &Reading) -> Result<(Vec<Self>, Vec<String>)> {
        Sheet::read(path.as_ref(), reading, take)
    }

    /// What tells a file's labels apart: `Good` is `good`, and `1.0`, as pandas writes it, is `1`.
    pub fn plain(label: &str) -> String {
        label.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(label).to_lowercase()
    }
}

/// How often each value is in a column.
fn counts(rows: &[Row], column: usize) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    let cells = rows.iter().filter(|row| row.is_wide() && !row.cell(column).is_empty());
    cells.for_each(|row| *counts.entry(Labelled::plain(row.cell(column))).or_default() += 1);
    counts
}

fn take(sheet: &mut Sheet, file: &TextFile, reading: &Reading) -> Result<Vec<Labelled>, String> {
    let (rows, names) = (sheet.rows(file)?, sheet.form.names().map(|names| Row::new(0, names)));
    let top: Vec<&Row> = rows.iter().filter(|row| row.is_wide()).take(MOST_TITLES + 1).collect();
    let has_any = |row: &Row, words: &str| row.filled().any(|column| has(words, &row.cell(column).to_lowercase()));
    let wanted = Vec::from_iter(reading.columns.iter().flatten().filter(|name| name.parse::<usize>().is_err()));
    let is_named = |row: &&Row| wanted.iter().any(|name| !columns::headed(row, name).is_empty());
    // pandas numbers the columns that have no name.
    let is_numbered =
        |row: &Row| row.filled().zip(0..).all(|(column, n): (_, usize)| row.cell(column) == n.to_string());
    let heads = |row: &Row| {
        (row.line == top[0].line && (has_any(row, LABEL) || is_numbered(row)))
            || (has_any(row, LABEL) && has_any(row, TEXT))
    };
    let known = top.iter().copied().find(|row| is_named(row) || heads(row));
    let known = names.as_ref().or(known.filter(|_| reading.header != Some(false)));
    if top.is_empty() {
        return Err(
            "no row has both a text and one label; in a table, a tab, comma or semicolon stands between them".into()
        );
    }
    let [text, label] = match &reading.columns {
        Some(wanted) => columns::named(wanted, known, &rows)?,
        None => choose(&rows, known, &top)?,
    };
    // Above the examples, no row has a label that another row has.
    let labels = counts(&rows, label);
    let lone = top.iter().take_while(|row| labels.get(&Labelled::plain(row.cell(label))).is_none_or(|&rows| rows == 1));
    let could_head = |row: &&&Row| !ends_a_sentence(row.cell(text)) && !is_number(row.cell(label));
    let unknown = lone.filter(could_head).last().copied().filter(|_| labels.values().any(|&rows| rows > 1));
    let header = match (reading.header, known, unknown) {
        (Some(true), ..) => known.or(unknown).or(Some(top[0])),
        (None, None, Some(row)) if !row.cell(text).contains(' ') && row.cell(text).len() <= 12 => unknown,
        (None, None, Some(row)) => {
            let (line, label) = (row.line, row.text(label));
            return Err(format!(
                "only line {line} has the label {label:?}; say if it is a header, with --header or --no-header"
            ));
        }
        _ => known,
    };
    let [of_text, of_label] = [text, label].map(|column| columns::label(header, column));
    sheet.notes.push(format!("{}; texts are in column {of_text}, and labels in {of_label}", sheet.form.note()));

    let usual = commonest(&Vec::from_iter(rows.iter().take(SAMPLE).map(Row::reach))).map_or(0, |(width, _)| width);
    let (width, mut spellings, mut examples) = (header.map_or(usual, Row::reach), HashMap::new(), Vec::new());
    for row in &rows {
        let reason = match header {
            Some(header) if row.line < header.line => "a title",
            Some(header) if row.cells == header.cells => "a header; --no-header reads it as an example",
            _ if let Some(fault) = row.fault => fault,
            _ if row.cell(text).is_empty() || row.cell(label).is_empty() => "no text, or no label",
            _ if row.reach() > width.max(text.max(label) + 1) => CUT,
            _ if row.cells.iter().any(|cell| cell.contains('\u{fffd}')) => DAMAGED,
            _ => {
                let first = spellings.entry(Labelled::plain(&row.text(label))).or_insert_with(|| row.text(label));
                examples.push(Labelled::new(row.cell(text), first));
                continue;
            }
        };
        sheet.skip(row.line, reason);
    }
    Ok(examples)
}

/// Labels come again and again, and texts do not. Where several columns could be either, headings or the user decide.
fn choose(rows: &[Row], known: Option<&Row>, top: &[&Row]) -> Result<[usize; 2], String> {
    let wide = rows.iter().filter(|row| row.is_wide()).count();
    let all =
        (0..top.iter().map(|row| row.cells.len()).max().unwrap_or(0)).map(|column| (column, counts(rows, column)));
    let full: Vec<_> = all.filter(|(_, counts)| 2 * counts.values().sum::<usize>() > wide).collect();
    let fewest = full.iter().map(|(_, counts)| counts.len()).min().unwrap_or(0);
    let length = |counts: &HashMap<String, _>| counts.keys().map(String::len).sum::<usize>();
    let is_label = |counts: &HashMap<_, _>| match full.len() {
        2 if fewest < wide => counts.len() == fewest,
        // A few rows may have no label twice.
        2 => wide <= 20 && full.iter().any(|(_, other)| length(other) > 2 * length(counts)),
        _ => 2 * counts.len() <= wide + 2,
    };
    let is_text = |counts: &HashMap<String, _>| 2 * counts.keys().filter(|cell| is_number(cell)).count() < counts.len();
    let pick = |words: &str, fits: &dyn Fn(&HashMap<String, usize>) -> bool| {
        let is_headed = |row: &Row, column| has(words, &row.cell(column).to_lowercase());
        let headed = full.iter().filter(|(column, _)| known.is_some_and(|row| is_headed(row, *column)));
        let (headed, fitting) =
            (Vec::from_iter(headed), Vec::from_iter(full.iter().filter(|(_, counts)| fits(counts))));
        [headed, fitting].iter().find(|columns| columns.len() == 1).map(|columns| columns[0].0)
    };
    let text = pick(TEXT, &|counts| !is_label(counts) && (full.len() == 2 || is_text(counts)));
    match (text, pick(LABEL, &is_label)) {
        (Some(text), Some(label)) if text != label => Ok([text, label]),
        _ => Err(format!(
            "it is not clear which of columns {} holds the texts, and which their labels; say so with --columns TEXT,LABEL",
            columns::listed(known, full.iter().map(|(column, _)| *column))
        )),
    }
}
