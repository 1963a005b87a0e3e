//! Between the book's editors, one for each exercise, and the one `answers.py` that they make.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::classroom::catalogue::{EXERCISES, Exercise};
use crate::classroom::check::fault::Fault;
use crate::classroom::code::{MOST_SOURCE_BYTES, decoded};
use crate::classroom::pattern;
use crate::classroom::python::script::{Cell, Script, defined_by, pieces, tokens};
use crate::classroom::python::starter::{header, section, starter};
use crate::locale::{Language, t};

/// Each editor's text, by its exercise's name.
pub type Answers = BTreeMap<String, String>;

/// All of them are checked together, as the saved file will be. A line keeps the number that its editor shows.
pub fn script(answers: &Answers) -> Result<Arc<Script>> {
    let present = EXERCISES.iter().filter_map(|exercise| Some((exercise, answers.get(&exercise.name)?)));
    let bytes = header().len() + present.clone().map(|(exercise, code)| section(exercise, code).len()).sum::<usize>();
    ensure!(
        bytes as u64 <= MOST_SOURCE_BYTES,
        t!("Your answers have {bytes} bytes in all, and the limit is {most}.", bytes, most = MOST_SOURCE_BYTES)
    );
    let cells = present.map(|(exercise, code)| Cell::new(&exercise.name, None, code));
    Ok(Script::new([Cell::new("", None, &header())].into_iter().chain(cells).collect()).into())
}

/// A file's work, by exercise. Other code goes with the marker above it, or else with the function below it.
pub fn split(bytes: &[u8]) -> Result<Answers> {
    let text = decoded(bytes).replace("\r\n", "\n").replace('\r', "\n");
    let exercise = |name: &str| EXERCISES.iter().map(|exercise| &*exercise.name).find(|known| *known == name);
    let markers = pattern!(r"(?m)^# %% (\w+)(?::.*)?\n").captures_iter(&text);
    let markers = markers.filter_map(|found| Some((found.get(0)?.range(), exercise(&found[1]))));
    let markers = Vec::from_iter([(0..0, None)].into_iter().chain(markers.filter(|(_, name)| name.is_some())));

    let (header, mut answers, mut waiting) = (header(), Answers::new(), String::new());
    let given = Vec::from_iter(pieces(&header).into_iter().map(tokens));
    for (number, (marker, marked)) in markers.iter().enumerate() {
        let (end, mut owner) = (markers.get(number + 1).map_or(text.len(), |(next, _)| next.start), *marked);
        for piece in pieces(&text[marker.end..end]) {
            let tokens = tokens(piece);
            if number > 0 || !given.contains(&tokens) {
                waiting += piece;
            }
            // A trial such as `alpha = weights` defines nothing, and what has a marker stays under its own.
            let defined = defined_by(&tokens).filter(|_| tokens.len() > 3 || marked.is_none()).and_then(exercise);
            let is_unmarked = |name: &str| markers.iter().all(|(_, other)| *other != Some(name));
            if let Some(name) = defined.filter(|name| marked.is_none_or(|own| own == *name) || is_unmarked(name)) {
                owner = Some(name);
                *answers.entry(name.into()).or_default() += &std::mem::take(&mut waiting);
            }
        }
        if let Some(name) = owner {
            *answers.entry(name.into()).or_default() += &std::mem::take(&mut waiting);
        }
    }
    ensure!(!answers.is_empty(), t!("This file has no exercise in it. Choose an answers.py."));

    Ok(answers
        .into_iter()
        .map(|(name, code)| (name, code.trim_matches('\n').to_owned() + "\n"))
        .filter(|(name, code)| is_begun(name, code))
        .collect())
}

fn is_begun(name: &str, code: &str) -> bool {
    let exercise = EXERCISES.iter().find(|exercise| exercise.name == name);
    let is_starter = |starter: &String| starter.split_whitespace().eq(code.split_whitespace());
    !code.trim().is_empty() && exercise.is_some_and(|exercise| !starters(exercise).iter().any(is_starter))
}

/// In each edition.
pub fn starters(exercise: &Exercise) -> [String; 2] {
    [Language::English, Language::Chinese].map(|language| language.during(|| starter(exercise)))
}

/// In one file the later of two functions with a name hides the other, which a student cannot see from one editor.
pub fn clash(answers: &Answers, name: &str) -> Option<Fault> {
    let functions = |code| pieces(code).into_iter().map(tokens).filter(|tokens| tokens.len() > 1 && tokens[0] == "def");
    let ours = Vec::from_iter(functions(answers.get(name)?));
    // A starter hides nothing, and a later set's may have the name of a stored helper.
    answers.iter().filter(|(other, code)| *other != name && is_begun(other, code)).find_map(|(other, code)| {
        let function = functions(code).find(|theirs| ours.iter().any(|ours| ours[1] == theirs[1] && ours != theirs))?[1];
        let advice = || {
            t!(
                "`{function}` is defined here and in your answer to {other}, and all your answers make one file. Delete \
                 or rename one. An earlier exercise can be called without a copy.",
                function,
                other
            )
        };
        Some(Fault::new(|| (t!("one name for two functions"), advice())))
    })
}
