//! Rows and cells from TSV, or from CSV as a spreadsheet saves it.

use super::encoding::TextFile;
use super::pieces::clean;

/// The cells of a text file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Table {
    /// Each row's line, counting from 1, and its cells with their spaces made plain.
    pub rows: Vec<(usize, Vec<String>)>,
    /// Tab, comma or semicolon.
    pub separator: char,
    /// The first and last line of each row whose quotes hold a line break.
    pub(super) long_rows: Vec<(usize, usize)>,
}

impl Table {
    /// Finds the separator and cuts the text. Quotes mean something only in CSV; in TSV they are text.
    pub fn parse(file: &TextFile) -> Self {
        let sample: Vec<&str> = file.text.lines().filter(|line| !line.trim().is_empty()).take(200).collect();
        let tabbed = sample.iter().filter(|line| line.contains('\t')).count();
        let name = file.name.to_lowercase();
        let enough_tabs =
            if name.ends_with(".csv") { 2 * tabbed > sample.len() } else { tabbed > 0 && 5 * tabbed >= sample.len() };
        if enough_tabs {
            let rows = (1..).zip(file.text.lines().map(|line| line.split('\t').map(clean).collect())).collect();
            return Self { rows, separator: '\t', long_rows: Vec::new() };
        }
        // Sentences hold commas far more often than semicolons, so a tie goes to the semicolon.
        let sample = sample.join("\n");
        let [comma, semicolon] = [b',', b';'].map(|separator| Self::csv(&sample, separator).rows_of_the_usual_width());
        Self::csv(&file.text, if semicolon >= comma.max(1) { b';' } else { b',' })
    }

    fn csv(text: &str, separator: u8) -> Self {
        let mut table = Self { rows: Vec::new(), separator: separator.into(), long_rows: Vec::new() };
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .terminator(csv::Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let (mut record, mut from, mut line) = (csv::StringRecord::new(), 0, 1);
        // Valid text in memory, with rows of any width, gives the reader nothing to fail on.
        while reader.read_record(&mut record).unwrap_or(false) {
            let to = reader.position().byte() as usize;
            // The reader passes over empty lines, but they have to be counted.
            let raw = text[from..to].trim_start_matches('\n');
            for _ in 0..to - from - raw.len() {
                table.rows.push((line, Vec::new()));
                line += 1;
            }
            table.rows.push((line, record.iter().map(clean).collect()));
            let lines = raw.lines().count().max(1);
            if lines > 1 {
                table.long_rows.push((line, line + lines - 1));
            }
            (from, line) = (to, line + lines);
        }
        table
    }

    fn rows_of_the_usual_width(&self) -> usize {
        let widths = || self.rows.iter().map(|(_, cells)| cells.len()).filter(|&width| width >= 2);
        widths().map(|width| widths().filter(|&other| other == width).count()).max().unwrap_or(0)
    }
}
