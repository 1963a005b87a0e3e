//! `assignment.toml`, which says which exercises count and for how much.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use transformer_steps::text::TextFile;

use super::catalogue::{self, EXERCISES, Exercise, LAST_DEFAULT_SET, SETS};
use super::code::{imports_function, tokens};
use super::{SETTINGS, edition, own_files};
use crate::locale::{Language, t};

const FORMAT: i64 = 1;

/// The exercises that count, in order, each with its points.
pub struct Assignment(pub Vec<(&'static Exercise, f64)>);

impl Assignment {
    /// With the usual points. No sets means the default ones.
    pub fn of_sets(sets: &[usize]) -> Self {
        let is_chosen = |exercise: &&Exercise| sets.is_empty() && exercise.is_default() || sets.contains(&exercise.set);
        Self(EXERCISES.iter().filter(is_chosen).map(|exercise| (exercise, exercise.points)).collect())
    }

    /// From `assignment.toml`, or the folder that holds it.
    pub fn read(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { path.join(SETTINGS) } else { path.to_owned() };
        let folder = path.parent().unwrap_or(Path::new("."));
        Self::parse(&TextFile::read(&path)?.text, folder).with_context(|| path.display().to_string())
    }

    fn parse(text: &str, folder: &Path) -> Result<Self> {
        let mut table: toml::Table = toml::from_str(text)?;
        let format = table.get("format").and_then(toml::Value::as_integer).context(t!("it has no format number"))?;
        ensure!(
            format == FORMAT,
            t!(
                "it has format {format}, and this transformer-steps reads format {ours}; upgrade it",
                format,
                ours = FORMAT
            )
        );
        if let Some(language) = table.get("language") {
            let is_known = language.as_str().is_some_and(|code| code.parse::<Language>().is_ok());
            ensure!(is_known, t!("its language is {language}; expected \"en\" or \"zh\"", language));
        }
        let points: BTreeMap<String, f64> = table.remove("points").context(t!("it has no [points]"))?.try_into()?;
        ensure!(!points.is_empty(), t!("it lists no exercise under [points]"));
        let mut counted = Vec::new();
        for (name, value) in points {
            ensure!(
                (0.0..=1e6).contains(&value),
                t!("{name} has {value} points; expected a number from 0 to 1,000,000", name = &name, value)
            );
            counted.push((find(folder, &name)?, value));
        }
        // A teacher's exercise keeps its column in the gradebook when a later set takes its name.
        let place = |exercise: &Exercise| {
            EXERCISES
                .iter()
                .position(|ours| ours.name == exercise.name && (ours.is_default() || exercise.own.is_none()))
        };
        counted.sort_by_key(|(exercise, _)| (exercise.set, place(exercise)));
        Ok(Self(counted))
    }

    pub fn exercises(&self) -> impl Iterator<Item = &'static Exercise> {
        self.0.iter().map(|&(exercise, _)| exercise)
    }

    pub fn counts(&self, name: &str) -> bool {
        self.exercises().any(|exercise| exercise.name == name)
    }

    /// The last set that it counts, or that a teacher's starter imports from.
    pub fn last_set(&self) -> Option<usize> {
        let starters: String = self.exercises().filter_map(|exercise| Some(&*exercise.own.as_ref()?.starter)).collect();
        let tokens = tokens(&starters);
        // A stored starter may use a later set's name for something else.
        let is_imported = |exercise: &&Exercise| match exercise.is_default() {
            true => tokens.contains(&&*exercise.name),
            false => !self.counts(&exercise.name) && imports_function(&tokens, &exercise.name),
        };
        EXERCISES.iter().filter(is_imported).map(|exercise| exercise.set).chain(self.sets()).max()
    }

    /// The course's exercises that it does not count: first the known ones, and then those of later sets.
    fn others(&self) -> (Vec<&'static Exercise>, Vec<&'static Exercise>) {
        let last = self.last_set().unwrap_or(0).max(LAST_DEFAULT_SET);
        EXERCISES.iter().filter(|exercise| !self.counts(&exercise.name)).partition(|exercise| exercise.set <= last)
    }

    /// Its exercises, and then the course's others, short of a later set that nobody asked for.
    pub fn known(&self) -> impl Iterator<Item = &'static Exercise> {
        self.exercises().chain(self.others().0)
    }

    /// Their names mean nothing here, since stored homework may have a helper module called `rotary`.
    pub fn unasked(&self) -> Vec<&'static Exercise> {
        self.others().1
    }

    pub fn total(&self) -> f64 {
        self.0.iter().map(|(_, points)| points).sum()
    }

    pub fn sets(&self) -> Vec<usize> {
        (1..=SETS.len()).filter(|&set| self.0.iter().any(|(exercise, _)| exercise.set == set)).collect()
    }

    pub fn settings(&self) -> String {
        let head = t!("The exercises that count, and their points. Grading uses the teacher's copy of this file.");
        format!("# {head}\nformat = {FORMAT}\n{}\n[points]\n{}", edition::line(), point_lines(self.0.iter()))
    }
}

/// A teacher's exercise comes first, so that one of the same name in a later release changes no stored folder.
pub fn find(folder: &Path, name: &str) -> Result<&'static Exercise> {
    own_files::read(folder, name)?.map_or_else(|| catalogue::find(name), |own| Ok(Exercise::of_teacher(name, own)))
}

pub fn point_lines<'a>(exercises: impl Iterator<Item = &'a (&'static Exercise, f64)>) -> String {
    exercises.map(|(exercise, points)| format!("{} = {points}\n", exercise.name)).collect()
}
