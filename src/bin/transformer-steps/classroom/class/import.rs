//! The marks as a platform imports them: the columns that identify a student, and one more.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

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

impl<'a> Column<'a> {
    /// The one that is `wanted`, Moodle's own, or a new one. None is guessed, and nor is its total.
    pub fn choose(
        roster: &'a Roster,
        wanted: Option<&str>,
        out_of: Option<f64>,
        homework: &Assignment,
    ) -> Result<Self> {
        let (header, headings) = (&roster.header, format!("{:?}", roster.header));
        let named = |wanted: &str| {
            // Canvas and Blackboard put numbers of their own after the title.
            let title = |at: usize| pattern!(r" *(?:[(（][^(（]*[)）]|\[.*\] *\|[0-9]+)$").replace(&header[at], "");
            let exact = Vec::from_iter((0..header.len()).filter(|&at| header[at] == wanted));
            let by_title = (0..header.len()).filter(|&at| title(at).eq_ignore_ascii_case(wanted));
            if exact.is_empty() { by_title.collect() } else { exact }
        };
        let moodles = columns(header, "grade 成绩 成績").pop().filter(|_| roster.platform == Platform::Moodle);
        let at = match wanted.map(|wanted| (named(wanted.trim()), format!("{wanted:?}"))) {
            Some((found, column)) if found.len() != 1 => {
                bail!(t!("the roster has no single column {column}; its headings are {headings}", column, headings))
            }
            Some((found, _)) => Some(found[0]),
            None => moodles,
        };
        let Some(at) = at else {
            // Canvas knows a column by its title, so another homework's must differ.
            let names = Vec::from_iter(homework.exercises().map(|exercise| &*exercise.name));
            let ours = format!("transformer-steps {}-{}", names[0], names[names.len() - 1]);
            let heading =
                if roster.platform == Platform::Other && named("score").is_empty() { "score".into() } else { ours };
            ensure!(
                named(&heading).is_empty(),
                t!("name the marks' column with --column; the roster has {headings}", headings)
            );
            return Ok(Self { roster, at: None, heading, out_of: out_of.or(Some(homework.total())) });
        };
        ensure!(homework.total() > 0.0, t!("the assignment's points add up to 0, so they cannot be scaled"));
        let (heading, column) = (header[at].clone(), format!("{:?}", header[at]));
        let points = roster.points.get(at).map_or("", String::as_str);
        let is_computed = points == "(read only)" || heading.contains(": up to ");
        ensure!(
            !is_computed
                && !columns(header, &IDENTITY.join(" ")).contains(&at)
                && moodles.is_none_or(|only| only == at),
            t!("the column {column} cannot take marks; the roster has {headings}", column, headings)
        );
        if moodles.is_some() && !columns(header, "scale 量表 量尺").is_empty() {
            return Ok(Self { roster, at: Some(at), heading, out_of: None });
        }
        let most =
            columns(header, "maximumgrade 最高成绩 最高成績").pop().and_then(|at| roster.students[0].cells.get(at));
        let in_heading = pattern!(
            r"(?i)(?:\[[^:：]*[:：]|满分|滿分|总分|out of)[ :：]*([0-9][0-9.,]*)|[(（]([0-9.]+) *(?:分|points|pts)[)）]"
        );
        let in_heading =
            in_heading.captures(&heading).and_then(|found| number(found.get(1).or(found.get(2))?.as_str()));
        let stated = number(points).or(most.and_then(|cell| number(cell))).or(in_heading).filter(|&total| total > 0.0);
        let ask =
            || t!("the roster does not say what {column} is out of; say it with --out-of, as in --out-of 100", column);
        Ok(Self { roster, at: Some(at), out_of: Some(out_of.or(stated).with_context(ask)?), heading })
    }

    /// `scores` has one for each student, out of `total`. Returns what the teacher should know before importing.
    pub fn write(&self, scores: &[Option<f64>], total: f64, out: &Path) -> Result<Vec<String>> {
        let (Self { roster, at, .. }, file, heading) = (self, IMPORT, self.heading.escape_debug());
        let Some(out_of) = self.out_of else {
            return Ok(vec![t!(
                "there is no {file}: Moodle grades this on a scale. Set its grade's type to Point, download \
                the worksheet again, and grade again with --overwrite",
                file
            )]);
        };
        let others = listed(roster.header.iter().map(|heading| heading.escape_debug()));
        let mut remarks = vec![match at {
            Some(_) => t!("{file} has the marks in the column {heading}", file, heading),
            None => t!(
                "{file} has the marks in a new column, {heading}; --column chooses among {others}",
                file,
                heading,
                others
            ),
        }];
        remarks.extend((out_of != total).then(|| t!("they are scaled from {total} points to {out_of}", total, out_of)));
        remarks.extend((at.is_none() && roster.platform == Platform::Blackboard).then(|| {
            t!(
                "Blackboard makes a new column text, worth 0: after the upload, edit it to a score out of {out_of}",
                out_of
            )
        }));
        // An apostrophe before an id would defeat the platform's matching, so only formulas get one.
        let kept = |cell: &str| {
            if pattern!(r#"^(?:-|="[0-9]+"|\t[0-9]+)$"#).is_match(cell) { cell.into() } else { without_formula(cell) }
        };
        let identity = columns(&roster.header, &IDENTITY.join(" "));
        let row = |cells: &[String], ours: String| {
            Vec::from_iter(
                identity.iter().map(|&at| kept(cells.get(at).map_or("", String::as_str))).chain([kept(&ours)]),
            )
        };
        let mut rows = vec![row(&roster.header, self.heading.clone())];
        rows.extend(
            (roster.platform == Platform::Canvas).then(|| row(&["Points Possible".into()], out_of.to_string())),
        );
        for (student, score) in roster.students.iter().zip(scores) {
            let old = at.and_then(|at| student.cells.get(at)).map_or("", |cell| cell.trim());
            let is_excused = pattern!("(?i)^(?:ex|excused)$").is_match(old);
            let Some(new) =
                score.filter(|_| !is_excused).map(|score| (score / total.max(1e-9) * out_of * 100.0).round() / 100.0)
            else {
                // To a platform, an empty cell erases a mark. Other rosters keep their rows, to be pasted back.
                rows.extend((roster.platform == Platform::Other).then(|| row(&student.cells, String::new())));
                continue;
            };
            if number(old) != Some(new)
                && !pattern!("^(?:|-|N/A|Needs Grading.*|In Progress.*|需要评分.*)$").is_match(old)
            {
                remarks.push(t!(
                    "the mark of {student} changes from {old} to {new}",
                    student = student.in_full(),
                    old,
                    new
                ));
            }
            rows.push(row(&student.cells, new.to_string()));
        }
        write_csv(&out.join(IMPORT), rows, roster.platform).map(|()| remarks)
    }
}
