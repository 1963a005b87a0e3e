//! Mends what mdBook puts around the pages: it knows one edition, one language, and words with spaces between them.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::locale::{self, Language, t};
use crate::{read, write};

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
fn reworded(text: &str) -> String {
    let mut text = text.to_owned();
    for (english, ours) in Language::English.during(words).into_iter().zip(words()) {
        for (open, close) in [('"', '"'), ('\'', '\''), ('>', '<')] {
            text = text.replace(&format!("{open}{english}{close}"), &format!("{open}{ours}{close}"));
        }
    }
    text
}

/// Fails if a new mdBook has moved what is to be replaced.
fn patched(text: &str, old: &str, new: &str) -> Result<String> {
    ensure!(text.contains(old), "mdBook no longer writes `{old}`");
    Ok(text.replacen(old, new, 1))
}

fn edit(file: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<()> {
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
        Ok(format!("{before}<main lang=\"{}\">{text}</main>{}", locale::tag(language), reworded(after)))
    })
}

/// What mdBook's searcher does, and what `search.js` does in its place.
const SEARCH: [(&str, &str); 6] = [
    ("elasticlunr.Index.load(config.index)", "new Unspaced(config.index.documentStore.docs)"),
    ("searchterm.split(' ')", "searchindex.terms"),
    ("makeTeaser(escapeHTML(result.doc.body), searchterms)", "searchindex.teaser(result.doc.body)"),
    ("= formatSearchMetric(resultcount, searchterm)", "= searchindex.heading(resultcount, searchterm)"),
    // An input method writes without a key, and has its own use for Enter and the arrows.
    ("'keyup'", "'input'"),
    ("if (e.altKey ||", "if (e.isComposing || e.altKey ||"),
];

/// For an edition in Chinese.
pub fn scripts(out: &Path) -> Result<()> {
    edit(&out.join("book.js"), |script| Ok(reworded(script)))?;
    let ours = ["src/plot/explorer/types.js", "book/scripts/figures/words.js", "book/scripts/search.js"];
    let ours = locale::with_words(&ours.into_iter().map(read).collect::<Result<String>>()?);
    edit(&out.join("searcher.js"), |script| {
        let theirs = SEARCH.iter().try_fold(reworded(script), |script, (old, new)| patched(&script, old, new))?;
        Ok(format!("(() => {{\n{ours}\n{theirs}}})();\n"))
    })
}
