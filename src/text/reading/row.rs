//! What every form of file is cut into.

use crate::text::pieces::clean;

/// Columns and JSON fields past these are not looked at.
pub(super) const MOST_COLUMNS: usize = 256;
/// The rows with something in them from which a file's form, header and columns are judged.
pub(super) const SAMPLE: usize = 1000;

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Row {
    /// Its first line, counting from 1.
    pub line: usize,
    /// The line breaks inside its quotes.
    #[serde(skip)]
    pub breaks: usize,
    /// As they stand in the file, but for their quotes.
    pub cells: Vec<String>,
    /// Why it cannot be read.
    #[serde(skip)]
    pub fault: Option<&'static str>,
}

/// An error ends the file, and says why.
pub(super) type Rows<'a> = Box<dyn Iterator<Item = Result<Row, String>> + 'a>;

/// A row of JSON or TMX, whose cells have names.
#[derive(Default)]
pub(super) struct Record {
    pub line: usize,
    pub fields: Vec<(String, String)>,
    pub fault: Option<&'static str>,
}

impl Row {
    pub(super) fn new(line: usize, cells: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { line, cells: cells.into_iter().take(MOST_COLUMNS).map(Into::into).collect(), ..Self::default() }
    }

    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    pub(super) fn text(&self, column: usize) -> String {
        clean(self.cell(column))
    }

    /// The columns that have something in them.
    pub(super) fn filled(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.cells.len()).filter(|&column| !self.cell(column).is_empty())
    }

    /// The columns up to its last that has something in it.
    pub(super) fn reach(&self) -> usize {
        self.filled().next_back().map_or(0, |last| last + 1)
    }

    pub(super) fn is_wide(&self) -> bool {
        self.filled().count() >= 2
    }
}

impl Record {
    pub(super) fn into_row(mut self, names: &[String]) -> Row {
        let cells = names.iter().map(|name| {
            let field = self.fields.iter_mut().find(|(key, _)| key == name);
            field.map(|(_, text)| std::mem::take(text)).unwrap_or_default()
        });
        Row { fault: self.fault, ..Row::new(self.line, cells) }
    }
}

/// Gives the line of each of a series of places in a text, in one pass over it.
pub(super) fn line_counter(text: &str) -> impl FnMut(usize) -> usize {
    let (mut counted, mut line) = (0, 1);
    move |at| {
        let to = at.clamp(counted, text.len());
        line += text.as_bytes()[counted..to].iter().filter(|&&byte| byte == b'\n').count();
        counted = to;
        line
    }
}
