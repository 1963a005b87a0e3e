//! Picks a student's answers out of the files that they handed in.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use chrono::TimeDelta;

use super::assignment::Assignment;
use super::catalogue::{Exercise, SETS};
use super::code::{after_name, tokens, uses_module};
use super::listing::{self, Content, File, rust_stem};
use super::wording::{Phrase, listed};
use super::{SETTINGS, pattern};
use crate::locale::{CATALOGUE, Language, t};

pub fn no_exercise() -> Phrase {
    Phrase::of(|| t!("it holds no exercise file; expected a folder or a zip with files such as src/softmax.rs"))
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sources {
    /// Each exercise's name and its file's text.
    pub exercises: BTreeMap<String, String>,
    /// The other modules, by their paths below `src/` and without `.rs`.
    pub helpers: BTreeMap<String, String>,
}

#[derive(Default)]
pub struct Work {
    pub sources: Sources,
    /// For each exercise, the file that its answer came from.
    pub origins: BTreeMap<String, Origin>,
    pub notes: Vec<Phrase>,
    /// That of its homework folder, if the files came in one.
    pub language: Option<Language>,
    /// The sets that it has answers to, and that count only when they are named.
    pub unasked: BTreeSet<usize>,
}

/// It is kept out of the notes, which go into the gradebook and would change a student's status.
pub fn unasked_notice(set: usize) -> String {
    let (title, so_far) =
        (CATALOGUE.text(&SETS[set - 1].title), Vec::from_iter((1..=set).map(|set| set.to_string())).join(","));
    t!(
        "note: answers to set {set} ({title}) were found and not marked. Pass --set {set} for that set alone, or \
         --set {so_far} for all, or list its exercises in {settings}",
        set,
        title,
        so_far,
        settings = SETTINGS
    )
}

pub struct Origin {
    pub path: Vec<String>,
    /// The file's name as a module.
    pub stem: String,
}

/// A file that has an exercise's function is only a helper if one of the other files with that function calls it.
pub fn is_helper<'a>(stem: &str, exercise: &Exercise, mut copies: impl Iterator<Item = &'a str>) -> bool {
    !stem.eq_ignore_ascii_case(&exercise.name) && copies.any(|code| uses_module(&tokens(code), stem))
}

/// A name without the `(2)` or ` - Copy` that a second download gets, and that number.
pub fn without_copy_mark(stem: &str) -> (&str, u32) {
    let Some(mark) = pattern!(r" ?(?:[(（]([0-9]{1,2})[)）]|- (?:[Cc]opy|副本))$").captures(stem) else {
        return (stem, 0);
    };
    (&stem[..stem.len() - mark[0].len()], mark.get(1).and_then(|number| number.as_str().parse().ok()).unwrap_or(1))
}

struct Module<'a> {
    file: &'a File,
    code: &'a str,
    /// Canvas calls a second `a.rs` `a-1.rs`; outside `src/` this is `a` again.
    stem: &'a str,
    copy: u32,
}

impl<'a> Module<'a> {
    fn of(file: &'a File) -> Option<Self> {
        let Content::Code(code) = &file.content else { return None };
        let mut module = Self { file, code, stem: rust_stem(file.path.last()?)?, copy: 0 };
        if !module.is_in_src() {
            (module.stem, module.copy) = without_copy_mark(module.stem);
            let numbered = module.stem.rsplit_once('-').and_then(|(stem, number)| Some((stem, number.parse().ok()?)));
            (module.stem, module.copy) = numbered.unwrap_or((module.stem, module.copy));
        }
        Some(module)
    }

    fn folders(&self) -> &'a [String] {
        &self.file.path[..self.file.path.len() - 1]
    }

    fn is_in_src(&self) -> bool {
        self.folders().last().is_some_and(|folder| folder == "src")
    }

    /// Students keep the course beside their homework, and its solutions and library have the exercises' names.
    fn may_be_the_courses(&self) -> bool {
        !self.is_in_src() && self.folders().iter().any(|folder| folder == "src" || folder == "solutions")
    }

    fn is_named(&self, exercise: &Exercise) -> bool {
        self.stem.eq_ignore_ascii_case(&exercise.name)
    }

    /// Cargo builds `src/a.rs`, and never `src/a (1).rs`. Elsewhere, `a_final.rs` has as good a claim as `a.rs`.
    fn claims(&self, exercise: &Exercise) -> bool {
        self.is_named(exercise) || !self.is_in_src() && self.stem.to_lowercase().contains(&exercise.name)
    }

    fn defines(&self, exercise: &Exercise) -> bool {
        self.code.contains(&exercise.name) && after_name(&tokens(self.code), &exercise.name).is_some()
    }

    /// Of two copies, the greater counts.
    fn newness(&self) -> impl Ord + use<> {
        let stem = |folder: &'a String| folder.strip_suffix(".zip").unwrap_or(folder);
        let copy = self.copy + self.folders().iter().map(|folder| without_copy_mark(stem(folder)).1).sum::<u32>();
        // Copying or cloning dates files moments apart, in any order. Then the nearest `src/` should win.
        let distance = TimeDelta::minutes(self.file.path.len() as i64 + if self.is_in_src() { 0 } else { 2 });
        (self.file.date.map(|date| date - distance), copy, Reverse(distance))
    }

    fn path_in_crate(&self) -> String {
        let src = self.folders().iter().rposition(|folder| folder == "src");
        let below = src.map_or(&[][..], |src| &self.folders()[src + 1..]);
        below.iter().map(String::as_str).chain([self.stem]).collect::<Vec<_>>().join("/")
    }
}

impl Work {
    /// In one student's folder or zip.
    pub fn read(path: &Path, assignment: &Assignment) -> Result<Self> {
        Ok(Self::of(&listing::files(path)?, assignment))
    }

    pub fn of(files: &[File], assignment: &Assignment) -> Self {
        let mut modules: Vec<Module> = files.iter().filter_map(Module::of).collect();
        modules.sort_by_key(Module::newness);
        let is_exercise = |module: &Module| assignment.known().any(|exercise| module.is_named(exercise));
        if modules.iter().any(|module| module.is_in_src() && is_exercise(module)) {
            modules.retain(|module| !module.may_be_the_courses() || !is_exercise(module));
        }
        let (mut work, mut choices) =
            (Self { language: listing::language_among(files), ..Self::default() }, Vec::new());
        for exercise in assignment.known() {
            let answers = |module: &&Module| {
                module.is_named(exercise)
                    || !is_exercise(module) && !module.may_be_the_courses() && module.defines(exercise)
            };
            let all: Vec<&Module> = modules.iter().filter(answers).collect();
            let copies =
                || all.iter().filter(|module| !is_helper(module.stem, exercise, all.iter().map(|other| other.code)));
            let rank = |module: &&&Module| (!exercise.is_untouched(module.code), module.claims(exercise));
            let Some(best) = copies().max_by_key(rank) else { continue };
            let others =
                Vec::from_iter(copies().filter(|other| other.code != best.code).map(|other| other.file.path.join("/")));
            let choice =
                || t!("used {used}, and not {others}", used = best.file.path.join("/"), others = listed(&others));
            choices.extend((!others.is_empty()).then(|| Phrase::of(choice)));
            work.sources.exercises.insert(exercise.name.clone(), best.code.into());
            work.origins.insert(exercise.name.clone(), Origin { path: best.file.path.clone(), stem: best.stem.into() });
        }
        let helpers = modules.iter().filter(|module| !is_exercise(module));
        work.sources.helpers = helpers.map(|module| (module.path_in_crate(), module.code.into())).collect();
        let is_answered = |exercise: &&Exercise| {
            let theirs = modules.iter().filter(|module| !module.may_be_the_courses() && module.defines(exercise));
            let mut begun = theirs.filter(|module| !exercise.is_untouched(module.code));
            begun.any(|module| !is_helper(module.stem, exercise, work.sources.exercises.values().map(String::as_str)))
        };
        work.unasked = assignment.unasked().into_iter().filter(is_answered).map(|exercise| exercise.set).collect();

        for file in files {
            if let (Content::Unreadable(why), Some(name)) = (&file.content, file.path.last()) {
                work.notes.push(Phrase::of(|| t!("{name} cannot be read: {why}", name, why)));
            }
        }
        work.notes.extend(choices);
        work
    }
}
