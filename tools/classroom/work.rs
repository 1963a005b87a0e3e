//! Picks a student's answers out of the files that they handed in.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use super::answer::{Answer, Dialect};
use super::assignment::Assignment;
use super::catalogue::{EXERCISES, Exercise, SETS};
use super::check::numpy::Modules;
use super::code::{tokens, uses_module};
use super::listing::{self, Content, File, code_stem};
use super::python::ANSWERS;
use super::wording::{Phrase, listed};
use super::{SETTINGS, pattern};
use crate::locale::{CATALOGUE, Language, t};

pub fn no_exercise() -> Phrase {
    Phrase::of(|| {
        t!("it holds no exercise file; expected a folder or a zip with files such as src/softmax.rs or answers.py")
    })
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sources {
    /// By each exercise's name.
    pub exercises: BTreeMap<String, Answer>,
    /// The other Rust modules, by their paths below `src/` and without `.rs`.
    pub helpers: BTreeMap<String, String>,
    pub modules: Modules,
}

impl Sources {
    pub fn of(exercise: &Exercise, answer: Answer) -> Self {
        Self { exercises: [(exercise.name.clone(), answer)].into(), ..Self::default() }
    }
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
pub fn is_helper<'a>(stem: &str, exercise: &Exercise, copies: impl Iterator<Item = &'a Answer>) -> bool {
    !stem.eq_ignore_ascii_case(&exercise.name)
        && copies.filter_map(Answer::rust).any(|code| uses_module(&tokens(code), stem))
}

/// Whether a script's name says that it is not what its author hands in.
pub fn is_scratch(stem: &str) -> bool {
    pattern!("(?i)(?:^|[^a-z])(?:tests?|scratch|untitled|te?mp|old|backup|bak|draft)(?:$|[^a-z])|未命名|草稿|测试|备份")
        .is_match(stem)
}

pub fn is_answers(stem: &str) -> bool {
    stem.to_lowercase().contains("answer") && !is_scratch(stem)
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
    code: &'a Answer,
    folders: &'a [String],
    /// Canvas calls a second `a.rs` `a-1.rs`; outside `src/` this is `a` again.
    stem: &'a str,
}

impl<'a> Module<'a> {
    fn of(file: &'a File, assignment: &Assignment) -> Option<Self> {
        let (Content::Code(code), (name, folders)) = (&file.content, file.path.split_last()?) else { return None };
        let mut module = Self { file, code, folders, stem: code_stem(name)?.0 };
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
            |exercise: &Exercise| self.is_named(exercise) && self.code.tokens(exercise) == tokens(exercise.solution());
        let is_in = |name: &str| self.folders.iter().any(|folder| folder == name);
        !self.is_in_src() && (is_in("src") || is_in("solutions") && EXERCISES.iter().any(is_solution))
    }

    fn is_named(&self, exercise: &Exercise) -> bool {
        self.stem.eq_ignore_ascii_case(&exercise.name)
    }

    fn is_exactly(&self, exercise: &Exercise) -> bool {
        self.name() == self.code.rust().map_or(ANSWERS.into(), |_| format!("{}.rs", exercise.name))
    }

    /// Among loose files, `a_final.rs` has as good a claim as `a.rs`.
    fn claims(&self, exercise: &Exercise) -> bool {
        let is_named = self.stem.to_lowercase().contains(&exercise.name);
        if self.code.rust().is_some() { is_named } else { is_named && !self.is_scratch() || is_answers(self.stem) }
    }

    fn is_scratch(&self) -> bool {
        self.code.script().is_some() && is_scratch(self.stem)
    }

    fn name(&self) -> &str {
        self.file.path.last().map_or("", String::as_str)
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
            assignment.exercises().any(|exercise| module.is_named(exercise) && !module.code.is_untouched(exercise))
        };
        modules.iter().filter(|module| module.folders == *src).filter(is_begun).count()
    };
    all.iter().copied().filter(|src| !is_nested(src)).max_by_key(answers)
}

/// Without the course's own Python.
fn students_own<'a>(mut scripts: Vec<Module<'a>>, files: &[File]) -> Vec<Module<'a>> {
    let is_the_courses = |script: &Module| {
        let kernels_settings = [script.folders, &["evcxr.toml".into()]].concat();
        script.stem == "transformer" && files.iter().any(|file| file.path == kernels_settings)
            || script.folders.ends_with(&["assignments", "solutions"].map(String::from))
            || script.folders.last().is_some_and(|folder| folder == "benches")
    };
    scripts.retain(|script| !is_the_courses(script));
    scripts
}

impl Work {
    /// In one student's folder or zip.
    pub fn read(path: &Path, assignment: &Assignment) -> Result<Self> {
        Ok(Self::of(&listing::files(path)?, assignment))
    }

    pub fn of(files: &[File], assignment: &Assignment) -> Self {
        let all = files.iter().filter_map(|file| Module::of(file, assignment));
        let (mut modules, scripts): (Vec<_>, Vec<_>) = all.partition(|module| module.code.dialect() == Dialect::Rust);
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
                if is_exercise(module) { module.is_named(exercise) } else { module.code.defines(exercise) }
            };
            let all = Vec::from_iter(modules.iter().filter(answers));
            let is_answer = |module: &&Module| !is_helper(module.stem, exercise, all.iter().map(|other| other.code));
            let copies = Vec::from_iter(all.iter().copied().filter(is_answer));
            if let Some(best) = work.choose(exercise, &copies, src, assignment.counts(&exercise.name)) {
                work.take(exercise, best);
            }
        }
        let helpers = modules.iter().filter(|module| is_built(module) && !is_exercise(module));
        work.sources.helpers =
            helpers.filter_map(|module| Some((module.path_in_crate(), module.code.rust()?.clone()))).collect();
        // Beside answers in Rust, a script is scratch work unless it is named as answers.
        let has_rust = work.is_begun(assignment);
        let (scripts, aside): (Vec<_>, Vec<_>) =
            students_own(scripts, files).into_iter().partition(|script| !has_rust || is_answers(script.stem));
        work.take_scripts(&scripts, assignment);
        aside.iter().filter(|script| !script.is_scratch()).for_each(|script| work.note_if_missed(script, assignment));
        let is_answered = |exercise: &&Exercise| {
            let theirs = modules.iter().filter(|module| !module.is_the_courses()).chain(&scripts);
            let mut begun =
                theirs.filter(|module| module.code.defines(exercise) && !module.code.is_untouched(exercise));
            begun.any(|module| !is_helper(module.stem, exercise, work.sources.exercises.values()))
        };
        work.unasked = assignment.unasked().into_iter().filter(is_answered).map(|exercise| exercise.set).collect();
        work
    }

    fn take(&mut self, exercise: &Exercise, module: &Module) {
        self.sources.exercises.insert(exercise.name.clone(), module.code.clone());
        self.stems.insert(exercise.name.clone(), module.stem.into());
    }

    fn hesitate(&mut self, doubt: impl Fn() -> String) {
        self.doubt.get_or_insert_with(|| Phrase::of(doubt));
    }

    /// A script that does not count may hold the only answer to an exercise.
    fn note_if_missed(&mut self, script: &Module, assignment: &Assignment) {
        let is_only_there = |exercise: &Exercise| {
            let is_open = self.sources.exercises.get(&exercise.name).is_none_or(|answer| answer.is_untouched(exercise));
            is_open && script.code.defines(exercise) && !script.code.is_untouched(exercise)
        };
        if assignment.exercises().any(is_only_there) {
            let path = script.path();
            self.notes
                .push(Phrase::of(|| t!("{path} was not marked; beside Rust, its name must have `answer` in it", path)));
        }
    }

    /// They answer what is not begun in Rust.
    fn take_scripts(&mut self, scripts: &[Module], assignment: &Assignment) {
        let prefers_rust = self.is_begun(assignment);
        for exercise in assignment.known() {
            let copies = Vec::from_iter(scripts.iter().filter(|module| module.code.defines(exercise)));
            let counts = assignment.counts(&exercise.name);
            let Some(best) = self.choose(exercise, &copies, None, counts) else { continue };
            let (used, other) = (format!("{}.rs", exercise.name), best.path());
            let is_begun = |answer: &Answer| !answer.is_untouched(exercise);
            match (self.sources.exercises.get(&exercise.name).map(is_begun), is_begun(best.code)) {
                (Some(true), true) if counts => {
                    self.hesitate(|| t!("either {used} or {other} may be the answer; keep one", used, other));
                    self.notes.push(Phrase::of(|| t!("used {used}, and not {others}", used, others = other)));
                }
                (Some(true), _) => {}
                (Some(false), false) if prefers_rust => {}
                _ => self.take(exercise, best),
            }
        }
        let mut importable = Vec::from_iter(scripts.iter().filter(|module| module.name().ends_with(".py")));
        // Of two with one name, the less nested stays, and then the one that Python itself would import.
        importable
            .sort_by_key(|module| (Reverse(module.folders.len()), module.name() == format!("{}.py", module.stem)));
        let pieces = |module: &Module| Some((module.stem.to_owned(), module.code.script()?.cells[0].pieces.clone()));
        self.sources.modules = importable.into_iter().filter_map(pieces).collect();
    }

    /// A project's answer is the file that cargo builds. Of loose files, it is the nearest, and then the newest.
    fn choose<'a, 'b>(
        &mut self,
        exercise: &Exercise,
        copies: &[&'a Module<'b>],
        src: Option<&[String]>,
        counts: bool,
    ) -> Option<&'a Module<'b>> {
        let is_begun = |module: &Module| !module.code.is_untouched(exercise);
        let best = match src {
            Some(src) => {
                let named = copies.iter().filter(|module| module.folders == src && module.is_named(exercise));
                named.max_by_key(|module| module.is_exactly(exercise))
            }
            None => copies.iter().max_by_key(|module| {
                let (depth, date) = (module.folders.len(), module.file.date);
                (
                    Reverse(depth),
                    is_begun(module),
                    !module.is_scratch(),
                    module.claims(exercise),
                    date,
                    module.is_exactly(exercise),
                )
            }),
        };
        let others = copies
            .iter()
            .filter(|other| best.is_none_or(|best| other.code.tokens(exercise) != best.code.tokens(exercise)));
        let others = Vec::from_iter(others);
        let home = src.map(|src| &src[..src.len() - 1]).or(best.map(|best| best.folders)).unwrap_or_default();
        let is_rival = |other: &Module| {
            let lies_outside = !other.folders.starts_with(home) && other.claims(exercise);
            let is_clear = |best: &&Module| {
                is_begun(best) && (src.is_some() || best.is_exactly(exercise) || !other.claims(exercise))
            };
            // A script may be called anything, so a later one beside the best may be the real work.
            let is_later = |best: &&Module| {
                other.folders == best.folders && other.file.date > best.file.date && !other.is_scratch()
            };
            if other.code.script().is_some() && is_begun(other) && best.is_some_and(is_later) {
                return true;
            }
            lies_outside && other.is_in_src() || is_begun(other) && (lies_outside || !best.is_some_and(is_clear))
        };
        let used = best
            .map_or_else(|| format!("{}/{}.rs", src.unwrap_or_default().join("/"), exercise.name), |best| best.path());
        if let Some(rival) = others.iter().find(|other| counts && is_rival(other)).map(|rival| rival.path()) {
            self.hesitate(|| match best.map(|best| best.code) {
                Some(Answer::Python(_)) => {
                    t!("either {used} or {other} may be the answer; keep one", used, other = rival)
                }
                _ => t!("either {used} or {rival} may be the answer; keep one, in the project's src/", used, rival),
            });
        }
        if !others.is_empty() && (counts || best.is_some()) {
            let others = || listed(others.iter().map(|other| other.path()));
            let note = Phrase::of(|| t!("used {used}, and not {others}", used, others = others()));
            self.notes.extend(Some(note).filter(|note| !self.notes.contains(note)));
        }
        best.copied()
    }

    /// Whether it has more than starters.
    pub fn is_begun(&self, assignment: &Assignment) -> bool {
        let answer = |exercise: &Exercise| self.sources.exercises.get(&exercise.name);
        assignment.exercises().any(|exercise| answer(exercise).is_some_and(|code| !code.is_untouched(exercise)))
    }
}
