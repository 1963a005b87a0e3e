//! Checks the book's exercises with the program's own cases, judge and words. A question and its answer are JSON.

#[cfg(target_family = "wasm")]
mod browser;
mod file;
#[cfg(target_family = "wasm")]
#[path = "../../live/src/message.rs"]
mod message;
pub mod sets;

/// The part of the program that needs no process and no file.
#[path = "../../../tools/classroom"]
#[allow(dead_code, reason = "some of it serves only answers in Rust, or a teacher's exercises")]
mod classroom {
    pub mod answer;
    pub mod catalogue;
    pub mod code;
    pub mod language;
    pub mod own;
    pub mod wording;
    pub mod check {
        pub mod assistant_cases;
        pub mod case;
        pub mod cases;
        pub mod example;
        pub mod fault;
        pub mod finale;
        pub mod language_cases;
        pub mod numpy;
        pub mod output;
        pub mod panics;
        pub mod trial;
        pub mod troubles;
    }
    pub mod python {
        pub mod script;
        pub mod starter;
    }
    pub(crate) use code::pattern;
}

mod embedded {
    static ASSIGNMENTS: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/../../assignments");

    pub fn text(path: &str) -> &'static str {
        let file = path.strip_prefix("assignments/").and_then(|path| ASSIGNMENTS.get_file(path));
        file.and_then(|file| file.contents_utf8()).unwrap_or_else(|| panic!("{path} is not embedded"))
    }
}

mod locale {
    use transformer_steps::locale::Catalogue;
    pub use transformer_steps::locale::{Language, t};

    pub static CATALOGUE: Catalogue = Catalogue::new(&[
        include_str!("../../../locales/zh/messages/classroom.po"),
        include_str!("../../../locales/zh/messages/assignments.po"),
        include_str!("../../../locales/zh/book.po"),
    ]);
}

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use transformer_steps::prelude::Translator;

use crate::classroom::catalogue::{self, EXERCISES};
pub use crate::classroom::check::numpy::Interpreter;
use crate::classroom::check::numpy::{Modules, NumPy};
use crate::classroom::check::trial::Trial;
use crate::classroom::check::{cases, finale};
use crate::file::Answers;
use crate::locale::{Language, t};

#[derive(Deserialize)]
struct Question {
    language: Language,
    #[serde(flatten)]
    task: Task,
}

#[derive(Deserialize)]
#[serde(tag = "task", rename_all = "snake_case")]
enum Task {
    Check { name: String, seed: u32, answers: Answers },
    Finale { sentence: String, answers: Answers },
    Split { bytes: Vec<u8> },
}

/// What the task gives, or `problem`, a message for the reader.
pub fn answer(question: &[u8], python: &dyn Interpreter) -> Value {
    let answer = serde_json::from_slice(question).map_err(Into::into);
    let answer = answer.and_then(|Question { language, task }| language.during(|| work_out(task, python)));
    answer.unwrap_or_else(|error| json!({ "problem": error.to_string() }))
}

fn work_out(task: Task, python: &dyn Interpreter) -> Result<Value> {
    let numpy = NumPy { python, modules: &Modules::new() };
    match task {
        Task::Check { name, seed, answers } => {
            let trial = Trial::new(catalogue::find(&name)?, cases::cases(&name, seed.into())?);
            let checked = || Ok::<_, anyhow::Error>(numpy.faults(&[(&trial, &file::script(&answers)?)])?.remove(0));
            let Some(fault) = file::clash(&answers, &name).map_or_else(checked, |clash| Ok(Some(clash)))? else {
                return Ok(json!({ "fault": null }));
            };
            let (text, heading) = (fault.detail.text(), t!("It printed:\n{printed}", printed = ""));
            let (detail, printed) = text.split_at(text.find(&heading).map_or(text.len(), |at| at + heading.len()));
            Ok(json!({ "fault": { "name": fault.name.text(), "detail": detail.trim_end(), "printed": printed } }))
        }
        Task::Finale { sentence, answers } => {
            // `Translator::phrasebook` would bring the other direction's weights too.
            let translator = Translator::from_bytes(
                "zh-en",
                include_bytes!("../../../models/zh-en/model.json"),
                include_bytes!("../../../models/zh-en/model.safetensors"),
            )?;
            let script = file::script(&answers)?;
            let needed = EXERCISES.iter().filter(|exercise| exercise.is_default());
            let parts = Vec::from_iter(needed.map(|exercise| (exercise, &script)));
            let done = finale::translate(&translator, &sentence, |inputs| {
                numpy.run("finale", &parts, vec![inputs], finale::SECONDS)
            })?;
            Ok(json!({ "translation": done.translation, "svg": done.figure.svg(), "notes": done.notes }))
        }
        Task::Split { bytes } => Ok(json!({ "answers": file::split(&bytes)? })),
    }
}
