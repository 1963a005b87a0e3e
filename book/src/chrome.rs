//! Mends what mdBook puts around the pages: it knows one edition, and one language.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::locale::{self, Language, t};
use crate::{packages, search, write};

/// mdBook's own words.
fn words() -> Vec<&'static str> {
    vec![
        t!("Keyboard shortcuts"),
        t!("Press <kbd>←</kbd> or <kbd>→</kbd> to navigate between chapters"),
        t!("Press <kbd>S</kbd> or <kbd>/</kbd> to search in the book"),
        t!("Press <kbd>?</kbd> to show this help"),
        t!("Press <kbd>Esc</kbd> to hide this help"),
        t!("Table of contents"),
        t!("Toggle Table of Contents"),
        t!("Change theme"),
        t!("Themes"),
        t!("Auto"),
        t!("Light"),
        t!("Rust"),
        t!("Coal"),
        t!("Navy"),
        t!("Ayu"),
        t!("Search (`/`)"),
        t!("Toggle Searchbar"),
        t!("Search this book ..."),
        t!("Search Result Teaser"),
        t!("Print this book"),
        t!("Git repository"),
        t!("Page navigation"),
        t!("Previous chapter"),
        t!("Next chapter"),
        t!("Copy to clipboard"),
        t!("Copied!"),
        t!("Clipboard error!"),
        t!("Show hidden lines"),
        t!("Hide lines"),
    ]
}

/// Only a whole string or a whole element's text is replaced.
pub fn reworded(text: &str) -> String {
    let mut text = text.to_owned();
    for (english, ours) in Language::English.during(words).into_iter().zip(words()) {
        for (open, close) in [('"', '"'), ('\'', '\''), ('>', '<')] {
            text = text.replace(&format!("{open}{english}{close}"), &format!("{open}{ours}{close}"));
        }
    }
    text
}

/// Fails if a new mdBook has moved what is to be replaced.
pub fn patched(text: &str, old: &str, new: &str) -> Result<String> {
    ensure!(text.contains(old), "mdBook no longer writes `{old}`");
    Ok(text.replacen(old, new, 1))
}

pub fn edit(file: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<()> {
    let changed = fs::read_to_string(file).map_err(Into::into).and_then(|text| change(&text));
    write(file, changed.with_context(|| format!("cannot mend {}", file.display()))?)
}

/// Gives a page its words and its switch. `language` is that of its text.
pub fn page(out: &Path, page: &str, language: Language) -> Result<()> {
    edit(&out.join(page), |html| {
        let (before, rest) = html.split_once("<main>").context("it has no <main>")?;
        let (text, after) = rest.rsplit_once("</main>").context("it has no </main>")?;
        let buttons = "<div class=\"right-buttons\">";
        let before = patched(&reworded(before), buttons, &format!("{buttons}{}", locale::switch(page)))?;
        let skip = format!("<body><a class=\"skip\" href=\"#text\">{}</a>", t!("Skip to the text"));
        let before = patched(&before, "<body>", &skip)?;
        let after: String =
            reworded(after).split_inclusive('\n').filter(|line| !line.contains("elasticlunr")).collect();
        Ok(format!("{before}<main id=\"text\" lang=\"{}\">{text}</main>{after}", locale::tag(language)))
    })
}

pub fn scripts(out: &Path) -> Result<()> {
    edit(&out.join("book.js"), |script| Ok(reworded(script)))?;
    search::build(out)?;
    ["book.js", "searcher.js", "course.js"].iter().try_for_each(|name| packages::minify(&out.join(name)))
}
