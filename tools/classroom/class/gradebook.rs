//! Grades a class, and writes the gradebook, the feedback and the other tables.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use rayon::prelude::*;
use transformer_steps::store::write_whole;

use super::entries::{Entry, Received};
use super::import::Column;
use super::spreadsheet::{as_text, write_table};
use super::{copies, dates};
use crate::classroom::assignment::Assignment;
use crate::classroom::check::judge::Judge;
use crate::classroom::check::report::{self, Verdict};
use crate::classroom::check::run::NotStarted;
use crate::classroom::wording::{Phrase, clauses};
use crate::classroom::work::Sources;
use crate::locale::{Language, t};

/// An entry, and its verdicts if it has work that can be read.
struct Row<'a>(&'a Entry, Option<&'a [Verdict]>);

/// Returns a summary for the teacher. The `earlier` results are deleted once there are new ones to write.
pub fn grade(
    judge: &Judge,
    assignment: &Assignment,
    mut entries: Vec<Entry>,
    column: Option<Column>,
    out: &Path,
    earlier: &[PathBuf],
) -> Result<String> {
    entries.iter().try_for_each(|entry| judge.prepare(&entry.sources))?;
    copies::note(&mut entries, assignment);
    let verdicts = judged(judge, &mut entries)?;
    let rows: Vec<Row> =
        entries.iter().map(|entry| Row(entry, verdicts.get(&entry.sources).map(Vec::as_slice))).collect();

    earlier.iter().try_for_each(|path| fs::remove_file(path).with_context(|| path.display().to_string()))?;
    fs::create_dir_all(out.join("feedback")).with_context(|| out.display().to_string())?;
    for (number, row) in (1..).zip(&rows) {
        let path = out.join("feedback").join(row.0.student.file_stem(number) + ".txt");
        let feedback = row.0.language.unwrap_or_else(Language::current).during(|| row.feedback());
        write_whole(&path, feedback).with_context(|| path.display().to_string())?;
    }
    let names = assignment.exercises().map(|exercise| &*exercise.name);
    let heading: Vec<&str> =
        ["name", "id", "status", "score", "out of"].into_iter().chain(names).chain(["notes"]).collect();
    write_table(&out.join("gradebook.csv"), &heading, rows.iter().map(|row| row.cells(assignment)))?;
    let heading = ["piece", "name", "id", "came in", "known by", "late", "used"];
    write_table(&out.join("received.csv"), &heading, entries.iter().flat_map(received))?;
    let mut mistakes = BTreeMap::<(&str, &Phrase), usize>::new();
    rows.iter().flat_map(Row::faults).for_each(|fault| *mistakes.entry(fault).or_default() += 1);
    let mut mistakes = Vec::from_iter(mistakes);
    mistakes.sort_by_key(|(_, students)| std::cmp::Reverse(*students));
    // Programs key on a mistake's English name, so a translation gets a column of its own.
    let language = Some(Language::current()).filter(|language| *language != Language::English);
    let counts = mistakes.iter().map(|((exercise, mistake), students)| {
        let cells = [students.to_string(), (*exercise).into(), mistake.english().into()];
        cells.into_iter().chain(language.map(|_| mistake.to_string())).collect()
    });
    let heading = Vec::from_iter(["students", "exercise", "mistake"].into_iter().chain(language.map(Language::code)));
    write_table(&out.join("mistakes.csv"), &heading, counts)?;

    let (graded, place) = (rows.iter().filter(|row| row.1.is_some()).count(), out.display());
    let mut summary = vec![t!(
        "{graded} of {all} graded; the gradebook and feedback are in {place}",
        graded,
        all = rows.len(),
        place
    )];
    if let Some(column) = column {
        let scores = Vec::from_iter(rows.iter().map(|row| row.1.map(report::score)));
        summary.extend(column.write(&scores, report::tidy(assignment.total()), out)?);
    }
    summary.extend((!mistakes.is_empty()).then(|| t!("the commonest mistakes:").into()));
    summary.extend(mistakes.iter().take(5).map(|((exercise, mistake), students)| {
        format!("  {students} × {}", t!("{name}: {value}", name = exercise, value = mistake))
    }));
    let flagged = rows.iter().filter(|row| row.1.is_none() || !row.all_notes().is_empty()).map(|row| {
        let (name, status, notes) = (&row.0.student.name, row.status(), row.all_notes());
        format!("  {}", t!("{name}: {status}. {notes}", name, status, notes))
    });
    let flagged = Vec::from_iter(flagged);
    summary.extend((!flagged.is_empty()).then(|| t!("to look at:").into()).into_iter().chain(flagged));
    Ok(Vec::from_iter(summary.iter().map(|line| line.replace(char::is_control, " "))).join("\n"))
}

/// The verdicts on each distinct piece of work.
fn judged(judge: &Judge, entries: &mut [Entry]) -> Result<BTreeMap<Sources, Vec<Verdict>>> {
    let work = entries.iter().map(|entry| entry.sources.clone()).filter(|sources| !sources.exercises.is_empty());
    let (work, entries) = (Vec::from_iter(BTreeSet::from_iter(work)), Mutex::new(entries));
    let one = |sources: Sources| {
        let (judged, mut entries) = (judge.judge(&sources), entries.lock().ok()?);
        let authors = entries.iter_mut().filter(|entry| entry.sources == sources);
        match judged.map_err(anyhow::Error::downcast) {
            Ok((verdicts, _)) => {
                let score = report::score(&verdicts);
                authors.for_each(|entry| tell!("{}: {score}", entry.student.name.replace(char::is_control, " ")));
                return Some(Ok((sources, verdicts)));
            }
            Err(Ok(NotStarted(why))) => authors.for_each(|entry| entry.notes.push(why.clone())),
            Err(Err(error)) => return Some(Err(error)),
        }
        None
    };
    work.into_par_iter().with_max_len(1).filter_map(one).collect()
}

impl Row<'_> {
    /// Each exercise that failed, and its fault's name.
    fn faults(&self) -> impl Iterator<Item = (&str, &Phrase)> {
        let verdicts = self.1.into_iter().flatten();
        verdicts.filter_map(|verdict| Some((&*verdict.exercise.name, &verdict.fault.as_ref()?.name)))
    }

    fn notes(&self) -> Vec<&str> {
        let of_faults = self.1.into_iter().flatten().filter_map(|verdict| verdict.fault.as_ref()?.note.as_ref());
        self.0.notes.iter().chain(of_faults).map(Phrase::text).collect()
    }

    fn all_notes(&self) -> String {
        clauses(self.0.private_notes.iter().map(String::as_str).chain(self.notes()))
    }

    fn status(&self) -> &'static str {
        match self.1 {
            None if self.0.received.is_empty() => t!("missing"),
            None if self.0.in_doubt => t!("in doubt"),
            None => t!("unreadable"),
            _ if self.all_notes().is_empty() => t!("graded"),
            _ => t!("graded, see notes"),
        }
    }

    /// Work that was not graded has empty cells, never a 0.
    fn cells(&self, assignment: &Assignment) -> Vec<String> {
        let Self(Entry { student, .. }, verdicts) = self;
        let score = verdicts.map_or(String::new(), |verdicts| report::score(verdicts).to_string());
        let each = (0..assignment.0.len()).map(|at| verdicts.map_or(String::new(), |all| all[at].score().to_string()));
        let total = report::tidy(assignment.total()).to_string();
        let status = Language::English.during(|| self.status());
        let first = [as_text(&student.name), as_text(&student.id), status.into(), score, total];
        first.into_iter().chain(each).chain([as_text(&self.all_notes())]).collect()
    }

    fn feedback(&self) -> String {
        let status = if self.1.is_some() && self.notes().is_empty() { t!("graded") } else { self.status() };
        let came_in = |piece: &Received| {
            let (path, time, basis) = (&piece.path, dates::shown(piece.time?), piece.basis.name());
            Some(t!("{path}: {time}, by {basis}", path, time, basis) + "\n")
        };
        let pieces: String = self.0.received.iter().filter(|piece| piece.used).filter_map(came_in).collect();
        let head = t!("{name}: {value}", name = &self.0.student.name, value = status);
        format!("{head}\n{}\n{pieces}{}\n", clauses(self.notes()), self.1.map(report::text).unwrap_or_default())
    }
}

fn received(entry: &Entry) -> impl Iterator<Item = Vec<String>> {
    entry.received.iter().map(|piece| {
        let [late, used] = [piece.late, piece.used].map(|is| if is { "yes" } else { "" });
        let time = piece.time.map(dates::shown).unwrap_or_default();
        let basis = Language::English.during(|| piece.basis.name());
        [&*piece.path, &entry.student.name, &entry.student.id, &time, basis, late, used].map(as_text).into()
    })
}
