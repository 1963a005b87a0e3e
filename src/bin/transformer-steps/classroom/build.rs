//! Compiles one student's exercise files, and nothing else of theirs.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::Value;

use super::run::{Ending, bounded};
use super::toolchain::{Toolchain, entry_point, main_file};
use super::{Sources, catalogue};

const SECONDS: u64 = 30;

pub struct Build {
    /// Each exercise's program, or its compile errors.
    pub programs: BTreeMap<String, Result<PathBuf, String>>,
    folder: tempfile::TempDir,
}

/// The errors of each file that has some. Empty if the compiler failed and blamed none.
type Errors = BTreeMap<String, String>;

impl Build {
    /// All the files go into one program. A file with errors is left out, and the rest are tried again.
    pub fn new(toolchain: &Toolchain, sources: &Sources) -> Result<Self> {
        let mut build = Self { programs: BTreeMap::new(), folder: tempfile::tempdir()? };
        fs::create_dir(build.folder.path().join("src"))?;
        for (name, code) in sources {
            fs::write(
                build.folder.path().join(format!("src/{name}.rs")),
                code.clone() + &entry_point(catalogue::find(name)?),
            )?;
        }
        let mut groups: Vec<Vec<&str>> = vec![sources.keys().map(String::as_str).collect()];
        while let Some(mut names) = groups.pop() {
            if names.is_empty() {
                continue;
            }
            match build.compile(toolchain, &names)? {
                Ok(program) => build.programs.extend(names.iter().map(|&name| (name.to_owned(), Ok(program.clone())))),
                Err(errors) if !errors.is_empty() => {
                    names.retain(|&name| !errors.contains_key(name));
                    build.programs.extend(errors.into_iter().map(|(name, errors)| (name, Err(errors))));
                    groups.push(names);
                }
                // Nobody was blamed, so halve the suspects.
                Err(_) => groups.extend([names.split_off(names.len() / 2), names]),
            }
        }
        Ok(build)
    }

    fn compile(&self, toolchain: &Toolchain, names: &[&str]) -> Result<Result<PathBuf, Errors>> {
        let (folder, program) = (self.folder.path(), format!("program_{}", self.programs.len()));
        fs::write(folder.join("src/main.rs"), main_file(names.iter().map(|&name| (name, format!("mod {name};")))))?;
        let mut rustc = toolchain.rustc();
        rustc.args(["src/main.rs", "--error-format=json", "--emit=link,dep-info", "--crate-name", &program]);
        let (ending, printed) = bounded(&mut rustc, folder, SECONDS, 8 << 20)?;
        let unblamed = |why: String| {
            Ok(Err(if let [name] = names { Errors::from([((*name).to_owned(), why)]) } else { Errors::new() }))
        };
        if ending == (Ending::Exited { success: true }) {
            let read = fs::read_to_string(folder.join(format!("{program}.d")))?;
            let mut files = read.lines().filter_map(|line| line.strip_suffix(':'));
            if files.any(|file| exercise_of(file).is_none_or(|name| name != "main" && !names.contains(&name))) {
                return unblamed("It takes code from another file. Only the exercise's own file counts.".into());
            }
            return Ok(Ok(folder.join(program + std::env::consts::EXE_SUFFIX)));
        }
        let (mut errors, mut others) = (Errors::new(), String::new());
        for message in printed
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter(|message| message["level"] == "error")
        {
            let text = message["rendered"].as_str().unwrap_or_default();
            match blamed(&message["spans"], names) {
                Some(name) => *errors.entry(name.to_owned()).or_default() += text,
                None => others += text,
            }
        }
        if names.is_empty() {
            bail!("the compiler fails even without a student's code:\n{others}");
        }
        if errors.is_empty() {
            // A full disk or a missing linker must stop the grading, and not cost a student points.
            if names.len() == 1 {
                drop(self.compile(toolchain, &[])?);
            }
            return unblamed(format!("The compiler failed, or was stopped after {SECONDS} seconds.\n{others}"));
        }
        Ok(Err(errors))
    }
}

fn exercise_of(file: &str) -> Option<&str> {
    file.strip_prefix("src")?.strip_prefix(['/', '\\'])?.strip_suffix(".rs")
}

/// The exercise that an error points into, directly or through the macros that it used.
fn blamed<'a>(spans: &'a Value, names: &[&str]) -> Option<&'a str> {
    let primary = spans.as_array()?.iter().find(|span| span["is_primary"] == true);
    let outwards = std::iter::successors(primary, |span| span["expansion"].get("span"));
    outwards.filter_map(|span| exercise_of(span["file_name"].as_str()?)).filter(|name| names.contains(name)).last()
}
