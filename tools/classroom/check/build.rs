//! Compiles one student's exercise files and the helpers that they use, and nothing else of theirs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::helpers;
use super::messages::{Diagnostic, path_of};
use super::run::{Ending, bounded};
use super::toolchain::{Toolchain, entry_point, main_file};
use crate::classroom::answer::Answer;
use crate::classroom::catalogue::Exercise;
use crate::classroom::wording::Phrase;
use crate::classroom::work::Sources;
use crate::locale::t;

const SECONDS: u64 = 30;
/// Of the compiler's suggestions for one exercise. Each takes a run of the compiler.
const MOST_TRIALS: usize = 3;

pub struct Build {
    /// Each exercise's program, or why it has none.
    pub programs: BTreeMap<String, Result<PathBuf, Refusal>>,
    folder: tempfile::TempDir,
}

#[derive(Default)]
pub struct Refusal {
    errors: Vec<Phrase>,
    /// It may well compile in the student's own crate.
    pub wants_another_file: bool,
}

impl Refusal {
    pub fn text(&self) -> String {
        self.errors.iter().map(Phrase::text).collect()
    }
}

/// For each exercise that has errors. Empty if the compiler failed and blamed none.
type Refusals = BTreeMap<String, Refusal>;

/// An exercise, and the paths of the helpers that its file uses.
type Part<'a> = (&'a Exercise, BTreeSet<&'a str>);

impl Build {
    /// All the files go into one program. A file with errors is left out, and the rest are tried again.
    pub fn new<'a>(
        toolchain: &Toolchain,
        exercises: impl Iterator<Item = &'a Exercise>,
        sources: &Sources,
    ) -> Result<Self> {
        let mut build = Self { programs: BTreeMap::new(), folder: tempfile::tempdir()? };
        let mut parts = Vec::new();
        for exercise in exercises {
            let Some(code) = sources.exercises.get(&exercise.name).and_then(Answer::rust) else { continue };
            let used = helpers::used_by(code, &sources.helpers);
            build.write(&exercise.name, &(code.clone() + &entry_point(exercise)))?;
            used.iter().try_for_each(|path| build.write(path, &sources.helpers[*path]))?;
            parts.push((exercise, used));
        }
        let mut groups = vec![parts];
        while let Some(mut parts) = groups.pop() {
            if parts.is_empty() {
                continue;
            }
            match build.compile(toolchain, &parts, sources)? {
                Ok(program) => build
                    .programs
                    .extend(parts.iter().map(|(exercise, _)| (exercise.name.clone(), Ok(program.clone())))),
                Err(refusals) if !refusals.is_empty() => {
                    parts.retain(|(exercise, _)| !refusals.contains_key(&exercise.name));
                    build.programs.extend(refusals.into_iter().map(|(name, refusal)| (name, Err(refusal))));
                    groups.push(parts);
                }
                // Nobody was blamed, so halve the suspects.
                Err(_) => groups.extend([parts.split_off(parts.len() / 2), parts]),
            }
        }
        Ok(build)
    }

    fn write(&self, path: &str, code: &str) -> Result<()> {
        let file = self.folder.path().join(format!("src/{path}.rs"));
        fs::create_dir_all(file.parent().unwrap_or(&file))?;
        Ok(fs::write(file, code)?)
    }

    /// Returns how the compiler ended, and what it printed.
    fn rustc(&self, toolchain: &Toolchain, parts: &[Part], name: &str, emit: &str) -> Result<(Ending, String)> {
        let used = parts.iter().flat_map(|(_, used)| used);
        let at_root: BTreeSet<&str> =
            used.map(|path| path.trim_end_matches("/mod")).filter(|path| !path.contains('/')).collect();
        let modules = parts.iter().map(|&(exercise, _)| (exercise, format!("mod {};", exercise.name)));
        let declared: String = at_root.iter().map(|name| format!("mod {name};\n")).collect();
        self.write("main", &(main_file(modules) + &declared))?;
        let mut rustc = toolchain.rustc(self.folder.path())?;
        // A wide line keeps rustc from cutting the names of types short.
        rustc.args(["src/main.rs", "--error-format=json", "--diagnostic-width=1000", "--emit", emit]);
        bounded(rustc.args(["--crate-name", name]), self.folder.path(), || 1, SECONDS, 8 << 20)
    }

    /// The messages of the part's errors, if the module at `path` had this code.
    fn errors_with(&self, toolchain: &Toolchain, part: &Part, path: &str, code: &str) -> Result<Vec<String>> {
        let original = fs::read_to_string(self.folder.path().join(format!("src/{path}.rs")))?;
        self.write(path, &(code.to_owned() + &if path == part.0.name { entry_point(part.0) } else { String::new() }))?;
        let tried = self.rustc(toolchain, std::slice::from_ref(part), "trial", "metadata");
        self.write(path, &original)?;
        let errors = Diagnostic::errors_in(&tried?.1).into_iter().map(|error| error.message);
        Ok(errors.filter(|message| !message.starts_with("aborting due to")).collect())
    }

    fn compile(&self, toolchain: &Toolchain, parts: &[Part], sources: &Sources) -> Result<Result<PathBuf, Refusals>> {
        let (folder, program) = (self.folder.path(), format!("program_{}", self.programs.len()));
        let (ending, printed) = self.rustc(toolchain, parts, &program, "link,dep-info")?;
        let unblamed = |error: Phrase, wants_another_file: bool| {
            let alone = if let [(exercise, _)] = parts { Some(exercise.name.clone()) } else { None };
            Ok(Err(alone.map(|name| (name, Refusal { errors: vec![error], wants_another_file })).into_iter().collect()))
        };
        let holds = |(exercise, used): &Part, path: &str| exercise.name == path || used.contains(path);
        if ending == (Ending::Exited { success: true }) {
            let read = fs::read_to_string(folder.join(format!("{program}.d")))?;
            let mut files = read.lines().filter_map(|line| line.strip_suffix(':')).map(path_of);
            if files.any(|path| path.is_none_or(|path| path != "main" && !parts.iter().any(|part| holds(part, &path))))
            {
                return unblamed(Phrase::of(|| t!("It takes code from another file, outside src/.")), true);
            }
            return Ok(Ok(folder.join(program + std::env::consts::EXE_SUFFIX)));
        }
        let mut refusals = Refusals::new();
        // A compiler that could not start says why in plain text.
        let mut others: String = printed.split_inclusive('\n').filter(|line| !line.starts_with('{')).take(5).collect();
        let errors = Diagnostic::errors_in(&printed);
        let before = Vec::from_iter(errors.iter().map(|error| (error.blames(sources), error.message.clone())));
        let mut trials = BTreeMap::<&str, usize>::new();
        for mut error in errors {
            let Some(path) = error.blames(sources) else {
                others += &error.in_full();
                continue;
            };
            if let Some(part) = parts.iter().find(|part| holds(part, &path)) {
                let its_own = before.iter().filter(|(path, _)| path.as_ref().is_some_and(|path| holds(part, path)));
                let (before, trials) =
                    (Vec::from_iter(its_own.map(|(_, message)| message)), trials.entry(&part.0.name).or_default());
                let is_better = |after: Vec<String>| {
                    after.len() < before.len() && after.iter().all(|error| before.contains(&error))
                };
                error.vet(sources, part.0, |path, code| {
                    *trials += 1;
                    *trials <= MOST_TRIALS && self.errors_with(toolchain, part, path, code).is_ok_and(is_better)
                });
            }
            for (exercise, _) in parts.iter().filter(|part| holds(part, &path)) {
                let (refusal, text) = (
                    refusals.entry(exercise.name.clone()).or_default(),
                    Phrase::of(|| error.retold(sources, exercise)),
                );
                refusal.wants_another_file |= error.wants_another_file(sources);
                if !refusal.errors.iter().any(|earlier| earlier.english().contains(text.english())) {
                    refusal.errors.push(text);
                }
            }
        }
        if parts.is_empty() {
            bail!(t!("the compiler fails even without a student's code:\n{others}", others));
        }
        if refusals.is_empty() {
            // A full disk or a missing linker must stop the grading, and not cost a student points.
            if parts.len() == 1 {
                drop(self.compile(toolchain, &[], sources)?);
            }
            let why = || t!("The compiler failed, or was stopped after {seconds} seconds.", seconds = SECONDS);
            return unblamed(Phrase::of(|| format!("{}\n{others}", why())), false);
        }
        Ok(Err(refusals))
    }
}
