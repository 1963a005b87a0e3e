//! Where a page's links lead. A file that is no page of the book is shown at the foot of the page that links to it.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::locale::{Language, original, t, version};
use crate::markdown::{self, escaped};
use crate::notebook::{self, fenced};
use crate::{read, source};

pub struct Listings {
    /// The page in the book, and the repository's file that its links are written for.
    page: String,
    from: String,
    paths: Vec<String>,
}

fn anchor(path: &str) -> String {
    path.replace(['/', '.'], "-")
}

/// The path that a link in the file `from` names.
fn resolved(from: &str, link: &str) -> String {
    let mut path: Vec<&str> = from.split('/').collect();
    path.pop();
    for step in link.split('/').filter(|step| !step.is_empty()) {
        if step != ".." || path.pop().is_none() {
            path.push(step);
        }
    }
    path.join("/")
}

/// The link from one path to another.
fn relative(from: &str, to: &str) -> String {
    match (from.split_once('/'), to.split_once('/')) {
        (Some((ours, from)), Some((theirs, to))) if ours == theirs => relative(from, to),
        _ => "../".repeat(from.matches('/').count()) + to,
    }
}

/// A link may name an English heading. The translation has its headings in the same order.
fn translated_heading(path: &str, id: &str) -> Result<String> {
    let ids = |path: &str| {
        let text = if path.ends_with(".ipynb") { notebook::markdown(&notebook::open(path)?) } else { read(path)? };
        anyhow::Ok(markdown::heading_ids(&text))
    };
    let (theirs, ours) = (ids(&original(path))?, ids(&version(&original(path)))?);
    Ok(theirs.iter().zip(ours).find(|(theirs, _)| *theirs == id).map_or(id.to_owned(), |(_, ours)| ours))
}

impl Listings {
    pub fn on(page: &str, from: &str) -> Self {
        Self { page: page.replace(".md", ".html"), from: from.into(), paths: Vec::new() }
    }

    pub fn address(&mut self, link: &str) -> Result<String> {
        let (file, heading) = link.split_once('#').map_or((link, None), |(file, heading)| (file, Some(heading)));
        let mut path = resolved(&self.from, file);
        ensure!(file.ends_with(".html") || source(&path).exists(), "it links to {link}, which does not exist");
        let english = original(&path);
        let page = match Path::new(file).extension().and_then(|ending| ending.to_str()) {
            Some("ipynb") => english.replace(".ipynb", ".html"),
            Some("md") => english.replace("README.md", "about.md").replace(".md", ".html"),
            Some("html" | "svg" | "png") => english.clone(),
            _ if english == "images" => "pictures.html".into(),
            _ => {
                if source(&path).is_dir() {
                    path += "/mod.rs";
                }
                let address = format!("{}#{}", relative(&self.page, &self.page), anchor(&path));
                if !self.paths.contains(&path) {
                    self.paths.push(path);
                }
                return Ok(address);
            }
        };
        // A link leaves its edition for a Chinese file, or for the page's own English.
        let edition = match (path == english, path == original(&self.from)) {
            (false, _) => Language::Chinese,
            (true, true) if path != self.from => Language::English,
            _ => Language::current(),
        };
        let from = format!("{}/{}", Language::current().code(), self.page);
        let address = relative(&from, &format!("{}/{page}", edition.code()));
        Ok(match heading {
            Some(id) if file.ends_with(".md") || file.ends_with(".ipynb") => {
                format!("{address}#{}", edition.during(|| translated_heading(&path, id))?)
            }
            Some(id) => format!("{address}#{id}"),
            None => address,
        })
    }

    /// A lesson's steps and models stand open, and the rest are folded.
    pub fn markdown(&self) -> Result<String> {
        let mut markdown = if self.paths.is_empty() { String::new() } else { format!("\n\n## {}", t!("The files")) };
        for path in &self.paths {
            let is_taught = path.starts_with("src/steps/") || path.starts_with("src/models/");
            let open = if is_taught && self.page.starts_with("notebooks/") { " open" } else { "" };
            let language = [(".rs", "rust"), (".py", "python")].into_iter().find(|(ending, _)| path.ends_with(ending));
            let code = fenced(language.map_or("text", |(_, language)| language), &read(path)?);
            let (name, id) = (escaped(path), escaped(&anchor(path)));
            markdown += &format!(
                "\n\n<details class=\"file\"{open}><summary>{name}</summary><div id=\"{id}\">\n\n{code}\n\n</div></details>"
            );
        }
        Ok(markdown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_stays_in_its_edition_unless_it_names_the_other() {
        let address = |page, from, link| Listings::on(page, from).address(link).unwrap();
        assert_eq!(address("about.md", "README.md", "README.zh.md"), "../zh/about.html");
        Language::Chinese.during(|| {
            assert_eq!(address("about.md", "README.zh.md", "README.md"), "../en/about.html");
            assert_eq!(address("docs/lab.md", "docs/zh/lab.md", "../../images/zh/mask.svg"), "../images/mask.svg");
            assert_eq!(address("docs/lab.md", "docs/zh/lab.md", "../t5.md"), "t5.html");
            assert_eq!(address("docs/t5.md", "docs/t5.md", "notation.md#glossary"), "notation.html#术语表");
        });
    }
}
