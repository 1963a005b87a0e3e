//! Puts `scripts/search.js` in the place of mdBook's search, which needs spaces between words and knows no synonyms.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::chrome::{edit, patched, reworded};
use crate::listings::Listings;
use crate::{locale, read};

const GLOSSARY: &str = "docs/notation.md";

/// What mdBook's searcher does, and what it does now.
const CHANGES: [(&str, &str); 7] = [
    (" || !elasticlunr", ""),
    ("elasticlunr.Index.load(config.index)", "new Search(config.index.documentStore.docs, doc_urls)"),
    ("searchterm.split(' ')", "searchindex.terms"),
    ("makeTeaser(escapeHTML(result.doc.body), searchterms)", "searchindex.teaser(result.doc.body)"),
    ("= formatSearchMetric(resultcount, searchterm)", "= searchindex.heading(resultcount, searchterm)"),
    // An input method writes without a key, and has its own use for Enter and the arrows.
    ("'keyup'", "'input'"),
    ("if (e.altKey ||", "if (e.isComposing || e.altKey ||"),
];

/// Each row's names, and the address of the passage that teaches them.
fn glossary() -> Result<Value> {
    let (text, mut links) = (read(GLOSSARY)?, Listings::on("index.md", GLOSSARY));
    let table = text.split("\n## ").find(|section| section.starts_with("Glossary")).context("there is no glossary")?;
    let entry = |row: &str| {
        let (names, link) =
            row.rsplit_once("| [").with_context(|| format!("{GLOSSARY}: this row has no link: {row}"))?;
        let names: Vec<&str> = names.split(['|', ',', '、']).map(str::trim).filter(|name| !name.is_empty()).collect();
        Ok(json!([names, links.address(link.split(['(', ')']).nth(1).unwrap_or_default())?]))
    };
    table.lines().filter(|line| line.starts_with('|')).skip(2).map(entry).collect()
}

pub fn build(out: &Path) -> Result<()> {
    let ours = locale::speaking("book/scripts/search.js")?;
    edit(&out.join("searcher.js"), |script| {
        let theirs = CHANGES.iter().try_fold(reworded(script), |script, (old, new)| patched(&script, old, new))?;
        Ok(format!("(() => {{\n{ours}\n{theirs}}})();\n"))
    })?;
    let glossary = glossary()?;
    edit(&out.join("searchindex.js"), |index| Ok(format!("{index}\nwindow.glossary = {glossary};\n")))?;
    Ok(std::fs::remove_file(out.join("elasticlunr.min.js"))?)
}
