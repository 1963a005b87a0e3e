//! Grades a class, and writes the gradebook, the feedback and the other tables.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use csv::QuoteStyle;
use rayon::prelude::*;
use transformer_steps::internal::write_whole;

use super::entries::{Entry, Received};
use super::import::{Column, IMPORT};
use super::roster::{Platform, Roster};
use super::spreadsheet::{as_text, write_csv, write_table};
use super::{copies, dates};
use crate::classroom::assignment::Assignment;
use crate::classroom::check::judge::{HELPER_RULE, Judge, NEEDS_ANOTHER_FILE, Verdict};
use crate::classroom::check::report;
use crate::classroom::work::Sources;

pub const GRADEBOOK: &str = "gradebook.csv";

/// An entry, and its verdicts if it has work that can be read.
struct Row<'a>(&'a Entry, Option<&'a [Verdict]>);

/// Returns a summary for the teacher.
pub fn grade(
    judge: &Judge,
    assignment: &Assignment,
    mut entries: Vec<Entry>,
    roster: Option<(&Roster, Column)>,
    out: &Path,
) -> Result<String> {
    copies::note(&mut entries, assignment);
    let judged = |sources| {
        let (verdicts, _) = judge.judge(sources)?;
        for entry in entries.iter().filter(|entry| entry.sources == *sources) {
            tell!("{}: {}", entry.student.name.replace(char::is_control, " "), report::score(&verdicts));
        }
        Ok((sources, verdicts))
    };
    let work = entries.iter().map(|entry| &entry.sources).filter(|sources| !sources.exercises.is_empty());
    let distinct = Vec::from_iter(BTreeSet::from_iter(work)).into_par_iter().with_max_len(1);
    let verdicts: BTreeMap<&Sources, Vec<Verdict>> = distinct.map(judged).collect::<Result<_>>()?;
    let rows: Vec<Row> =
        entries.iter().map(|entry| Row(entry, verdicts.get(&entry.sources).map(Vec::as_slice))).collect();

    fs::create_dir_all(out.join("feedback")).with_context(|| out.display().to_string())?;
    for (number, row) in (1..).zip(&rows) {
        let path = out.join("feedback").join(row.0.student.file_stem(number) + ".txt");
        write_whole(&path, row.feedback()).with_context(|| path.display().to_string())?;
    }
    let names = assignment.exercises().map(|exercise| &*exercise.name);
    let heading: Vec<&str> =
        ["name", "id", "status", "score", "out of"].into_iter().chain(names).chain(["notes"]).collect();
    write_table(&out.join(GRADEBOOK), &heading, rows.iter().map(|row| row.cells(assignment)))?;
    let heading = ["piece", "name", "id", "came in", "known by", "late", "used"];
    write_table(&out.join("received.csv"), &heading, entries.iter().flat_map(received))?;
    let mut mistakes = BTreeMap::<(&str, &str), usize>::new();
    rows.iter().flat_map(Row::faults).for_each(|fault| *mistakes.entry(fault).or_default() += 1);
    let mut mistakes = Vec::from_iter(mistakes);
    mistakes.sort_by_key(|(_, students)| std::cmp::Reverse(*students));
    let counts = mistakes
        .iter()
        .map(|((exercise, mistake), students)| vec![students.to_string(), (*exercise).into(), (*mistake).into()]);
    write_table(&out.join("mistakes.csv"), &["students", "exercise", "mistake"], counts)?;

    let (graded, place) = (rows.iter().filter(|row| row.1.is_some()).count(), out.display());
    let mut summary = vec![format!("{graded} of {} graded; the gradebook and feedback are in {place}", rows.len())];
    if let Some((roster, column)) = roster {
        let marks: Vec<Option<f64>> =
            rows.iter().filter(|row| row.0.on_roster).map(|row| row.1.map(report::score)).collect();
        let total = report::tidy(assignment.total());
        let quotes = if roster.platform == Platform::Blackboard { QuoteStyle::Always } else { QuoteStyle::Necessary };
        write_csv(&out.join(IMPORT), column.filled(roster, &marks, total), quotes)?;
        summary.extend(column.remarks(roster, total));
    }
    summary.extend((!mistakes.is_empty()).then(|| "the commonest mistakes:".into()));
    summary.extend(
        mistakes.iter().take(5).map(|((exercise, mistake), students)| format!("  {students} × {exercise}: {mistake}")),
    );
    let flagged = rows.iter().filter(|row| row.status() != "graded");
    let flagged = flagged.map(|row| format!("  {}: {}. {}", row.0.student.name, row.status(), row.all_notes()));
    let flagged: Vec<String> = flagged.map(|line| line.replace(char::is_control, " ")).collect();
    summary.extend((!flagged.is_empty()).then(|| "to look at:".into()).into_iter().chain(flagged));
    Ok(summary.join("\n"))
}

impl Row<'_> {
    /// Each exercise that failed, and its fault's name.
    fn faults(&self) -> impl Iterator<Item = (&str, &str)> {
        self.1
            .into_iter()
            .flatten()
            .filter_map(|verdict| Some((&*verdict.exercise.name, &*verdict.fault.as_ref()?.name)))
    }

    fn notes(&self) -> Vec<String> {
        let note = |(name, fault)| match fault {
            "file missing" => Some(format!("no {name}.rs")),
            NEEDS_ANOTHER_FILE => Some(format!("{name}.rs {NEEDS_ANOTHER_FILE}: {HELPER_RULE}")),
            _ => None,
        };
        self.0.notes.iter().cloned().chain(self.faults().filter_map(note)).collect()
    }

    fn all_notes(&self) -> String {
        [self.0.private_notes.clone(), self.notes()].concat().join("; ")
    }

    fn status(&self) -> &'static str {
        match self.1 {
            None if self.0.received.is_empty() => "missing",
            None => "unreadable",
            _ if self.all_notes().is_empty() => "graded",
            _ => "graded, see notes",
        }
    }

    /// Work that was not graded has empty cells, never a 0.
    fn cells(&self, assignment: &Assignment) -> Vec<String> {
        let Self(Entry { student, .. }, verdicts) = self;
        let score = verdicts.map_or(String::new(), |verdicts| report::score(verdicts).to_string());
        let each = (0..assignment.0.len()).map(|at| verdicts.map_or(String::new(), |all| all[at].score().to_string()));
        let total = report::tidy(assignment.total()).to_string();
        let first = [as_text(&student.name), as_text(&student.id), self.status().into(), score, total];
        first.into_iter().chain(each).chain([as_text(&self.all_notes())]).collect()
    }

    fn feedback(&self) -> String {
        let status = if self.1.is_some() && self.notes().is_empty() { "graded" } else { self.status() };
        let came_in =
            |piece: &Received| Some(format!("{}: {}, by {}\n", piece.path, dates::shown(piece.time?), piece.basis));
        let pieces: String = self.0.received.iter().filter(|piece| piece.used).filter_map(came_in).collect();
        let (name, notes, report) = (&self.0.student.name, self.notes().join("; "), self.1.map(report::text));
        format!("{name}: {status}\n{notes}\n{pieces}{}\n", report.unwrap_or_default())
    }
}

fn received(entry: &Entry) -> impl Iterator<Item = Vec<String>> {
    entry.received.iter().map(|piece| {
        let [late, used] = [piece.late, piece.used].map(|is| if is { "yes" } else { "" });
        let time = piece.time.map(dates::shown).unwrap_or_default();
        [&*piece.path, &entry.student.name, &entry.student.id, &time, piece.basis, late, used].map(as_text).into()
    })
}
