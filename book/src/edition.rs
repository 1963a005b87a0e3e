//! The book in one language: lays out its pages as the repository does, and hands them to mdBook.

use std::path::Path;

use anyhow::{Context, Result};
use mdbook_driver::MDBook;
use mdbook_driver::config::Config;

use crate::listings::Listings;
use crate::markdown::{self, rewritten};
use crate::notebook::{self, Cell};
use crate::{copy, list, read, slides, write};

/// Each part, and the lesson that begins it.
const PARTS: [(&str, &str); 4] = [("00", "Attention"), ("06", "The model"), ("11", "Learning"), ("17", "GPT and BERT")];

/// The sources that mdBook is given.
struct Draft<'a> {
    folder: &'a Path,
}

impl Draft<'_> {
    /// Returns the page's line in the contents.
    fn page(&self, path: &str, text: &str) -> Result<String> {
        let mut listings = Listings::on(path);
        let page = rewritten(text, |link| listings.address(link)).with_context(|| format!("cannot make {path}"))?;
        write(&self.folder.join(path), page + &listings.markdown()?)?;
        Ok(format!("- [{}]({path})\n", markdown::title(text).with_context(|| format!("{path} has no title"))?))
    }

    fn lesson(&self, path: &str, language: &str) -> Result<String> {
        let cells = notebook::cells(&read(path)?).with_context(|| format!("cannot read {path}"))?;
        let (stem, name) = (path.trim_end_matches(".ipynb"), path.trim_start_matches("notebooks/"));
        let name = markdown::escaped(name.trim_end_matches(".ipynb"));
        let text = cells.iter().map(Cell::markdown).collect::<Vec<_>>().join("\n\n");
        let bar = read(&format!("book/pages/{language}/lesson-bar.html"))?.replace("{{name}}", &name);
        let page = format!("{stem}.md");
        let line = self.page(&page, &text.replacen('\n', &format!("\n\n{bar}\n"), 1))?;

        let mut listings = Listings::on(&page);
        let deck = slides::deck(&cells, |link| listings.address(link))?;
        let title = markdown::escaped(markdown::title(&text).unwrap_or_default());
        let frame = read(&format!("book/pages/{language}/slides.html"))?;
        let frame = frame.replace("{{title}}", &title).replace("{{name}}", &name);
        write(&self.folder.join(format!("{stem}-slides.html")), frame.replace("{{slides}}", &deck))?;
        copy(path, &self.folder.join(path))?;
        Ok(line)
    }
}

pub fn build(language: &str, repository: Option<&str>, out: &Path) -> Result<()> {
    let root = tempfile::tempdir()?;
    let draft = Draft { folder: &root.path().join("src") };
    let own = |name: &str| read(&format!("book/pages/{language}/{name}"));

    let mut lessons = String::new();
    for path in list("notebooks", ".ipynb")? {
        let part = PARTS.iter().find(|(first, _)| path.starts_with(&format!("notebooks/{first}")));
        lessons.extend(part.map(|(_, name)| format!("\n# {name}\n\n")));
        lessons += &draft.lesson(&path, language)?;
    }
    let contents = lessons.replace("\n# ", "\n### ").replace(".md)", ".ipynb)");
    draft.page("index.md", &own("index.md")?.replace("{{lessons}}", &contents))?;
    let playground = draft.page("playground.md", &own("playground.md")?)?;

    let readme = read("README.md")?;
    let mut manual = draft.page("about.md", &readme.replacen("# transformer-steps", "# Install and run", 1))?;
    let mut docs = list("docs", ".md")?;
    // The README ends with a table of them.
    docs.sort_by_key(|path| readme.rfind(path));
    for path in docs {
        manual += &draft.page(&path, &read(&path)?)?;
    }
    let drawings = list("images", ".svg")?.into_iter().filter(|path| !path.contains("map-"));
    let gallery: String = drawings.map(|path| format!("\n[{path}]({path})\n\n![{path}]({path})\n")).collect();
    manual += &draft.page("pictures.md", &(own("pictures.md")? + &gallery))?;
    let summary = format!("# Summary\n\n[Welcome](index.md)\n{}{lessons}\n# Manual\n\n{manual}", &playground[2..]);
    write(&draft.folder.join("SUMMARY.md"), summary)?;

    for path in list("images", "")? {
        copy(&path, &draft.folder.join(&path))?;
    }
    for path in ["theme/slides.css", "theme/maths.woff2", "theme/maths-licence.txt", "scripts/slides.js"] {
        copy(&format!("book/{path}"), &draft.folder.join(path.split_once('/').map_or(path, |(_, name)| name)))?;
    }
    copy("book/theme/course.css", &root.path().join("course.css"))?;
    copy("book/theme/favicon.svg", &root.path().join("theme/favicon.svg"))?;
    copy("book/scripts/course.js", &root.path().join("course.js"))?;

    let mut config: Config = read("book/theme/book.toml")?.parse()?;
    (config.book.language, config.build.build_dir) = (Some(language.into()), out.into());
    if let Some(address) = repository {
        config.set("output.html.git-repository-url", address)?;
    }
    MDBook::load_with_config(root.path(), config)?.build()
}
