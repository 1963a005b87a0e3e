//! The editions: their words, and which of the repository's files each is made from.

use anyhow::Result;
use transformer_steps::locale::Catalogue;
pub use transformer_steps::locale::Language;
pub use transformer_steps::locale::t;

use crate::{read, source};

pub const EDITIONS: [Language; 2] = [Language::English, Language::Chinese];

/// The live figures share the explorer's views, and so its words.
pub static CATALOGUE: Catalogue =
    Catalogue::new(&[include_str!("../../locales/zh/messages/explorer.po"), include_str!("../../locales/zh/book.po")]);

/// As HTML names it.
pub fn tag(language: Language) -> &'static str {
    match language {
        Language::English => "en",
        Language::Chinese => "zh-CN",
    }
}

/// A link from a page of the current edition to the same page of the other.
pub fn switch(page: &str) -> String {
    let (other, name) = match Language::current() {
        Language::English => (Language::Chinese, "中文"),
        Language::Chinese => (Language::English, "English"),
    };
    let (up, code, tag) = ("../".repeat(page.split('/').count()), other.code(), tag(other));
    let page = crate::markdown::escaped(page);
    format!("<a class=\"switch\" href=\"{up}{code}/{page}\" lang=\"{tag}\" hreflang=\"{tag}\">{name}</a>")
}

/// The file that stands for an English one in the current edition: its translation, if it has one.
pub fn version(english: &str) -> String {
    let code = Language::current().code();
    let translation = match english.rsplit_once('/') {
        Some((folder, name)) => format!("{folder}/{code}/{name}"),
        None => english.replace(".md", &format!(".{code}.md")),
    };
    if source(&translation).exists() { translation } else { english.to_owned() }
}

/// The English file that this one translates, or else itself.
pub fn original(path: &str) -> String {
    path.split('/').filter(|&folder| folder != "zh").collect::<Vec<_>>().join("/").replace(".zh.md", ".md")
}

/// The script at `path`, after what it needs to call `t`.
pub fn speaking(path: &str) -> Result<String> {
    let paths = ["src/plot/explorer/types.js", "book/scripts/figures/words.js", path];
    Ok(with_words(&paths.into_iter().map(read).collect::<Result<String>>()?))
}

/// A script, with its placeholder filled by the current language and the messages that it uses.
pub fn with_words(script: &str) -> String {
    let pairs = CATALOGUE.chinese().keys().map(|english| (english, CATALOGUE.text(english)));
    let used =
        pairs.filter(|(english, text)| english != text && script.contains(&serde_json::json!(english).to_string()));
    let words: std::collections::BTreeMap<_, _> = used.collect();
    let edition = serde_json::json!({ "language": Language::current(), "words": words });
    script.replace("/* edition */ { language: \"en\", words: {} }", &edition.to_string())
}
