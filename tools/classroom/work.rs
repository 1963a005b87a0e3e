//! Picks a student's answers out of the files that they handed in.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use super::assignment::Assignment;
use super::catalogue::{EXERCISES, Exercise, SETS};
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
    /// For each exercise, the name as a module of the file that its answer came from.
    pub stems: BTreeMap<String, String>,
    pub notes: Vec<Phrase>,
    /// Why the files that were chosen may not be those that the student meant.
    pub doubt: Option<Phrase>,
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
    folders: &'a [String],
    /// Canvas calls a second `a.rs` `a-1.rs`; outside `src/` this is `a` again.
    stem: &'a str,
}

impl<'a> Module<'a> {
    fn of(file: &'a File, assignment: &Assignment) -> Option<Self> {
        let (Content::Code(code), (name, folders)) = (&file.content, file.path.split_last()?) else { return None };
        let mut module = Self { file, code, folders, stem: rust_stem(name)? };
        // To cargo, `a/mod.rs` is `a.rs`.
        if let ("mod", Some((folder, above))) = (module.stem, folders.split_last())
            && assignment.known().any(|exercise| exercise.name == *folder)
        {
            (module.stem, module.folders) = (folder, above);
        }
        if !module.is_in_src() {
            let stem = without_copy_mark(module.stem).0;
            module.stem =
                stem.rsplit_once('-').filter(|(_, copy)| copy.parse::<u32>().is_ok()).map_or(stem, |cut| cut.0);
        }
        Some(module)
    }

    fn is_in_src(&self) -> bool {
        self.folders.last().is_some_and(|folder| folder == "src")
    }

    /// Students keep the course beside their homework, and its solutions and library have the exercises' names.
    fn is_the_courses(&self) -> bool {
        let is_solution =
            |exercise: &Exercise| self.is_named(exercise) && tokens(self.code) == tokens(exercise.solution());
        let is_in = |name: &str| self.folders.iter().any(|folder| folder == name);
        !self.is_in_src() && (is_in("src") || is_in("solutions") && EXERCISES.iter().any(is_solution))
    }

    fn is_named(&self, exercise: &Exercise) -> bool {
        self.stem.eq_ignore_ascii_case(&exercise.name)
    }

    fn is_exactly(&self, exercise: &Exercise) -> bool {
        self.file.path.last() == Some(&format!("{}.rs", exercise.name))
    }

    /// Among loose files, `a_final.rs` has as good a claim as `a.rs`.
    fn claims(&self, exercise: &Exercise) -> bool {
        self.stem.to_lowercase().contains(&exercise.name)
    }

    fn defines(&self, exercise: &Exercise) -> bool {
        self.code.contains(&exercise.name) && after_name(&tokens(self.code), &exercise.name).is_some()
    }

    fn path(&self) -> String {
        self.file.path.join("/")
    }

    fn path_in_crate(&self) -> String {
        let src = self.folders.iter().rposition(|folder| folder == "src");
        let below = src.map_or(&[][..], |src| &self.folders[src + 1..]);
        below.iter().map(String::as_str).chain([self.stem]).collect::<Vec<_>>().join("/")
    }
}

/// The `src/` of the outermost project; of several, that with the most answers. None if the files are loose.
fn project<'a>(modules: &[Module<'a>], assignment: &Assignment) -> Option<&'a [String]> {
    let is_exercise =
        |module: &&Module| module.is_in_src() && assignment.known().any(|exercise| module.is_named(exercise));
    let all = Vec::from_iter(modules.iter().filter(is_exercise).map(|module| module.folders));
    let is_nested =
        |src: &[String]| all.iter().any(|other| *other != src && src.starts_with(&other[..other.len() - 1]));
    let answers = |src: &&[String]| {
        let is_begun = |module: &&Module| {
            assignment.exercises().any(|exercise| module.is_named(exercise) && !exercise.is_untouched(module.code))
        };
        modules.iter().filter(|module| module.folders == *src).filter(is_begun).count()
    };
    all.iter().copied().filter(|src| !is_nested(src)).max_by_key(answers)
}

impl Work {
    /// In one student's folder or zip.
    pub fn read(path: &Path, assignment: &Assignment) -> Result<Self> {
        Ok(Self::of(&listing::files(path)?, assignment))
    }

    pub fn of(files: &[File], assignment: &Assignment) -> Self {
        let mut modules = Vec::from_iter(files.iter().filter_map(|file| Module::of(file, assignment)));
        let src = project(&modules, assignment);
        let is_built = |module: &Module| src.is_none_or(|src| module.folders.starts_with(src));
        // With no project and no course, a folder below `src/` is just where the student keeps the files.
        let has_course = modules.iter().any(|module| module.folders.ends_with(&["src", "steps"].map(String::from)));
        modules.retain(|module| match src {
            Some(_) => is_built(module) || !module.is_the_courses(),
            None => !module.is_the_courses() || !has_course && module.folders.iter().any(|folder| folder == "src"),
        });
        let is_exercise = |module: &Module| {
            (src.is_none() || !is_built(module) || module.is_in_src())
                && assignment.known().any(|exercise| module.is_named(exercise))
        };
        let mut work = Self { language: listing::language_among(files), ..Self::default() };
        for file in files {
            if let (Content::Unreadable(why), Some(name)) = (&file.content, file.path.last()) {
                work.notes.push(Phrase::of(|| t!("{name} cannot be read: {why}", name, why)));
            }
        }
        for exercise in assignment.known() {
            let answers = |module: &&Module| {
                if is_exercise(module) { module.is_named(exercise) } else { module.defines(exercise) }
            };
            let all = Vec::from_iter(modules.iter().filter(answers));
            let is_answer = |module: &&Module| !is_helper(module.stem, exercise, all.iter().map(|other| other.code));
            let counts = assignment.exercises().any(|counted| counted.name == exercise.name);
            work.choose(exercise, &Vec::from_iter(all.iter().copied().filter(is_answer)), src, counts);
        }
        let helpers = modules.iter().filter(|module| is_built(module) && !is_exercise(module));
        work.sources.helpers = helpers.map(|module| (module.path_in_crate(), module.code.into())).collect();
        let is_answered = |exercise: &&Exercise| {
            let theirs = modules.iter().filter(|module| !module.is_the_courses() && module.defines(exercise));
            let mut begun = theirs.filter(|module| !exercise.is_untouched(module.code));
            begun.any(|module| !is_helper(module.stem, exercise, work.sources.exercises.values().map(String::as_str)))
        };
        work.unasked = assignment.unasked().into_iter().filter(is_answered).map(|exercise| exercise.set).collect();
        work
    }

    /// A project's answer is the file that cargo builds. Of loose files, it is the nearest, and then the newest.
    fn choose(&mut self, exercise: &Exercise, copies: &[&Module], src: Option<&[String]>, counts: bool) {
        let is_begun = |module: &Module| !exercise.is_untouched(module.code);
        let best = match src {
            Some(src) => {
                let named = copies.iter().filter(|module| module.folders == src && module.is_named(exercise));
                named.max_by_key(|module| module.is_exactly(exercise))
            }
            None => copies.iter().max_by_key(|module| {
                let (depth, date) = (module.folders.len(), module.file.date);
                (Reverse(depth), is_begun(module), module.claims(exercise), date, module.is_exactly(exercise))
            }),
        };
        let others = copies.iter().filter(|other| best.is_none_or(|best| tokens(other.code) != tokens(best.code)));
        let others = Vec::from_iter(others);
        let home = src.map(|src| &src[..src.len() - 1]).or(best.map(|best| best.folders)).unwrap_or_default();
        let is_rival = |other: &Module| {
            let lies_outside = !other.folders.starts_with(home) && other.claims(exercise);
            let is_clear = |best: &&Module| {
                is_begun(best) && (src.is_some() || best.is_exactly(exercise) || !other.claims(exercise))
            };
            lies_outside && other.is_in_src() || is_begun(other) && (lies_outside || !best.is_some_and(is_clear))
        };
        let used = best
            .map_or_else(|| format!("{}/{}.rs", src.unwrap_or_default().join("/"), exercise.name), |best| best.path());
        if let Some(rival) = others.iter().find(|other| counts && is_rival(other)).map(|rival| rival.path()) {
            let doubt =
                || t!("either {used} or {rival} may be the answer; keep one, in the project's src/", used, rival);
            self.doubt.get_or_insert_with(|| Phrase::of(doubt));
        }
        if !others.is_empty() && (counts || best.is_some()) {
            let others = || listed(others.iter().map(|other| other.path()));
            self.notes.push(Phrase::of(|| t!("used {used}, and not {others}", used, others = others())));
        }
        if let Some(best) = best {
            self.sources.exercises.insert(exercise.name.clone(), best.code.into());
            self.stems.insert(exercise.name.clone(), best.stem.into());
        }
    }

    /// Whether it has more than starters.
    pub fn is_begun(&self, assignment: &Assignment) -> bool {
        let answer = |exercise: &Exercise| self.sources.exercises.get(&exercise.name);
        assignment.exercises().any(|exercise| answer(exercise).is_some_and(|code| !exercise.is_untouched(code)))
    }
}
