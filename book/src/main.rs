//! Turns the stored notebooks and the manual into a static site. `docs/book.md` describes it.

mod chrome;
mod edition;
mod homework;
mod listings;
mod live;
mod locale;
mod markdown;
mod notebook;
mod packages;
mod search;
mod slides;
mod toolchain;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use crate::locale::{EDITIONS, Language};

/// Tells a book, which may be replaced, from someone's other files.
const MARKER: &str = ".transformer-steps-book";
const ARCHIVE: &str = "transformer-steps.zip";

/// Writes the course as a static site, with its slides, live figures and exercises.
#[derive(Parser)]
struct Arguments {
    /// A new or empty folder, or an earlier book to replace.
    out: PathBuf,
    /// The address of the repository, for a link on every page.
    #[arg(long, value_name = "URL")]
    repository: Option<String>,
}

/// A path in the repository.
fn source(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("").join(path)
}

fn read(path: &str) -> Result<String> {
    fs::read_to_string(source(path)).with_context(|| format!("cannot read {path}"))
}

/// The repository's paths of a folder's files with this ending, in order.
fn list(folder: &str, ending: &str) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(source(folder)).with_context(|| format!("cannot read {folder}"))? {
        paths.push(format!("{folder}/{}", entry?.file_name().to_string_lossy()));
    }
    paths.retain(|path| path.ends_with(ending) && !path.contains("/."));
    paths.sort();
    Ok(paths)
}

fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let written = fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, content));
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn copy(path: &str, to: &Path) -> Result<()> {
    write(to, fs::read(source(path)).with_context(|| format!("cannot read {path}"))?)
}

fn build(Arguments { out, repository }: &Arguments) -> Result<()> {
    let entries = fs::create_dir_all(out).and_then(|()| fs::read_dir(out));
    let is_empty = entries.with_context(|| format!("cannot use {} as a folder", out.display()))?.next().is_none();
    ensure!(
        is_empty || out.join(MARKER).exists(),
        "{} holds other files than a book; name a new folder",
        out.display()
    );
    write(&out.join(MARKER), "")?;

    // An earlier book stays whole until the new one is.
    let draft = tempfile::tempdir_in(std::path::absolute(out)?)?;
    // First, because it installs the minifier.
    homework::build(&draft.path().join("homework"))?;
    for language in EDITIONS {
        language.during(|| edition::build(repository.as_deref(), &draft.path().join(language.code())))?;
    }
    live::build(&draft.path().join("live"))?;
    packages::archive(&draft.path().join(ARCHIVE))?;
    fs::rename(draft.path().join(ARCHIVE), out.join(ARCHIVE))?;
    for folder in EDITIONS.map(Language::code).into_iter().chain(["live", "homework"]) {
        if out.join(folder).exists() {
            fs::remove_dir_all(out.join(folder))?;
        }
        fs::rename(draft.path().join(folder), out.join(folder))?;
    }
    copy("book/pages/index.html", &out.join("index.html"))?;
    eprintln!("To read it with its live figures: python3 -m http.server --bind 127.0.0.1 --directory {out:?}");
    println!("{}", out.join("index.html").display());
    Ok(())
}

fn main() -> std::process::ExitCode {
    let Err(error) = build(&Arguments::parse()) else { return 0.into() };
    eprintln!("error: {error:#}");
    1.into()
}
