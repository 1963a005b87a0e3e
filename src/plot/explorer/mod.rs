//! One self-contained page to explore all of a model's attention.

mod data;
mod subject;

use std::path::Path;

#[cfg(feature = "language-models")]
pub(super) use self::subject::Attention;
pub(super) use self::subject::Subject;
use super::Figure;
use super::figure::{escaped, show};
use crate::error::{Error, Result};
use crate::locale::t;
use crate::parts::{AttentionKind, Head};
use crate::translate::Explanation;
use crate::whole_file::write_whole;

/// These share one scope.
const SCRIPTS: [&str; 6] = [
    include_str!("types.js"),
    include_str!("dom.js"),
    include_str!("guide.js"),
    include_str!("arithmetic.js"),
    include_str!("picture.js"),
    include_str!("element.js"),
];

/// The explorer. It shows itself as a cell's last value, and saves as a page that needs no network.
#[derive(Clone, PartialEq, Eq)]
#[must_use = "a page shows only as a cell's last value, with no semicolon after it"]
pub struct Page {
    fragment: String,
    language: &'static str,
    title: &'static str,
}

/// A page on which to pick any head, point at a token, open one query's arithmetic, and save a picture.
pub fn explorer(explanation: &Explanation) -> Result<Page> {
    explorer_from(explanation, explanation.most_telling_head(AttentionKind::Cross))
}

/// The [`explorer`], open at this head.
pub fn explorer_from(explanation: &Explanation, first: Head) -> Result<Page> {
    page(&Subject::of(explanation), first, &super::head(explanation, first)?)
}

pub(super) fn page(subject: &Subject, first: Head, still: &Figure) -> Result<Page> {
    // Between single quotes, JSON's many double ones need no escape.
    let data = escaped(&data::data(subject, first)?.to_string()).replace("&quot;", "\"").replace('\'', "&#39;");
    let still = still.html();
    let script = SCRIPTS.concat().replace("/* style.css */", include_str!("style.css"));
    // Where the script cannot run, the element stays an unknown tag and its children show.
    let why =
        t!("This is a still picture, because scripts are off. In a notebook, run the cell to explore every head.");
    let language = data::language();
    let fragment = format!(
        "<attention-explorer lang=\"{language}\" data-lm-suppress-shortcuts=\"true\" data-attention='{data}'>\
         {still}<p>{why}</p></attention-explorer>\n<script>(() => {{\n{script}}})();</script>"
    );
    Ok(Page { fragment, language, title: t!("Attention explorer") })
}

impl Page {
    /// The whole HTML document.
    pub fn html(&self) -> String {
        let Self { fragment, language, title } = self;
        format!(
            "<!DOCTYPE html>\n<html lang=\"{language}\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
             <meta name=\"color-scheme\" content=\"light dark\"><style>body{{margin:0}}</style>\
             <link rel=\"icon\" href=\"data:,\"><title>{title}</title></head><body>\n{fragment}\n</body></html>\n"
        )
    }

    /// Writes the page to a file, replacing any that is there.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_whole(path.as_ref(), self.html()).map_err(Error::io(path.as_ref()))
    }

    /// Called by the notebook kernel for a cell's last value.
    pub fn evcxr_display(&self) {
        show(&self.fragment);
    }
}

impl std::fmt::Debug for Page {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Page({} bytes; to see it, end the cell with it, after a `?`)", self.fragment.len())
    }
}
