//! The language of figures and messages. The English stands in the code, and is the key to a gettext catalogue.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::OnceLock;

/// A language that the course has an edition in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub enum Language {
    /// `en`
    #[default]
    #[serde(rename = "en")]
    English,
    /// `zh`: Simplified Chinese.
    #[serde(rename = "zh")]
    Chinese,
}

static CHOSEN: OnceLock<Language> = OnceLock::new();

thread_local! {
    static IN_THIS_THREAD: Cell<Option<Language>> = const { Cell::new(None) };
}

impl Language {
    /// A notebook's cells share their environment, and no static.
    pub const VARIABLE: &str = "TRANSFORMER_STEPS_LANGUAGE";

    /// `en` or `zh`.
    pub fn code(self) -> &'static str {
        if self == Self::Chinese { "zh" } else { "en" }
    }

    /// This thread's, or else the program's, or else the environment's.
    pub fn current() -> Self {
        let from_environment = || std::env::var(Self::VARIABLE).ok()?.parse().ok();
        IN_THIS_THREAD.get().or(CHOSEN.get().copied()).or_else(from_environment).unwrap_or_default()
    }

    /// Makes it the whole program's. The first choice stands.
    pub fn choose(self) {
        CHOSEN.get_or_init(|| self);
    }

    /// Makes it this thread's while `work` runs.
    pub fn during<T>(self, work: impl FnOnce() -> T) -> T {
        let before = IN_THIS_THREAD.replace(Some(self));
        let result = work();
        IN_THIS_THREAD.set(before);
        result
    }
}

impl std::str::FromStr for Language {
    type Err = &'static str;

    fn from_str(code: &str) -> Result<Self, Self::Err> {
        match code.to_lowercase().replace('_', "-").as_str() {
            "en" => Ok(Self::English),
            "zh" | "zh-cn" | "zh-hans" => Ok(Self::Chinese),
            _ => Err("the languages are en (English) and zh (简体中文)"),
        }
    }
}

/// The Chinese of one crate's messages. It is read when first needed.
pub struct Catalogue {
    files: &'static [&'static str],
    chinese: OnceLock<BTreeMap<String, String>>,
}

pub(crate) static CATALOGUE: Catalogue = Catalogue::new(&[
    include_str!("../locales/zh/messages/explorer.po"),
    include_str!("../locales/zh/messages/library.po"),
]);

impl Catalogue {
    /// From the text of PO files.
    pub const fn new(files: &'static [&'static str]) -> Self {
        Self { files, chinese: OnceLock::new() }
    }

    /// Each English text, and its Chinese.
    pub fn chinese(&self) -> &BTreeMap<String, String> {
        self.chinese.get_or_init(|| {
            let mut chinese = BTreeMap::new();
            for file in self.files {
                let file = polib::po_file::parse_from_reader(file.as_bytes()).expect("a catalogue is a PO file");
                for message in file.messages().filter(|message| message.is_translated() && !message.is_fuzzy()) {
                    chinese.extend(message.msgstr().map(|text| (message.msgid().to_owned(), text.to_owned())));
                }
            }
            chinese
        })
    }

    /// In the current language. A text that the catalogue lacks, such as a teacher's own, stays as it is.
    pub fn text<'a>(&'a self, english: &'a str) -> &'a str {
        match Language::current() {
            Language::English => english,
            Language::Chinese => self.chinese().get(english).map_or(english, String::as_str),
        }
    }

    /// The [`text`](Self::text), with each `{name}` replaced by its value. Braces in a value stay as they are.
    pub fn filled(&self, english: &str, values: &[(&str, &dyn Display)]) -> String {
        let mut pieces = self.text(english).split('{');
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |text, piece| {
            let (name, rest) = piece.split_once('}').unwrap_or_default();
            match values.iter().find(|(known, _)| *known == name) {
                Some((_, value)) => format!("{text}{value}{rest}"),
                None => format!("{text}{{{piece}"),
            }
        })
    }
}

/// `t!("key i")` is a `&str`, and `t!("block {block}, head {n}", block, n = head + 1)` a `String`, in the current
/// language. It reads the [`Catalogue`] that the calling crate has at `locale::CATALOGUE`.
#[macro_export]
#[expect(clippy::crate_in_macro_def, reason = "each crate has a catalogue of its own")]
macro_rules! translated {
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
    ($english:literal $(,)?) => { crate::locale::CATALOGUE.text($english) };
    ($english:literal, $($name:ident $(= $value:expr)?),+ $(,)?) => {{
        // The compiler sees to it that the names and the placeholders agree.
        const _: fn() -> String = || format!($english, $($name = 0),+);
        crate::locale::CATALOGUE.filled($english, &[$((stringify!($name), &$crate::translated!(@value $name $($value)?))),+])
    }};
}
pub use translated as t;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_never_taken_for_a_placeholder() {
        let filled = CATALOGUE.filled("{a} and {b}, {c", &[("a", &"{b}"), ("b", &2)]);
        assert_eq!(filled, "{b} and 2, {c");
    }
}
