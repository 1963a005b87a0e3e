//! Which form a file has, and its rows in that form.

use serde::{Deserialize, Serialize};

use super::delimited::{self, BARS};
use super::file::TextFile;
use super::row::{MOST_COLUMNS, Record, Rows, SAMPLE};
use super::{json, tmx};
use crate::locale::t;

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Form {
    /// Lines that are cut at this.
    Typed(String),
    /// CSV, with this separator.
    Quoted(u8),
    /// With the names of its fields. They are in the file's order.
    Json(Vec<String>),
    /// With its languages, the source first.
    Tmx(Vec<String>),
}

impl Form {
    pub(super) fn of(file: &TextFile) -> Result<Self, String> {
        let text = &file.text;
        if tmx::is_markup(text) || file.has_ending(&[".tmx"]) {
            let source =
                tmx::source_language(text).ok_or("this is a web page or XML, and of those only TMX is read")?;
            let mut languages = names(tmx::records(text).flatten());
            languages.sort_by_key(|language| (*language != source, !language.starts_with(&source)));
            return Ok(Self::Tmx(languages));
        }
        if json::is_json(file) {
            let fields = names(json::records(text));
            if fields.iter().filter(|name| name.ends_with(".0")).count() >= 2 {
                return Err("this JSON holds whole columns; in pandas, save it with to_json(orient=\"records\")".into());
            }
            let has_turns = fields.iter().any(|name| name.ends_with(".role") || name.ends_with(".from"));
            if fields.iter().any(|name| name.contains(".003")) && !has_turns && json::records(text).nth(1).is_none() {
                return Err(
                    "this JSON is one object with lists inside; save it as a list with a record for each pair".into()
                );
            }
            if fields.is_empty() && json::records(text).any(|record| record.fault.is_none()) {
                return Err("its JSON records have no text fields".into());
            }
            return Ok(Self::Json(fields));
        }
        if delimited::has_bars(text) {
            return Ok(Self::Typed(BARS.into()));
        }
        Ok(match file.separator() {
            b'\t' if !delimited::tabs_are_quoted(text) => Self::Typed("\t".into()),
            b'|' => Self::Typed("|".into()),
            separator => Self::Quoted(separator),
        })
    }

    pub(super) fn rows<'a>(&'a self, text: &'a str) -> Rows<'a> {
        match self {
            Self::Typed(separator) => Box::new(delimited::typed(text, separator).map(Ok)),
            Self::Quoted(separator) => Box::new(delimited::quoted(text, *separator).map(|(row, _)| {
                row.fault.map_or(Ok(()), |fault| Err(format!("on line {}, {fault}", row.line))).map(|()| row)
            })),
            Self::Json(names) => Box::new(json::records(text).map(|record| Ok(record.into_row(names)))),
            Self::Tmx(names) => Box::new(tmx::records(text).map(|record| Ok(record?.into_row(names)))),
        }
    }

    /// The names of the columns, in a form that needs no header for them.
    pub(super) fn names(&self) -> Option<&[String]> {
        if let Self::Json(names) | Self::Tmx(names) = self { Some(names) } else { None }
    }

    /// Whether sentences themselves often hold the separator.
    pub(super) fn cuts_at_punctuation(&self) -> bool {
        matches!(self, Self::Quoted(b',' | b';'))
    }

    pub(super) fn note(&self) -> String {
        let separator = match self {
            Self::Json(_) => return t!("it is JSON").into(),
            Self::Tmx(_) => return t!("it is TMX").into(),
            Self::Typed(tab) if tab == "\t" => t!("tabs"),
            Self::Typed(bars) => bars,
            Self::Quoted(b'\t') => t!("tabs, and quoted as a spreadsheet does"),
            Self::Quoted(b';') => t!("semicolons"),
            Self::Quoted(_) => t!("commas"),
        };
        t!("columns are separated by {separator}", separator)
    }
}

/// In the order of the fullest record, since another may lack its first field.
fn names(records: impl Iterator<Item = Record>) -> Vec<String> {
    let (mut names, mut records) = (Vec::new(), Vec::from_iter(records.take(SAMPLE)));
    records.sort_by_key(|record| std::cmp::Reverse(record.fields.len()));
    for (name, _) in records.into_iter().flat_map(|record| record.fields) {
        if names.len() < MOST_COLUMNS && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}
