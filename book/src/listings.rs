//! Where a page's links lead. A file that is no page of the book is shown at the foot of the page that links to it.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::markdown::escaped;
use crate::notebook::fenced;
use crate::{read, source};

pub struct Listings {
    /// The page's folder in the repository, and its name in the book.
    folder: String,
    name: String,
    paths: Vec<String>,
}

fn anchor(path: &str) -> String {
    path.replace(['/', '.'], "-")
}

impl Listings {
    pub fn on(page: &str) -> Self {
        let (folder, name) = page.rsplit_once('/').unwrap_or(("", page));
        Self { folder: folder.into(), name: name.replace(".md", ".html"), paths: Vec::new() }
    }

    pub fn address(&mut self, link: &str) -> Result<String> {
        let (file, _) = link.split_once('#').unwrap_or((link, ""));
        let mut path = match file.strip_prefix("../") {
            None if !self.folder.is_empty() => format!("{}/{file}", self.folder),
            from_the_root => from_the_root.unwrap_or(file).to_owned(),
        };
        ensure!(file.ends_with(".html") || source(&path).exists(), "it links to {link}, which does not exist");
        match Path::new(file).extension().and_then(|ending| ending.to_str()) {
            Some("ipynb") => return Ok(link.replace(".ipynb", ".html")),
            Some("md") => return Ok(link.replace("README.md", "about.md").replace(".md", ".html")),
            Some("html" | "svg" | "png") => return Ok(link.to_owned()),
            _ if path == "images" => return Ok(link.replace("images", "pictures.html")),
            _ if source(&path).is_dir() => path += "/mod.rs",
            _ => {}
        }
        let address = format!("{}#{}", self.name, anchor(&path));
        if !self.paths.contains(&path) {
            self.paths.push(path);
        }
        Ok(address)
    }

    /// A lesson's steps and models stand open, and the rest are folded.
    pub fn markdown(&self) -> Result<String> {
        let mut markdown = String::from(if self.paths.is_empty() { "" } else { "\n\n## The files" });
        for path in &self.paths {
            let is_taught = path.starts_with("src/steps/") || path.starts_with("src/models/");
            let open = if is_taught && self.folder == "notebooks" { " open" } else { "" };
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
