//! Grades a class, and writes the gradebook, the feedback and the count of mistakes.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::assignment::Assignment;
use super::judge::{Judge, Verdict};
use super::report;
use super::roster::Entry;

pub const GRADEBOOK: &str = "gradebook.csv";

/// Returns a summary for the teacher.
pub fn grade(judge: &Judge, assignment: &Assignment, entries: &[Entry], out: &Path) -> Result<String> {
    let judged = |entry: &Entry| {
        let Some(work) = entry.work.as_ref().filter(|work| !work.sources.is_empty()) else { return Ok(None) };
        let (verdicts, _) = judge.judge(&work.sources)?;
        eprintln!("{}: {}", entry.student.name.escape_debug(), report::score(&verdicts));
        Ok(Some(verdicts))
    };
    let results: Vec<Option<Vec<Verdict>>> = entries.par_iter().with_max_len(1).map(judged).collect::<Result<_>>()?;

    fs::create_dir_all(out.join("feedback")).with_context(|| out.display().to_string())?;
    let mut heading = ["name", "id", "status", "score", "out of"].map(String::from).to_vec();
    heading.extend(assignment.0.iter().map(|(exercise, _)| exercise.name.clone()).chain(["notes".into()]));
    let (mut rows, mut flagged) = (vec![heading], Vec::new());
    let mut mistakes = BTreeMap::<(&str, &str), usize>::new();
    for (number, (entry, verdicts)) in (1..).zip(entries.iter().zip(&results)) {
        let faults = verdicts
            .iter()
            .flatten()
            .filter_map(|verdict| Some((verdict.exercise.name.as_str(), verdict.fault.as_ref()?.name.as_str())));
        faults.clone().for_each(|fault| *mistakes.entry(fault).or_default() += 1);
        let mut notes = entry.notes.clone();
        notes.extend(faults.filter(|(_, fault)| *fault == "file missing").map(|(name, _)| format!("no {name}.rs")));
        let status = match (&entry.work, verdicts) {
            (None, _) => "missing",
            (_, None) => "unreadable",
            _ if notes.is_empty() => "graded",
            _ => "graded, see notes",
        };
        let (name, notes) = (&entry.student.name, notes.join("; "));
        flagged.extend((status != "graded").then(|| format!("  {}: {status}. {notes}", name.escape_debug())));

        // Work that was not graded has empty cells, never a 0.
        let score = verdicts.as_deref().map_or(String::new(), |verdicts| report::score(verdicts).to_string());
        let each = (0..assignment.0.len())
            .map(|index| verdicts.as_ref().map_or(String::new(), |all| all[index].score().to_string()));
        let first = [
            as_text(name),
            as_text(&entry.student.id),
            status.into(),
            score,
            report::tidy(assignment.total()).to_string(),
        ];
        rows.push(first.into_iter().chain(each).chain([as_text(&notes)]).collect());
        let feedback =
            format!("{name}: {status}\n{notes}\n{}\n", verdicts.as_deref().map(report::text).unwrap_or_default());
        fs::write(out.join("feedback").join(entry.student.file_stem(number) + ".txt"), feedback)?;
    }
    write_csv(&out.join(GRADEBOOK), &rows)?;

    let mut mistakes = Vec::from_iter(mistakes);
    mistakes.sort_by_key(|(_, students)| std::cmp::Reverse(*students));
    let counts = mistakes
        .iter()
        .map(|((exercise, mistake), students)| vec![students.to_string(), (*exercise).into(), (*mistake).into()]);
    write_csv(
        &out.join("mistakes.csv"),
        &[vec!["students".into(), "exercise".into(), "mistake".into()]].into_iter().chain(counts).collect::<Vec<_>>(),
    )?;

    let mut summary = vec![format!(
        "{} of {} graded; the gradebook and feedback are in {}",
        results.iter().flatten().count(),
        entries.len(),
        out.display()
    )];
    summary.extend((!mistakes.is_empty()).then(|| "the commonest mistakes:".into()));
    summary.extend(
        mistakes.iter().take(5).map(|((exercise, mistake), students)| format!("  {students} × {exercise}: {mistake}")),
    );
    summary.extend((!flagged.is_empty()).then(|| "to look at:".into()).into_iter().chain(flagged));
    Ok(summary.join("\n"))
}

/// An apostrophe keeps a spreadsheet from running a cell as a formula, or rounding it as a number.
fn as_text(cell: &str) -> String {
    let is_digits = !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit());
    let would_change = is_digits && (cell.starts_with('0') || cell.len() > 11);
    let would_run =
        cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if would_change || would_run { format!("'{cell}") } else { cell.to_owned() }
}

/// Excel takes a file for UTF-8 only if it begins with a byte-order mark.
fn write_csv(path: &Path, rows: &[Vec<String>]) -> Result<()> {
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::from("\u{feff}"));
    rows.iter().try_for_each(|row| writer.write_record(row))?;
    fs::write(path, writer.into_inner()?)
        .with_context(|| format!("cannot write {}; is it open in a spreadsheet?", path.display()))
}
