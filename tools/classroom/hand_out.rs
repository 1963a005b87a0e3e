//! Writes a homework folder, or adds to one.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use transformer_steps::store::write_whole;

use super::SETTINGS;
use super::answer::{Answer, Dialect};
use super::assignment::{Assignment, point_lines};
use super::catalogue::Exercise;
use super::code::decoded;
use super::python::{ANSWERS, starter};
use super::templates::{handout, readme, template};
use crate::locale::t;

impl Assignment {
    /// Writes the files that the folder lacks, `stored` among them, and returns how many. Two of those
    /// that it has grow, by appending.
    pub fn hand_out(&self, folder: &Path, dialect: Dialect, stored: Vec<(String, String)>) -> Result<usize> {
        let present = folder.join(SETTINGS).exists().then(|| Self::read(folder)).transpose()?;
        let foreign = present.is_none() && ["Cargo.toml", "src"].iter().any(|name| folder.join(name).exists());
        ensure!(!foreign, t!("{folder} holds another project; name a new or empty folder", folder = folder.display()));
        // Earlier sets' starters come too, since later exercises import them.
        let last = self.last_set();
        let mut needed: Vec<&Exercise> =
            self.known().filter(|exercise| exercise.own.is_some() || Some(exercise.set) <= last).collect();
        needed.sort_by_key(|exercise| exercise.set);
        let mut files: Vec<(String, String)> = vec![
            (SETTINGS.into(), self.settings()),
            ("README.md".into(), readme(dialect).into()),
            (".github/workflows/check.yml".into(), template("check.yml")),
        ];
        files.extend(stored);
        let (list, additions) = match dialect {
            Dialect::Rust => {
                files.push((".gitignore".into(), "/target\n".into()));
                files.push(("Cargo.toml".into(), template("Cargo.toml.txt")));
                files.push(("src/lib.rs".into(), template("lib.rs")));
                files.extend(needed.iter().map(|exercise| (format!("src/{}.rs", exercise.name), exercise.starter())));
                ("src/lib.rs", new_modules(&folder.join("src/lib.rs"), &needed)?)
            }
            Dialect::Python => {
                files.push((ANSWERS.into(), starter::header()));
                (ANSWERS, new_functions(&folder.join(ANSWERS), &needed)?)
            }
        };
        files.extend(self.sets().into_iter().map(|set| (format!("set-{set}.md"), handout(set, dialect))));
        files.retain(|(name, _)| !folder.join(name).exists());
        for (name, text) in &files {
            append(&folder.join(name), text)?;
        }
        if !additions.is_empty() {
            append(&folder.join(list), &additions)?;
        }
        // An exercise that was struck from a set stays out.
        let has = |present: &Self, exercise: &Exercise| {
            present.sets().contains(&exercise.set) || present.counts(&exercise.name)
        };
        let new = |present: Self| point_lines(self.0.iter().filter(|(exercise, _)| !has(&present, exercise)));
        if let Some(lines) = present.map(new).filter(|lines| !lines.is_empty()) {
            append(&folder.join(SETTINGS), &format!("\n{lines}"))?;
        }
        Ok(files.len())
    }
}

/// Python, if the folder has answers in it.
pub fn dialect_of(folder: &Path) -> Dialect {
    if [ANSWERS, "answers.ipynb"].iter().any(|name| folder.join(name).exists()) {
        Dialect::Python
    } else {
        Dialect::Rust
    }
}

/// Empty if there is no such file.
fn bytes_so_far(path: &Path) -> Result<Vec<u8>> {
    if path.exists() { fs::read(path).with_context(|| path.display().to_string()) } else { Ok(Vec::new()) }
}

fn new_modules(library: &Path, needed: &[&Exercise]) -> Result<String> {
    let library = decoded(&bytes_so_far(library)?);
    let names = needed.iter().map(|exercise| &exercise.name).filter(|name| !library.contains(&format!("mod {name};")));
    Ok(names.map(|name| format!("\nmod {name};\npub use {name}::{name};\n")).collect())
}

fn new_functions(path: &Path, needed: &[&Exercise]) -> Result<String> {
    let bytes = bytes_so_far(path)?;
    let answers = Answer::python(ANSWERS, &decoded(&bytes));
    let missing = needed.iter().filter(|exercise| !answers.defines(exercise));
    let new: String = missing.map(|exercise| starter::section(exercise, &starter::starter(exercise))).collect();
    // What is appended is UTF-8, so the rest must be.
    ensure!(
        new.is_empty() || str::from_utf8(&bytes).is_ok(),
        t!("cannot add to {path}; is it saved as UTF-8?", path = path.display())
    );
    Ok(new)
}

fn append(path: &Path, text: &str) -> Result<()> {
    let old = if path.exists() {
        fs::read(path)
    } else {
        fs::create_dir_all(path.parent().unwrap_or(path)).map(|()| Vec::new())
    };
    old.and_then(|old| write_whole(path, [&old, text.as_bytes()].concat()))
        .with_context(|| t!("cannot write {path}", path = path.display()))
}
