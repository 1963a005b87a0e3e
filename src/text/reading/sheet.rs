//! What reading labels and reading conversations share.

use std::collections::BTreeMap;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::form::Form;
use super::row::Row;
use super::{Reading, TextFile};
use crate::error::{Error, Result};
use crate::limits::{MAX_TRAINING_TEXT_BYTES, at_most};

/// A file on its way to rows, with an account of those that are skipped.
pub(super) struct Sheet {
    pub form: Form,
    pub notes: Vec<String>,
    skipped: BTreeMap<&'static str, Vec<usize>>,
}

impl Sheet {
    /// The rows that `take` finds, and the notes.
    pub fn read<T>(
        path: &Path,
        reading: &Reading,
        take: fn(&mut Self, &TextFile, &Reading) -> Result<Vec<T>, String>,
    ) -> Result<(Vec<T>, Vec<String>)> {
        let mut file = TextFile::read_as(path, reading.encoding.as_deref())?;
        at_most("the number of bytes in a file of examples", file.text.len(), MAX_TRAINING_TEXT_BYTES)?;
        // What looks the same on a screen should give the same tokens.
        file.text = file.text.nfc().map(|c| if c == '\u{a0}' { ' ' } else { c }).collect();
        let form = Form::of(&file).map_err(|problem| Error::file(path, problem))?;
        let mut sheet = Self { form, notes: vec![file.note()], skipped: BTreeMap::new() };
        let rows = take(&mut sheet, &file, reading).map_err(|problem| Error::file(path, problem))?;
        let skipped = sheet.skipped.iter().map(|(reason, lines)| {
            let first: Vec<String> = lines.iter().take(10).map(usize::to_string).collect();
            format!("{} skipped ({reason}): line {}", lines.len(), first.join(", "))
        });
        if rows.is_empty() {
            return Err(Error::file(path, skipped.fold("no examples".into(), |all: String, one| all + "; " + &one)));
        }
        Ok((rows, sheet.notes.into_iter().chain(skipped).collect()))
    }

    pub fn skip(&mut self, line: usize, reason: &'static str) {
        self.skipped.entry(reason).or_default().push(line);
    }

    /// All rows that have something in them.
    pub fn rows(&self, file: &TextFile) -> Result<Vec<Row>, String> {
        let is_filled = |row: &Row| row.fault.is_some() || row.filled().next().is_some();
        self.form.rows(&file.text).filter(|row| row.as_ref().map_or(true, is_filled)).collect()
    }
}

pub(super) const DAMAGED: &str = "damaged characters; if the file is sound, name its --encoding";
pub(super) const CUT: &str = "too many cells; a text with the separator in it needs quotes";
