//! What a column's own cells say about it.

use std::collections::HashSet;

use super::headings::{Heading, ends_a_sentence};
use super::row::Row;
use crate::text::Corpus;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Empty,
    /// Numbers, dates, ids or addresses.
    Numbers,
    /// Languages' codes or names.
    Codes,
    /// One value throughout, or a licence with its credit.
    Constant,
    /// A few values over and over, such as a topic.
    Labels,
    Text,
}

pub(super) fn is_number(cell: &str) -> bool {
    let is_id = cell.len() > 2 && cell.bytes().all(|byte| byte.is_ascii_graphic()) && !ends_a_sentence(cell);
    let has_digit = cell.contains(|c: char| c.is_ascii_digit());
    (has_digit && !cell.contains(char::is_alphabetic)) || (is_id && (has_digit || cell.contains("://")))
}

impl Content {
    pub(super) fn of_column(rows: &[Row], column: usize) -> Self {
        let cells: Vec<&str> = rows.iter().map(|row| row.cell(column)).filter(|cell| !cell.is_empty()).collect();
        Self::of(&cells)
    }

    fn of(cells: &[&str]) -> Self {
        let mostly = |test: fn(&str) -> bool| 10 * cells.iter().filter(|cell| test(cell)).count() >= 9 * cells.len();
        let distinct = HashSet::<&&str>::from_iter(cells).len();
        let is_label = mostly(|cell| !ends_a_sentence(cell));
        match () {
            () if cells.is_empty() => Self::Empty,
            () if mostly(is_number) => Self::Numbers,
            () if mostly(|cell| matches!(Heading::of(cell), Some(Heading::Language(_)))) => Self::Codes,
            () if is_label && distinct == 1 && cells.len() >= 2 => Self::Constant,
            () if mostly(|cell| ["CC-BY", "CC BY", "CC0"].iter().any(|name| cell.starts_with(name))) => Self::Constant,
            () if is_label && cells.len() > distinct && (distinct <= 2 || cells.len() >= 10 * distinct) => Self::Labels,
            () => Self::Text,
        }
    }
}

impl Corpus {
    /// Says so if a side of the corpus is no language: all numbers, or one code again and again.
    pub fn no_language(&self) -> Option<String> {
        let pairs = || self.pairs.iter().step_by(1 + self.pairs.len() / 10_000);
        let sides: [Vec<&str>; 2] =
            [pairs().map(|pair| &*pair.source).collect(), pairs().map(|pair| &*pair.target).collect()];
        let is_constant = |side: &[&str]| side.len() >= 2 && side.iter().all(|text| *text == side[0]);
        [(0, "source"), (1, "target")].into_iter().find_map(|(side, name)| {
            let (texts, first) = (&sides[side], sides[side].first()?);
            let is_code = first.len() <= 20 && !first.contains(' ') && first.is_ascii() && !ends_a_sentence(first);
            let what = match Content::of(texts) {
                Content::Numbers => "numbers or ids",
                Content::Codes if texts.len() >= 2 => "language codes",
                _ if is_code && is_constant(texts) && !is_constant(&sides[1 - side]) => "one code, repeated",
                _ => return None,
            };
            Some(format!("the {name} side is no language: it holds {what} ({:.40})", first))
        })
    }
}
