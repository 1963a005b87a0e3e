//! The teacher's own roster with the marks filled in, for its platform to import.

use anyhow::{Result, bail, ensure};

use super::roster::{Platform, Roster, Student, columns};
use super::spreadsheet::without_formula;
use crate::classroom::pattern;
use crate::locale::t;

pub const IMPORT: &str = "import.csv";

/// Canvas's word. A mark would undo it.
const EXCUSED: &str = "EX";

/// Where the marks go.
pub struct Column {
    at: usize,
    heading: String,
    is_new: bool,
}

fn number(cell: &str) -> Option<f64> {
    cell.trim().replace(',', ".").parse().ok()
}

impl Column {
    /// The one that is `wanted`, or else the only one that waits for marks. Marks in another are never overwritten.
    pub fn choose(roster: &Roster, wanted: Option<&str>) -> Result<Self> {
        let header = roster.header.map_or(&[][..], |row| &roster.rows[row]);
        let all = || 0..header.len();
        let found: Vec<usize> = match wanted.map(str::trim) {
            Some(wanted) => {
                // Canvas and Blackboard put numbers of their own after the title.
                let title =
                    |at: &usize| pattern!(r" *(?:\([0-9]+\)|\[.*\] *\|[0-9]+)$").replace(header[*at].trim(), "");
                let is_it = |at: &usize| header[*at].trim() == wanted || title(at).eq_ignore_ascii_case(wanted);
                let found: Vec<usize> = all().filter(is_it).collect();
                let (column, headings, count) = (format!("{wanted:?}"), format!("{header:?}"), found.len());
                ensure!(
                    count > 0,
                    t!("the roster has no column {column}; its headings are {headings}", column, headings)
                );
                ensure!(
                    count == 1,
                    t!("the roster has {count} columns {column}; give the whole heading", count, column)
                );
                let identifies = |student: &Student| {
                    roster.rows[student.row]
                        .get(found[0])
                        .is_some_and(|cell| !cell.is_empty() && [&student.id, &student.name].contains(&cell))
                };
                if roster.students.iter().all(identifies) {
                    bail!(t!("the column {column} says who the students are; choose one for marks", column));
                }
                found
            }
            None => {
                let numbered = |at: &usize| match roster.platform {
                    Platform::Canvas => pattern!(r" \([0-9]+\)$").is_match(header[*at].trim()),
                    _ => pattern!(r"\] *\|[0-9]+$").is_match(header[*at].trim()) && !header[*at].contains("up to"),
                };
                let marks = |at: &usize| {
                    let cells = roster.students.iter().filter_map(|student| roster.rows[student.row].get(*at));
                    cells
                        .filter(|cell| {
                            !pattern!("^ *(?:|-|N/A|EX|Needs Grading.*|In Progress.*|需要评分.*)$").is_match(cell)
                        })
                        .count()
                };
                let candidates = all().filter(numbered).chain(columns(header, "grade score mark marks 成绩 分数 得分"));
                // Moodle's worksheet is about this one assignment. Elsewhere, a column with a few marks may be the one.
                let is_moodle = roster.platform == Platform::Moodle;
                let waiting: Vec<usize> =
                    candidates.filter(|at| is_moodle || 2 * marks(at) <= roster.students.len()).collect();
                if is_moodle || waiting.iter().all(|at| marks(at) == 0) { waiting } else { Vec::new() }
            }
        };
        if let [at] = found[..] {
            return Ok(Self { at, heading: header[at].clone(), is_new: false });
        }
        let heading = match roster.platform {
            Platform::Moodle => "Grade",
            Platform::Other if columns(header, "score").is_empty() => "score",
            _ => "transformer-steps",
        };
        Ok(Self { at: roster.rows.iter().map(Vec::len).max().unwrap_or(0), heading: heading.into(), is_new: true })
    }

    /// `marks` has one for each student. Without one, the student's cell stays as it was.
    pub fn filled(&self, roster: &Roster, marks: &[Option<f64>], total: f64) -> Vec<Vec<String>> {
        // An apostrophe before an id would defeat the platform's matching, so only formulas get one.
        let is_harmless =
            |cell: &str| pattern!(r#"^(?:[-+]?[0-9.,]*%?|="[0-9]+"|\t[0-9]+|- [^(|!=]*)$"#).is_match(cell);
        let kept = |cell: &String| if is_harmless(cell) { cell.clone() } else { without_formula(cell) };
        let mut rows: Vec<Vec<String>> = roster.rows.iter().map(|cells| cells.iter().map(kept).collect()).collect();
        for cells in &mut rows[roster.header.unwrap_or(0)..] {
            cells.resize(cells.len().max(self.at + 1), String::new());
        }
        let new = [(roster.header, self.heading.clone()), (roster.points_row(), total.to_string())];
        let new = new.into_iter().filter_map(|(row, cell)| Some((row.filter(|_| self.is_new)?, cell)));
        let marks =
            roster.students.iter().zip(marks).filter_map(|(student, mark)| Some((student.row, (*mark)?.to_string())));
        for (row, cell) in new.chain(marks) {
            if rows[row][self.at] != EXCUSED {
                rows[row][self.at] = cell;
            }
        }
        // These three want their headings on the first line.
        rows.split_off(roster.header.filter(|_| roster.platform != Platform::Other).unwrap_or(0))
    }

    /// What the teacher should know before importing.
    pub fn remarks(&self, roster: &Roster, total: f64) -> Vec<String> {
        let (file, heading) = (IMPORT, self.heading.escape_debug());
        let mut remarks = vec![match self.is_new {
            true => t!(
                "{file} has the marks in a new column, {heading}; --column chooses one of the roster's",
                file,
                heading
            ),
            false => t!("{file} has the marks in the column {heading}", file, heading),
        }];
        let cell = |row: Option<usize>, at: Option<usize>| roster.rows[row?].get(at?).and_then(|cell| number(cell));
        let most = roster.header.and_then(|row| columns(&roster.rows[row], "maximumgrade 最高成绩").pop());
        let in_heading = pattern!(r"\[[^:]*: *([0-9.,]+)").captures(&self.heading).and_then(|found| number(&found[1]));
        let out_of =
            cell(roster.points_row(), Some(self.at)).or(cell(Some(roster.students[0].row), most)).or(in_heading);
        remarks.extend(out_of.filter(|&out_of| out_of != total).map(|out_of| {
            t!("warning: that column is out of {out_of}, and these marks are out of {total}; make the points agree before you import", out_of, total)
        }));
        remarks
    }
}
