//! The book in the current language: lays out its pages as the repository's English does, and hands them to mdBook.

use std::path::Path;

use anyhow::{Context, Result};
use mdbook_driver::MDBook;
use mdbook_driver::config::Config;

use crate::listings::Listings;
use crate::locale::{self, Language, t, version};
use crate::markdown::{self, escaped, rewritten};
use crate::{chrome, copy, homework, list, notebook, read, slides, write};

const EXERCISES: &str = "<!-- exercises -->";

/// Each part, and the lesson that begins it.
fn parts() -> [(&'static str, &'static str); 5] {
    [
        ("00", t!("Attention")),
        ("06", t!("The model")),
        ("11", t!("Learning")),
        ("17", t!("GPT and BERT")),
        ("22", t!("To an assistant")),
    ]
}

/// The sources that mdBook is given.
struct Draft<'a> {
    folder: &'a Path,
    /// Each page so far, and the language of its text.
    pages: Vec<(String, Language)>,
}

impl Draft<'_> {
    /// The text's links are written for the file `from`. Returns the page's line in the contents.
    fn page(&mut self, path: &str, from: &str, text: &str) -> Result<String> {
        self.page_with(path, from, text, "")
    }

    /// `exercises` are written for the book, and take the place of [`EXERCISES`] as they are.
    fn page_with(&mut self, path: &str, from: &str, text: &str, exercises: &str) -> Result<String> {
        let title =
            markdown::title(text).or(markdown::title(exercises)).with_context(|| format!("{from} has no title"))?;
        self.write(path, from, text, exercises, Language::current())?;
        Ok(format!("- [{title}]({path})\n"))
    }

    fn write(&mut self, path: &str, from: &str, text: &str, exercises: &str, language: Language) -> Result<()> {
        let mut listings = Listings::on(path, from);
        let page = rewritten(text, |link| listings.address(link)).with_context(|| format!("cannot make {from}"))?;
        self.pages.push((path.replace(".md", ".html"), language));
        write(&self.folder.join(path), page.replace(EXERCISES, exercises) + &listings.markdown()?)
    }

    /// A page of the manual. One with no translation goes by the name that the translated README gives it.
    fn manual(&mut self, path: &str, readme: &str) -> Result<String> {
        let from = version(path);
        let text = read(&from)?;
        if from != path || Language::current() == Language::English {
            return self.page(path, &from, &text);
        }
        let notice = format!("\n\n> {}\n", t!("This page is in English only."));
        self.write(path, path, &text.replacen('\n', &notice, 1), "", Language::English)?;
        let named = readme.rsplit_once(&format!("]({path})")).and_then(|(before, _)| before.rsplit_once('['));
        let title = markdown::title(&text).with_context(|| format!("{path} has no title"))?;
        let name = named.map_or_else(|| t!("{title} (in English)", title), |(_, name)| name.to_owned());
        Ok(format!("- [{name}]({path})\n"))
    }

    fn lesson(&mut self, path: &str) -> Result<String> {
        let from = version(path);
        let stem = path.trim_end_matches(".ipynb");
        let name = escaped(stem.trim_start_matches("notebooks/"));
        let text = notebook::markdown(&notebook::open(&from)?);
        let (slides, notebook, run) = (t!("Slides"), t!("Notebook"), t!("Run the cells yourself"));
        let bar = format!(
            "<p class=\"lesson-bar\"><a href=\"{name}-slides.html\">{slides}</a> \
             <a href=\"{name}.ipynb\" download>{notebook}</a> <a href=\"../run.html\">{run}</a></p>"
        );
        let page = format!("{stem}.md");
        let with_bar = text.replacen('\n', &format!("\n\n{bar}\n\n"), 1);
        // Its last paragraph leads on to the next lesson.
        let (lesson, onward) = with_bar.rsplit_once("\n\n").with_context(|| format!("{from} is empty"))?;
        let line = self.page_with(
            &page,
            &from,
            &format!("{lesson}\n\n{EXERCISES}\n\n{onward}"),
            &homework::of_lesson(&name[..2]),
        )?;

        let deck = format!("{stem}-slides.html");
        write(
            &self.folder.join(deck),
            slides::page(path).with_context(|| format!("cannot make the slides of {from}"))?,
        )?;
        copy(&from, &self.folder.join(path))?;
        Ok(line)
    }

    /// Writes every page, and returns the contents.
    fn all(&mut self) -> Result<String> {
        let own = |name: &str| read(&format!("book/pages/{}/{name}", Language::current().code()));
        let mut lessons = String::new();
        for path in list("notebooks", ".ipynb")? {
            let part = parts().into_iter().find(|(first, _)| path.starts_with(&format!("notebooks/{first}")));
            lessons.extend(part.map(|(_, name)| format!("\n# {name}\n\n")));
            lessons += &self.lesson(&path)?;
        }
        let contents = lessons.replace("\n# ", "\n### ").replace(".md)", ".ipynb)");
        let index = own("index.md")?.replace("{{lessons}}", &contents);
        self.page("index.md", "index.md", &index.replace("{{switch}}", &locale::switch("index.html")))?;
        let playground = self.page("playground.md", "playground.md", &own("playground.md")?)?;
        let overview = own("homework.md")?.replace("{{points}}", &homework::overview());
        let mut sets = self.page("homework/index.md", "homework.md", &overview)?;
        for set in checker::sets::sets() {
            let path = format!("homework/set-{}.md", set.number);
            sets += &self.page_with(&path, &path, EXERCISES, &homework::of_set(&set)?)?;
        }
        let sets = format!("\n# {}\n\n{sets}", t!("Exercises"));

        let from = version("README.md");
        let readme = read(&from)?;
        let about = readme.replacen("transformer-steps", t!("About the course"), 1);
        let mut manual = self.page("run.md", "run.md", &own("run.md")?)? + &self.page("about.md", &from, &about)?;
        let mut docs = [list("docs", ".md")?, vec!["CHANGELOG.md".into()]].concat();
        // The README ends with a table of them.
        docs.sort_by_key(|path| readme.rfind(&version(path)));
        for path in docs {
            manual += &self.manual(&path, &readme)?;
        }
        let drawings = list("images", ".svg")?.into_iter().filter(|path| !path.contains("map-"));
        let gallery: String = drawings.map(|path| format!("\n[{path}]({path})\n\n![{path}]({path})\n")).collect();
        manual += &self.page("pictures.md", "pictures.md", &(own("pictures.md")? + &gallery))?;
        let (welcome, playground, heading) = (t!("Welcome"), &playground[2..], t!("Manual"));
        Ok(format!("# Summary\n\n[{welcome}](index.md)\n{playground}{lessons}{sets}\n# {heading}\n\n{manual}"))
    }
}

pub fn build(repository: Option<&str>, out: &Path) -> Result<()> {
    let (root, language) = (tempfile::tempdir()?, Language::current());
    let mut draft = Draft { folder: &root.path().join("src"), pages: vec![("print.html".into(), language)] };
    write(&draft.folder.join("SUMMARY.md"), draft.all()?)?;

    for path in [list("images", ".svg")?, list("images", ".png")?].concat() {
        copy(&version(&path), &draft.folder.join(&path))?;
    }
    for path in [
        "theme/slides.css",
        "theme/slide-figures.css",
        "theme/maths.woff2",
        "theme/maths-licence.txt",
        "scripts/slides.js",
    ] {
        copy(&format!("book/{path}"), &draft.folder.join(path.split_once('/').map_or(path, |(_, name)| name)))?;
    }
    copy("book/theme/course.css", &root.path().join("course.css"))?;
    copy("book/theme/homework.css", &root.path().join("homework.css"))?;
    copy("book/theme/favicon.svg", &root.path().join("theme/favicon.svg"))?;
    write(&root.path().join("course.js"), format!("(() => {{\n{}}})();", locale::speaking("book/scripts/course.js")?))?;

    let mut config: Config = read("book/theme/book.toml")?.parse()?;
    config.book.title = Some(t!("Transformer steps").into());
    config.book.description =
        Some(t!("Derive the Transformer one step at a time, with the real model running in the page").into());
    (config.book.language, config.build.build_dir) = (Some(locale::tag(language).into()), out.into());
    if let Some(address) = repository {
        config.set("output.html.git-repository-url", address)?;
    }
    MDBook::load_with_config(root.path(), config)?.build()?;
    draft.pages.iter().try_for_each(|(page, language)| chrome::page(out, page, *language))?;
    chrome::scripts(out)
}
