//! The language that a homework folder remembers, in a line of its `assignment.toml`. English needs no line.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use transformer_steps::store::write_whole;
use transformer_steps::text::TextFile;

use super::{SETTINGS, pattern};
use crate::locale::{Language, t};

const LINE: &str = r#"(?m)^[ \t]*"?language"?[ \t]*=[ \t]*["']([^"'\n]*).*\n?"#;

/// It is not read as TOML, so that an error elsewhere in the file is told in the right language.
pub fn of_settings(text: &str) -> Language {
    pattern!(LINE).captures(text).and_then(|line| line[1].parse().ok()).unwrap_or_default()
}

/// The current language's.
pub fn line() -> String {
    let language = Language::current();
    if language == Language::default() { String::new() } else { format!("language = \"{}\"\n", language.code()) }
}

/// That of an `assignment.toml`, of its folder, or of the `src/` in that. None if there is no such file.
pub fn remembered(path: &Path) -> Option<Language> {
    let read = |file: PathBuf| Some(of_settings(&TextFile::read(file).ok()?.text));
    if !path.is_dir() {
        return read(path.to_owned());
    }
    let above = || Some(path.canonicalize().ok().filter(|path| path.ends_with("src"))?.with_file_name(SETTINGS));
    read(path.join(SETTINGS)).or_else(|| read(above()?))
}

/// Makes the current language the folder's, and returns whether it had another.
pub fn remember(folder: &Path) -> Result<bool> {
    let path = folder.join(SETTINGS);
    let text = TextFile::read(&path)?.text;
    let is_another = of_settings(&text) != Language::current();
    if is_another {
        write_whole(&path, line() + &pattern!(LINE).replace(&text, ""))
            .with_context(|| t!("cannot write {path}", path = path.display()))?;
    }
    Ok(is_another)
}
