//! Words for more than one reader. A teacher and a student may read the same note, each in their own language.

use std::fmt::{self, Display};

use super::pattern;
use crate::locale::{CATALOGUE, Language, t};

/// A message in every language. It is shown in the one that is current then, and is sorted by its English.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Phrase {
    english: String,
    chinese: String,
}

impl Phrase {
    /// `words` runs once in each language.
    pub fn of<T: Into<String>>(words: impl Fn() -> T) -> Self {
        let [english, chinese] = [Language::English, Language::Chinese].map(|language| language.during(&words).into());
        Self { english, chinese }
    }

    /// What programs key on.
    pub fn english(&self) -> &str {
        &self.english
    }

    pub fn text(&self) -> &str {
        match Language::current() {
            Language::English => &self.english,
            Language::Chinese => &self.chinese,
        }
    }

    /// For a reader who is shown the English too. None if that is all that they need.
    pub fn translation(&self) -> Option<&str> {
        Some(self.text()).filter(|text| *text != self.english)
    }

    /// The text, with this in place of its English.
    pub fn within(&self, text: &str) -> String {
        text.replace(&self.english, self.text())
    }
}

impl Display for Phrase {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.text())
    }
}

/// Names, with commas between them.
pub fn listed(names: impl IntoIterator<Item = impl Display>) -> String {
    joined(names, t!(", "))
}

/// Notes, with semicolons between them.
pub fn clauses(notes: impl IntoIterator<Item = impl Display>) -> String {
    joined(notes, t!("; "))
}

fn joined(items: impl IntoIterator<Item = impl Display>, between: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(between)
}

/// In a terminal's cells.
pub fn width(text: &str) -> usize {
    text.chars().map(|c| if c >= '\u{2e80}' { 2 } else { 1 }).sum()
}

/// A run of `///` or `//!` lines is one text, as `locales/tool/assignments.py` cuts them.
pub fn with_comments_translated(code: &str) -> String {
    let translated = |run: &regex::Captures| {
        let english = pattern!("(?m)^//[/!] ?").replace_all(&run[0], "");
        let line = |line: &str| format!("{} {line}", &run[1]).trim_end().to_owned() + "\n";
        CATALOGUE.text(english.trim_end()).lines().map(line).collect::<String>()
    };
    pattern!(r"(?m)(?:^(//[/!]).*\n)+").replace_all(code, translated).into_owned()
}

/// The first lines of a student's text, with nothing that could steer a terminal.
pub fn excerpt(text: &str, lines: usize) -> String {
    let tame = |line: &str| line.chars().filter(|c| !c.is_control()).take(200).collect::<String>();
    text.trim_end().lines().take(lines).map(tame).collect::<Vec<_>>().join("\n")
}
