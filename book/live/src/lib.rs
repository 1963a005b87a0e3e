//! Works out what the book's live figures show. A question and its answer are JSON, and an answer depends on its
//! question alone. `book/scripts/` has a view of the same name for each figure.

#[cfg(target_family = "wasm")]
mod browser;
mod files;
mod head;
mod input;
mod low_rank;
mod merges;
#[cfg(target_family = "wasm")]
mod message;
mod order;
mod playground;
mod sampling;
mod sentences;
mod training;
mod views;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use transformer_steps::locale::Language;

use crate::files::{Files, Missing};

mod locale {
    use transformer_steps::locale::Catalogue;
    pub use transformer_steps::locale::t;

    pub static CATALOGUE: Catalogue = Catalogue::new(&[include_str!("../../../locales/zh/live.po")]);
}

/// Any question may name the language of its answer's words.
#[derive(Deserialize)]
struct Reader {
    #[serde(default)]
    language: Language,
}

#[derive(Deserialize)]
#[serde(tag = "figure", rename_all = "snake_case")]
enum Question {
    Head(head::Question),
    Order(order::Question),
    Sentences(sentences::Question),
    Playground(playground::Question),
    Training(training::Question),
    Merges(merges::Question),
    Sampling(sampling::Question),
    LowRank(low_rank::Question),
}

/// What is too slow to make again for each question.
#[derive(Default)]
pub struct Figures {
    files: Files,
    translators: playground::Translators,
    stacks: sentences::Stacks,
    run: Option<training::Run>,
    lines: Option<merges::Lines>,
}

impl Figures {
    /// The figure's numbers; or `problem`, a message for the reader; or `needs`, a file to [`give`](Self::give) first.
    pub fn answer(&mut self, question: &[u8]) -> Value {
        let language = serde_json::from_slice(question).map_or(Language::English, |Reader { language }| language);
        language.during(|| self.work_out(question)).unwrap_or_else(|error| match error.downcast_ref() {
            Some(Missing(path)) => json!({ "needs": path }),
            None => json!({ "problem": error.to_string() }),
        })
    }

    /// Hands over the file that the last answer needed.
    pub fn give(&mut self, content: Vec<u8>) {
        self.files.give(content);
    }

    fn work_out(&mut self, question: &[u8]) -> Result<Value> {
        match serde_json::from_slice(question)? {
            Question::Head(question) => head::answer(question),
            Question::Order(question) => order::answer(&question),
            Question::Sentences(question) => {
                sentences::answer(&question, &mut self.files, &mut self.translators, &mut self.stacks)
            }
            Question::Playground(question) => playground::answer(&question, &mut self.files, &mut self.translators),
            Question::Training(question) => training::answer(&question, &mut self.run),
            Question::Merges(question) => merges::answer(&question, self.lines.get_or_insert_with(merges::Lines::new)),
            Question::Sampling(question) => sampling::answer(&question, &mut self.files),
            Question::LowRank(question) => low_rank::answer(&question),
        }
    }
}
