//! `assignment`: from handing out to the marks.

mod checking;
mod chinese;
#[cfg(unix)]
mod confinement;
mod grading;
mod importing;
mod mock_class;
mod own;
mod places;
mod set_five;
mod set_six;
mod worksheets;

use std::collections::BTreeMap;

use serde_json::Value;

use super::*;

const EVERY_SET: &str = "--set 1,2,3,4,5,6";

struct Exercise {
    name: String,
    solution: String,
    /// Each mistake's name, and the solution that makes it.
    mistakes: Vec<(String, String)>,
}

fn exercises() -> Vec<Exercise> {
    let table: toml::Table = toml::from_str(include_str!("../../../assignments/exercises.toml")).unwrap();
    let read = |exercise: &toml::Value| {
        let name = exercise["name"].as_str().unwrap().to_owned();
        let solution = std::fs::read_to_string(repository(&format!("assignments/solutions/{name}.rs"))).unwrap();
        let (top, function) = solution.split_at(solution.find("pub fn").unwrap());
        let mistakes = exercise["mistakes"].as_array().unwrap().iter().map(|mistake| {
            let [name, right, wrong] = ["name", "right", "wrong"].map(|field| mistake[field].as_str().unwrap());
            (name.to_owned(), top.to_owned() + &function.replacen(right, wrong, 1))
        });
        Exercise { name, mistakes: mistakes.collect(), solution }
    };
    table["exercise"].as_array().unwrap().iter().map(read).collect()
}

/// Every solution as `src/NAME.rs`, with these functions' bodies replaced.
fn work(bodies: &[(&str, &str)]) -> Vec<(String, String)> {
    let file = |Exercise { name, solution, .. }: Exercise| {
        let opening = solution.find("pub fn").unwrap();
        let head = &solution[..opening + solution[opening..].find('\n').unwrap()];
        let body = bodies.iter().find(|(exercise, _)| *exercise == name || *exercise == "*");
        (format!("src/{name}.rs"), body.map_or(solution.clone(), |(_, body)| format!("{head}\n{body}\n}}\n")))
    };
    exercises().into_iter().map(file).collect()
}

impl Desk {
    fn hand_in(&self, folder: &str, files: &[(String, String)]) {
        files.iter().for_each(|(name, code)| self.write(&format!("{folder}/{name}"), code));
    }

    /// All tests share one built checker.
    fn assignment_command(&self, line: &str) -> Command {
        let mut command = self.command(&format!("assignment {line}"));
        command.env("TRANSFORMER_STEPS_HOME", env!("CARGO_TARGET_TMPDIR"));
        command.args((cfg!(windows) && line.starts_with("grade")).then_some("--unconfined"));
        command
    }

    fn assignment(&self, line: &str) -> Ran {
        finish(&mut self.assignment_command(line), b"")
    }
}

fn feedback<'a>(results: &'a Value, exercise: &str) -> &'a str {
    results["tests"].as_array().unwrap().iter().find(|test| test["name"] == exercise).unwrap()["output"]
        .as_str()
        .unwrap()
}

/// Each file has a day of March 2026, at 10:00.
fn zip_of(files: &[(&str, u8, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for &(name, day, content) in files {
        let date = zip::DateTime::from_date_and_time(2026, 3, day, 10, 0, 0).unwrap();
        zip.start_file(name, zip::write::SimpleFileOptions::default().last_modified_time(date)).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

impl Desk {
    /// A CSV's rows, its headings first.
    fn table(&self, name: &str) -> Vec<Vec<String>> {
        let mut reader = csv::ReaderBuilder::new();
        let rows = reader.has_headers(false).flexible(true).from_path(self.folder.join(name)).unwrap().into_records();
        rows.map(|row| row.unwrap().iter().map(String::from).collect()).collect()
    }
}

const RIGHT: &[u8] = include_bytes!("../../../assignments/solutions/project.rs");
const WRONG: &[u8] = b"use crate::Matrix; pub fn project(w: &Matrix, x: &Matrix) -> Matrix { w * x }";
const STARTER: &[u8] = b"use crate::Matrix; pub fn project(w: &Matrix, x: &Matrix) -> Matrix { todo!() }";

impl Desk {
    /// Grades `project` alone.
    fn grade(&self, roster: &str, export: &[(&str, u8, &[u8])], flags: &[&str]) -> Ran {
        self.write("assignment.toml", "format = 1\n[points]\nproject = 1");
        self.write("roster.csv", roster);
        self.write("export.zip", zip_of(export));
        let mut command = self.assignment_command("grade export.zip --out out --overwrite");
        finish(command.args(["--roster", "roster.csv"].iter().filter(|_| !roster.is_empty())).args(flags), b"")
    }

    /// Each row's name and score.
    fn marks(&self) -> Vec<String> {
        self.table("out/gradebook.csv")[1..].iter().map(|row| format!("{}={}", row[0], row[3])).collect()
    }

    fn notes(&self, name: &str) -> String {
        self.table("out/gradebook.csv").into_iter().find(|row| row[0] == name).unwrap().pop().unwrap()
    }
}

fn homework(day: u8, code: &[u8]) -> Vec<u8> {
    zip_of(&[("homework/src/project.rs", day, code)])
}
