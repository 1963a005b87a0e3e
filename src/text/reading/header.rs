//! Finds a table's header among its first rows.

use super::content::{Content, is_number};
use super::headings::{Heading, ends_a_sentence};
use super::row::Row;

/// A header may stand under this many rows of titles and export details.
const MOST_TITLES: usize = 10;
/// These codes are words too: `it, es` is a row of an English and German word list.
const ALSO_WORDS: [&str; 5] = ["it", "he", "hi", "da", "id"];

/// The header's place among these rows, each of which has at least two cells.
pub(super) fn find(rows: &[Row]) -> Option<usize> {
    let is_pair = |row: &Row| row.cells.iter().filter(|cell| ends_a_sentence(cell.trim())).count() >= 2;
    // The last of several rows heads nothing.
    let places = (rows.len() - usize::from(rows.len() > 1)).min(MOST_TITLES + 1);
    let mut candidates = (0..places).take_while(|&at| !is_pair(&rows[at])).peekable();
    let first = *candidates.peek()?;
    let sure = candidates.find(|&at| names_two_sides(rows, at) || (at <= 3 && heads_numbers(rows, at)));
    sure.or((headings(rows, first).count() >= 2).then_some(first))
}

/// R writes no heading over its row numbers.
pub(super) fn aligned(mut header: Row, below: &[Row]) -> Row {
    let has_one_more = |row: &Row| row.cells.len() == header.cells.len() + 1 && is_number(row.cell(0));
    if !below.is_empty() && below.iter().all(has_one_more) && Heading::of(header.cell(0)).is_some() {
        header.cells.insert(0, String::new());
    }
    header
}

/// The known headings of a row. Over a column of language codes, `eng` is one more code.
fn headings(rows: &[Row], at: usize) -> impl Iterator<Item = (&str, Heading)> {
    let known = rows[at].filled().filter_map(move |column| Some((column, Heading::of(&rows[at].text(column))?)));
    known
        .filter(move |&(column, _)| {
            rows[at].cells.len() == 2 || Content::of_column(&rows[at + 1..], column) != Content::Codes
        })
        .map(move |(column, heading)| (rows[at].cell(column), heading))
}

/// `English, French` cannot be a pair, as `English, anglais` can.
fn names_two_sides(rows: &[Row], at: usize) -> bool {
    let telling =
        headings(rows, at).filter(|(cell, heading)| *heading != Heading::Neutral && !ALSO_WORDS.contains(cell));
    let telling: Vec<Heading> = telling.map(|(_, heading)| heading).collect();
    telling.iter().any(|heading| *heading != telling[0])
}

/// Whether it has a word over a column of numbers, or the gap that pandas leaves over its index.
fn heads_numbers(rows: &[Row], at: usize) -> bool {
    let (row, below) = (&rows[at], &rows[at + 1..]);
    let mut words = (0..row.cells.len()).filter(|&column| !is_number(row.cell(column)));
    !below.is_empty()
        && !row.cells.iter().any(|cell| ends_a_sentence(cell.trim()) && cell.trim().contains(' '))
        && words.any(|column| {
            (column == 0 || !row.cell(column).is_empty()) && below.iter().all(|row| is_number(row.cell(column)))
        })
}

/// Whether the first row, which was taken for a pair, is unlike those below it.
pub(super) fn is_doubtful(rows: &[Row], sides: [usize; 2]) -> bool {
    let [first, below @ ..] = rows else { return false };
    let has_a_stop = |row: &Row| sides.iter().any(|&column| ends_a_sentence(row.cell(column)));
    let words = |row: &Row| sides.iter().map(|&column| row.cell(column).split(' ').count()).sum::<usize>();
    let is_unlike = |row: &&Row| has_a_stop(row) || words(row) > 2 * words(first);
    let has_a_heading = sides.iter().any(|&column| Heading::of(first.cell(column)).is_some());
    // pandas numbers the columns that have no name.
    let is_numbered = sides.iter().all(|&column| is_number(first.cell(column)));
    !has_a_stop(first) && (has_a_heading || is_numbered || 2 * below.iter().filter(is_unlike).count() > below.len())
}
