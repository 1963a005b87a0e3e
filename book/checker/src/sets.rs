//! The sets in the current language, for the pages that show them.

use serde::Serialize;

use crate::classroom::answer::Dialect;
use crate::classroom::catalogue::{self, EXERCISES, SETS};
pub use crate::classroom::check::finale::SENTENCE;
pub use crate::classroom::code::MOST_SOURCE_BYTES;
pub use crate::classroom::python::starter::header;
use crate::classroom::python::starter::{section, starter};
use crate::locale::CATALOGUE;

pub struct Set {
    pub number: usize,
    pub title: &'static str,
    pub to_think_over: Vec<&'static str>,
    pub has_finale: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Exercise {
    pub name: &'static str,
    pub set: usize,
    pub lesson: &'static str,
    pub points: f64,
    pub starter: String,
    /// In each edition.
    starters: [String; 2],
    /// What stands above it in `answers.py`.
    marker: String,
    hints: Vec<&'static str>,
    is_in_finale: bool,
}

pub fn sets() -> Vec<Set> {
    let set = |(number, set): (usize, &'static catalogue::Set)| Set {
        number,
        title: CATALOGUE.text(&set.title),
        to_think_over: set.to_think_over.iter().map(|question| CATALOGUE.text(question)).collect(),
        has_finale: number == catalogue::LAST_DEFAULT_SET,
    };
    (1..).zip(SETS.iter()).map(set).collect()
}

pub fn exercises() -> Vec<Exercise> {
    let shown = |exercise: &'static catalogue::Exercise| Exercise {
        name: &exercise.name,
        set: exercise.set,
        lesson: &exercise.notebook,
        points: exercise.points,
        starter: starter(exercise),
        starters: crate::file::starters(exercise),
        marker: section(exercise, "").trim_end().to_owned() + "\n",
        hints: exercise.hints(Dialect::Python).collect(),
        is_in_finale: exercise.is_default(),
    };
    EXERCISES.iter().map(shown).collect()
}
