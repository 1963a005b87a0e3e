//! The class list, and whose work each submission is.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use transformer_steps::internal::{Table, TextFile};

use super::submissions::Submission;

#[derive(Clone, Default, PartialEq)]
pub struct Student {
    pub name: String,
    pub id: String,
}

/// One row of the gradebook.
pub struct Entry {
    pub student: Student,
    pub work: Option<Submission>,
    pub notes: Vec<String>,
}

/// A name on each line, or a table. A header row says which columns hold the name and the id.
pub fn read(path: &Path) -> Result<Vec<Student>> {
    let mut rows = Table::parse(&TextFile::read(path)?).rows;
    rows.retain(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()));
    let columns = |cells: &[String], headings: &str| {
        let is_one = |cell: &String| headings.split(' ').any(|heading| heading == words(cell).concat());
        (0..cells.len()).filter(|&column| is_one(&cells[column])).collect::<Vec<_>>()
    };
    let names = |cells: &[String]| {
        let whole = columns(cells, "name student fullname studentname 姓名 学生 学生姓名");
        if whole.is_empty() {
            [columns(cells, "firstname givenname"), columns(cells, "lastname surname familyname")].concat()
        } else {
            vec![whole[0]]
        }
    };
    let ids = |cells: &[String]| columns(cells, "id sid studentid idnumber studentnumber username 学号");
    let header = rows.iter().take(3).position(|(_, cells)| !names(cells).is_empty() || !ids(cells).is_empty());
    let mut students: Vec<Student> = Vec::new();
    for (line, cells) in &rows[header.map_or(0, |header| header + 1)..] {
        let (id, name): (Vec<usize>, Vec<usize>) = match header {
            Some(header) => (ids(&rows[header].1), names(&rows[header].1)),
            None => (0..cells.len())
                .filter(|&column| !cells[column].contains('@'))
                .partition(|&column| cells[column].contains(|c: char| c.is_ascii_digit())),
        };
        let cell = |column: &usize| cells.get(*column).cloned().unwrap_or_default();
        let (id, name) = (
            id.first().map(cell).unwrap_or_default(),
            name.iter().map(cell).collect::<Vec<_>>().join(" ").trim().to_owned(),
        );
        let student = Student { name: if name.is_empty() { id.clone() } else { name }, id };
        ensure!(!student.name.is_empty(), "{}: line {line} has neither a name nor an id", path.display());
        ensure!(
            !students.contains(&student),
            "{}: line {line} repeats {}; give namesakes an id each",
            path.display(),
            student.name
        );
        students.push(student);
    }
    ensure!(!students.is_empty(), "{} lists no students", path.display());
    Ok(students)
}

/// Runs of letters and runs of digits, in lower case.
fn words(text: &str) -> Vec<String> {
    let chars: Vec<char> = unicode_normalization::UnicodeNormalization::nfc(text.to_lowercase().as_str()).collect();
    let kind = |c: &char| (c.is_alphanumeric(), c.is_ascii_digit());
    chars.chunk_by(|a, b| kind(a) == kind(b)).filter(|run| run[0].is_alphanumeric()).map(String::from_iter).collect()
}

/// How surely a label names this student: an id beats a name, and a longer name a shorter.
fn likeness(label: &str, student: &Student) -> usize {
    let label = words(label);
    let has = |wanted: &String| {
        (0..label.len()).any(|from| (from..label.len()).any(|to| label[from..=to].concat() == *wanted))
    };
    let mut name = words(&student.name);
    let forwards = name.concat();
    name.rotate_right(usize::from(!forwards.is_empty()));
    // Chinese names run on into the next word: 张三作业.
    let inside = forwards.chars().all(|c| c >= '\u{3400}') && label.iter().any(|word| word.contains(&forwards));
    let by_name = if has(&forwards) || has(&name.concat()) || inside { forwards.len() } else { 0 };
    // A short id turns up by chance, as the 1 in "hw1" does.
    let id = words(&student.id).concat();
    let by_id = if id.len() >= 4 { has(&id) } else { !id.is_empty() && label.concat() == id };
    by_name + if by_id { 1000 } else { 0 }
}

/// A label without its extension and any mark of a later attempt, and the numbers in that mark.
fn attempt(label: &str, labels: &[String]) -> (String, Vec<u64>) {
    let stem = |label: &str| {
        if label.to_lowercase().ends_with(".zip") { label[..label.len() - 4].to_owned() } else { label.to_owned() }
    };
    let name = stem(label);
    let lower = name.to_ascii_lowercase();
    let before_number = |mark: &str| {
        lower.rfind(mark).filter(|at| lower[at + mark.len()..].trim_end_matches(')').parse::<u8>().is_ok())
    };
    let marked = ["_attempt", "-attempt", "_resub", "-resub"].iter().find_map(|mark| lower.find(mark));
    let marked = marked.or_else(|| ["(", "_v", "-v"].into_iter().find_map(before_number));
    // "ann-2" is a second attempt only beside an "ann": "student-1" and "student-2" are two people.
    let numbered = ["-", "_"]
        .into_iter()
        .filter_map(before_number)
        .find(|&at| labels.iter().any(|other| stem(other) == name[..at]));
    match marked.or(numbered).filter(|&at| at > 0) {
        Some(at) => (
            name[..at].trim().to_owned(),
            [0].into_iter().chain(words(&name[at..]).iter().filter_map(|word| word.parse().ok())).collect(),
        ),
        None => (name, Vec::new()),
    }
}

/// One student's submissions, each with the numbers of its attempt.
type Pile = Vec<(Vec<u64>, Submission)>;

/// Everyone on the roster, in its order, and then anyone else who handed something in.
pub fn assign(roster: &[Student], submissions: Vec<Submission>) -> Vec<Entry> {
    let labels: Vec<String> = submissions.iter().map(|submission| submission.label.clone()).collect();
    let mut piles: BTreeMap<Result<usize, String>, Pile> = (0..roster.len()).map(|row| (Ok(row), Vec::new())).collect();
    for submission in submissions {
        let (name, numbers) = attempt(&submission.label, &labels);
        let scores: Vec<usize> = roster.iter().map(|student| likeness(&name, student)).collect();
        let best: Vec<usize> =
            (0..roster.len()).filter(|&row| scores[row] > 0 && Some(&scores[row]) == scores.iter().max()).collect();
        piles.entry(if let [row] = best[..] { Ok(row) } else { Err(name) }).or_default().push((numbers, submission));
    }
    let entry = |(owner, mut pile): (Result<usize, String>, Pile)| {
        let mut notes = Vec::from_iter(
            (owner.is_err() && !roster.is_empty()).then(|| "matches no single student on the roster".to_owned()),
        );
        // A report or a broken zip beside readable work does not replace it.
        pile.sort_by_key(|(numbers, submission)| (!submission.sources.is_empty(), numbers.clone(), submission.changed));
        let work = pile.pop().map(|(_, work)| work);
        if let Some(work) = &work {
            notes.extend(work.notes.iter().cloned());
            for (_, other) in pile {
                notes.push(format!(
                    "graded {}, and not {}{}",
                    work.label,
                    other.label,
                    if other.sources.is_empty() { ", which is unreadable" } else { "" }
                ));
            }
        }
        Entry {
            student: owner.map_or_else(|name| Student { name, id: String::new() }, |row| roster[row].clone()),
            work,
            notes,
        }
    };
    piles.into_iter().map(entry).collect()
}

impl Student {
    /// A file's name that is safe on every system. The number keeps namesakes apart.
    pub fn file_stem(&self, number: usize) -> String {
        let name: String = self.name.chars().take(40).map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        format!("{number:03}-{name}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graded(roster: &str, labels: &[&str]) -> Vec<String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, roster).unwrap();
        let roster = if roster.is_empty() { Vec::new() } else { read(file.path()).unwrap() };
        let submission = |label: &&str| Submission {
            label: (*label).into(),
            sources: [("a".into(), "b".into())].into(),
            changed: 0,
            notes: vec![],
        };
        let entries = assign(&roster, labels.iter().map(submission).collect());
        entries
            .into_iter()
            .map(|entry| format!("{}: {}", entry.student.name, entry.work.map_or("-".into(), |work| work.label)))
            .collect()
    }

    #[test]
    fn later_attempts_replace_earlier_ones_but_numbered_students_stay_apart() {
        let labels = ["a (10).zip", "a (2).zip", "a.zip", "b-1.zip", "b.zip", "student-1", "student-2"];
        assert_eq!(
            graded("", &labels),
            ["a: a (10).zip", "b: b-1.zip", "student-1: student-1", "student-2: student-2"]
        );
    }

    #[test]
    fn labels_are_matched_by_id_or_by_whole_name() {
        let roster = "Class list\n学号,姓名\n1001,王伟\n1002,王伟\n1003,王伟明\n1,Test Alpha\n2,Test Alphabet\n";
        let labels = ["王伟_1002.zip", "王伟明作业1", "王伟", "alphatest_77_hw2.zip"];
        let rows = [
            "王伟: -",
            "王伟: 王伟_1002.zip",
            "王伟明: 王伟明作业1",
            "Test Alpha: alphatest_77_hw2.zip",
            "Test Alphabet: -",
            "王伟: 王伟",
        ];
        assert_eq!(graded(roster, &labels), rows);
    }
}
