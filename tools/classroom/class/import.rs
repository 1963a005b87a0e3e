//! The marks as a platform imports them: the columns that identify a student, and one more.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use csv::QuoteStyle;

use super::roster::{IDENTITY, Platform, Roster, columns};
use super::spreadsheet::{without_formula, write_csv};
use crate::classroom::assignment::Assignment;
use crate::classroom::pattern;
use crate::classroom::wording::listed;
use crate::locale::t;

pub const IMPORT: &str = "import.csv";

/// Where the marks go.
pub struct Column<'a> {
    roster: &'a Roster,
    /// None for a new one.
    at: Option<usize>,
    heading: String,
    /// None if Moodle wants the words of a scale.
    out_of: Option<f64>,
}

fn number(cell: &str) -> Option<f64> {
    pattern!(r",([0-9]{3})\b").replace(cell.trim(), "$1").replace(',', ".").parse().ok()
}

/// What the roster says that a column is out of.
fn total_of(roster: &Roster, at: usize) -> Option<f64> {
    let most = columns(&roster.header, "maximumgrade 最高成绩 最高成績").pop();
    let most = most.and_then(|at| roster.rows[roster.students[0].row].get(at));
    let forms = [
        pattern!(r"\[[^\[]*[:：] *([0-9.,]+)[^\[]*\|[0-9]+$"),
        pattern!(r"(?i)(?:满分|滿分|总分|out of)[ :：]*([0-9.,]+)"),
        pattern!(r"(?i)[(（]([0-9.]+) *(?:分|points|pts)[)）]"),
    ];
    let said = forms.iter().find_map(|form| number(&form.captures(&roster.header[at])?[1]));
    roster.points.get(at).or(most).and_then(|cell| number(cell)).or(said).filter(|total| (0.01..=1e6).contains(total))
}

/// The column with this heading, or else those with this title: platforms put numbers of their own after it.
fn named(header: &[String], wanted: &str) -> Vec<usize> {
    let title = |at: usize| pattern!(r" *(?:[(（][^(（]*[)）]|\[.*\] *\|[0-9]+)$").replace(&header[at], "");
    let exact = Vec::from_iter((0..header.len()).filter(|&at| header[at] == wanted));
    let by_title = (0..header.len()).filter(|&at| title(at).eq_ignore_ascii_case(wanted));
    if exact.is_empty() { by_title.collect() } else { exact }
}

impl<'a> Column<'a> {
    /// The one that is `wanted`, Moodle's own, or a new one. None is guessed, and nor is its total.
    pub fn choose(roster: &'a Roster, wanted: Option<&str>, out_of: Option<f64>, work: &Assignment) -> Result<Self> {
        let (header, headings) = (&roster.header, format!("{:?}", roster.header));
        let ask = |why: &str| t!("{why}; choose with --column among {headings}", why, headings);
        let moodles = columns(header, "grade 成绩 成績").pop().filter(|_| roster.platform == Platform::Moodle);
        let found = wanted.map_or(Vec::from_iter(moodles), |wanted| named(header, wanted.trim()));
        ensure!(wanted.is_none() || found.len() == 1, ask(t!("the roster has no single column of that name")));
        let [at] = found[..] else {
            // Canvas knows a column by its title, so another homework's must differ.
            let names = Vec::from_iter(work.exercises().map(|exercise| &*exercise.name));
            let ours = format!("transformer-steps {}-{}", names[0], names[names.len() - 1]);
            let is_plain = roster.platform == Platform::Other && named(header, "score").is_empty();
            ensure!(named(header, &ours).is_empty(), ask(t!("the roster has marks from this program already")));
            let heading = if is_plain { "score".into() } else { ours };
            return Ok(Self { roster, at: None, heading, out_of: out_of.or(Some(work.total())) });
        };
        let heading = header[at].clone();
        let is_sum = roster.points.get(at).is_some_and(|cell| cell == "(read only)") || heading.contains(": up to ");
        let is_taken = is_sum || columns(header, &IDENTITY.join(" ")).contains(&at);
        ensure!(!is_taken && moodles.is_none_or(|only| only == at), ask(t!("that column cannot take marks")));
        ensure!(work.total() > 0.0, t!("the assignment's points add up to 0, so they cannot be scaled"));
        let is_scale = moodles.is_some() && !columns(header, "scale 量表 量尺").is_empty();
        let stated = total_of(roster, at);
        if let Some(total) = stated.filter(|_| out_of.is_some() && out_of != stated) {
            bail!(t!("the roster says that the column is out of {total}; leave out --out-of", total));
        }
        let out_of = out_of.or(stated).filter(|_| !is_scale);
        let unsaid = t!("the roster does not say what the marks' column is out of; say it as in --out-of 100");
        ensure!(is_scale || out_of.is_some(), unsaid);
        Ok(Self { roster, at: Some(at), heading, out_of })
    }

    /// `scores` has one for each student, out of `total`. Returns what the teacher should know before importing.
    pub fn write(&self, scores: &[Option<f64>], total: f64, out: &Path) -> Result<Vec<String>> {
        let (Self { roster, at, heading, .. }, file) = (self, IMPORT);
        let Some(out_of) = self.out_of else {
            let mend = t!("Set the grade's type to Point, download the worksheet again, and grade with --overwrite");
            return Ok(vec![t!("there is no {file}: Moodle grades this on a scale. {mend}", file, mend)]);
        };
        let mut remarks = vec![t!("{file} has the marks in the column {heading}", file, heading)];
        remarks
            .extend(at.is_none().then(|| t!("it is new; --column chooses among {all}", all = listed(&roster.header))));
        remarks.extend((out_of != total).then(|| t!("they are scaled from {total} points to {out_of}", total, out_of)));
        let mend = t!(
            "Blackboard makes a new column text, worth 0: after the upload, edit it to a score out of {out_of}",
            out_of
        );
        remarks.extend((at.is_none() && roster.platform == Platform::Blackboard).then_some(mend));
        // An apostrophe before an id would defeat the platform's matching, so only formulas get one.
        let is_harmless = |cell: &str| pattern!(r#"^(?:-[0-9.,]*|="[0-9]+"|\t[0-9]+)$"#).is_match(cell);
        let identity = columns(&roster.header, &IDENTITY.join(" "));
        let row = |cells: &[String], ours: &str| {
            let cells = identity.iter().map(|&at| cells.get(at).map_or("", String::as_str)).chain([ours]);
            Vec::from_iter(cells.map(|cell| if is_harmless(cell) { cell.into() } else { without_formula(cell) }))
        };
        let points =
            (roster.platform == Platform::Canvas).then(|| row(&["Points Possible".into()], &out_of.to_string()));
        let mut rows = Vec::from_iter([row(&roster.header, heading)].into_iter().chain(points));
        let mut marks = vec![None; roster.rows.len()];
        roster.students.iter().zip(scores).for_each(|(student, score)| marks[student.row] = score.zip(Some(student)));
        for (cells, mark) in roster.rows.iter().zip(marks) {
            let old = at.and_then(|at| cells.get(at)).map_or("", |cell| cell.trim());
            let Some((score, student)) = mark.filter(|_| !pattern!("(?i)^(?:ex|excused)$").is_match(old)) else {
                // A platform would take even an empty cell for a change. Other rosters keep their rows, to be pasted back.
                rows.extend((roster.platform == Platform::Other).then(|| row(cells, old)));
                continue;
            };
            let new = (score / total.max(1e-9) * out_of * 100.0).round() / 100.0;
            let is_blank = pattern!("^(?:|-|N/A|Needs Grading.*|In Progress.*|需要评分.*)$").is_match(old);
            let change = || t!("the mark of {name} changes from {old} to {new}", name = student.in_full(), old, new);
            remarks.extend((!is_blank && number(old) != Some(new)).then(change));
            rows.push(row(cells, &new.to_string()));
        }
        let quotes = if roster.platform == Platform::Blackboard { QuoteStyle::Always } else { QuoteStyle::Necessary };
        // Canvas would take a byte-order mark for a part of the heading `LastName`.
        write_csv(&out.join(IMPORT), rows, roster.platform != Platform::Canvas, quotes).map(|()| remarks)
    }
}
