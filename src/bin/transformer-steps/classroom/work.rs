//! Picks a student's answers out of the files that they handed in.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::assignment::Assignment;
use super::catalogue::Exercise;
use super::code::{after_name, tokens};
use super::listing::{self, Content, File, is_zip, rust_stem};
use super::pattern;

pub const NO_EXERCISE: &str = "it holds no exercise file; expected a folder or a zip with files such as src/softmax.rs";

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
    /// Where the answers came from.
    pub paths: Vec<Vec<String>>,
    /// The exercises that were found in a file whose name does not speak of them. It may be only a helper.
    pub guessed: Vec<String>,
    pub notes: Vec<String>,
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
        Some(module).filter(|module| !["lib", "main", "build"].contains(&module.stem))
    }

    fn folders(&self) -> &'a [String] {
        &self.file.path[..self.file.path.len() - 1]
    }

    fn is_in_src(&self) -> bool {
        self.folders().last().is_some_and(|folder| folder == "src")
    }

    fn is_loose(&self) -> bool {
        self.folders().last().is_none_or(|folder| is_zip(folder))
    }

    fn is_named(&self, exercise: &Exercise) -> bool {
        self.stem.eq_ignore_ascii_case(&exercise.name)
    }

    fn mentions(&self, exercise: &Exercise) -> bool {
        self.stem.to_lowercase().contains(&exercise.name)
    }

    /// Away from a crate, a file of another name may hold the answer.
    fn defines(&self, exercise: &Exercise) -> bool {
        let may =
            !self.is_in_src() && (self.is_loose() || self.mentions(exercise)) && self.code.contains(&exercise.name);
        may && after_name(&tokens(self.code), &exercise.name).is_some()
    }

    /// Of two copies, the greater counts.
    fn newness(&self) -> impl Ord + use<> {
        let stem = |folder: &'a String| folder.strip_suffix(".zip").unwrap_or(folder);
        let copy = self.copy + self.folders().iter().map(|folder| without_copy_mark(stem(folder)).1).sum::<u32>();
        (self.file.date, copy, self.is_in_src(), Reverse(self.file.path.len()))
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
        // Beside a crate, a folder such as `solutions/` or `old/` is not the student's answer.
        let has_crate = modules.iter().any(|module| module.is_in_src() && is_exercise(module));
        let (mut work, mut preferred) = (Self::default(), Vec::new());
        for exercise in assignment.known() {
            let copies = modules.iter().filter(|module| !has_crate || module.is_in_src() || module.is_loose());
            let copies =
                copies.filter(|module| module.is_named(exercise) || !is_exercise(module) && module.defines(exercise));
            let copies: Vec<&Module> = copies.collect();
            let rank = |module: &&&Module| (!exercise.is_untouched(module.code), module.mentions(exercise));
            let Some(best) = copies.iter().max_by_key(rank) else { continue };
            if copies.iter().any(|other| other.code != best.code) {
                preferred.push(best.file.path.join("/"));
            }
            work.sources.exercises.insert(exercise.name.clone(), best.code.into());
            work.guessed.extend((!best.mentions(exercise)).then(|| exercise.name.clone()));
            work.paths.push(best.file.path.clone());
        }
        let helpers = modules.iter().filter(|module| !is_exercise(module));
        work.sources.helpers = helpers.map(|module| (module.path_in_crate(), module.code.into())).collect();

        for file in files {
            if let (Content::Unreadable(why), Some(name)) = (&file.content, file.path.last()) {
                work.notes.push(format!("{name} cannot be read: {why}"));
            }
        }
        if !preferred.is_empty() {
            work.notes.push(format!("it holds copies that differ; the newest work was used: {}", preferred.join(", ")));
        }
        work
    }
}
