//! Between the book's editors, one for each exercise, and the one `answers.py` that they make.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::classroom::catalogue::EXERCISES;
use crate::classroom::code::{MOST_SOURCE_BYTES, decoded};
use crate::classroom::pattern;
use crate::classroom::python::script::{Cell, Script, defined_by, pieces, tokens};
use crate::classroom::python::starter::{header, section, starter};
use crate::locale::t;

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
            // A trial such as `alpha = weights` defines nothing.
            if let Some(name) = defined_by(&tokens).filter(|_| tokens.len() > 3 || marked.is_none()).and_then(exercise)
            {
                owner = Some(name);
                *answers.entry(name.into()).or_default() += &std::mem::take(&mut waiting);
            }
        }
        if let Some(name) = owner {
            *answers.entry(name.into()).or_default() += &std::mem::take(&mut waiting);
        }
    }
    ensure!(!answers.is_empty(), t!("This file has no exercise in it. Choose an answers.py."));

    let mut begun = Answers::new();
    for exercise in EXERCISES.iter() {
        let Some(code) = answers.get(&exercise.name).map(|code| code.trim_matches('\n').to_owned() + "\n") else {
            continue;
        };
        let comments = |code: &str| code.matches('#').count();
        let is_starter = tokens(&code) == exercise.python_tokens() && comments(&code) == comments(&starter(exercise));
        begun.extend((!is_starter && !code.trim().is_empty()).then(|| (exercise.name.clone(), code)));
    }
    Ok(begun)
}
