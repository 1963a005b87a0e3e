//! Lists the files in folders and zips. Nothing is unpacked to disk, and no link is followed.

use std::fs;
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use chrono::{DateTime, Datelike, Local, NaiveDateTime};

use super::answer::Answer;
use super::code::{MOST_SOURCE_BYTES, decoded};
use super::python::notebook;
use super::python::script::Script;
use super::wording::Phrase;
use super::{SETTINGS, edition, pattern};
use crate::locale::{Language, t};

/// A notebook holds its pictures too.
const MOST_NOTEBOOK_BYTES: u64 = 50_000_000;
/// For a zip inside a zip, which has to be read into memory.
const MOST_ZIP_BYTES: u64 = 500_000_000;
const MOST_DEPTH: usize = 16;
const MOST_ZIP_DEPTH: usize = 4;

#[derive(Clone)]
pub struct File {
    /// The folders and zips that lead to it, and its own name.
    pub path: Vec<String>,
    /// When it was last changed, by the clock of whoever wrote it.
    pub date: Option<NaiveDateTime>,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    Code(Answer),
    /// Of a text file, which may be a platform's receipt.
    FirstLine(String),
    /// Of an `assignment.toml`, only the language is read.
    Settings(Language),
    Unreadable(Phrase),
    Other,
}

/// Everything below a folder or zip, or one file of code.
pub fn files(path: &Path) -> Result<Vec<File>> {
    let mut listing = Listing(Vec::new());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let read = if path.is_dir() {
        listing.folder(path, &[])
    } else if code_stem(&name).is_some() && path.is_file() {
        listing.add(vec![name.to_string()], None, content(&name, || Ok(fs::File::open(path)?)));
        Ok(())
    } else {
        fs::File::open(path).map_err(Into::into).and_then(|file| listing.zip(file, &[], 0))
    };
    read.map(|()| listing.0).with_context(|| t!("{path} cannot be read as a folder or a zip", path = path.display()))
}

pub fn is_zip(name: &str) -> bool {
    name.to_lowercase().ends_with(".zip")
}

/// `a` and `rs` for `a.rs`, and for the `a.rs.txt` that Notepad makes of it. A browser may save `a.ipynb.json`.
pub fn code_stem(name: &str) -> Option<(&str, &'static str)> {
    let found = pattern!(r"(?is-u)\.(rs|py|ipynb)(?:\.txt|\.json)?$").captures(name)?;
    let ending = ["rs", "py", "ipynb"].into_iter().find(|ending| found[1].eq_ignore_ascii_case(ending))?;
    Some((&name[..name.len() - found[0].len()], ending))
}

fn is_clutter(names: &[String]) -> bool {
    names.iter().any(|name| {
        name.starts_with('.')
            || ["__MACOSX", "target", "site-packages", "Thumbs.db", "desktop.ini"].contains(&name.as_str())
    })
}

fn bounded(reader: impl Read, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(most + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= most, Phrase::of(|| t!("it is past the limit of {most} bytes", most)));
    Ok(bytes)
}

fn other_archive<T>(kind: &str) -> Result<T> {
    bail!(Phrase::of(|| t!(
        "it is a {kind} archive, and only zips are opened; unpack it where it lies, or ask for a zip",
        kind
    )))
}

/// `open` is called only for code and text.
fn content<R: Read>(name: &str, open: impl FnOnce() -> Result<R>) -> Result<Content> {
    if let Some((_, ending)) = code_stem(name) {
        let text = decoded(&bounded(open()?, if ending == "ipynb" { MOST_NOTEBOOK_BYTES } else { MOST_SOURCE_BYTES })?);
        return Ok(match ending {
            "rs" => Content::Code(Answer::Rust(text)),
            "py" => Content::Code(Answer::python(name, &text)),
            _ => notebook::cells(name, &text, MOST_SOURCE_BYTES as usize)?
                .map_or(Content::Other, |cells| Content::Code(Answer::Python(Script::new(cells).into()))),
        });
    }
    // A platform may put its label before the name.
    if name.ends_with(SETTINGS) {
        let text = open().and_then(|file| bounded(file, MOST_SOURCE_BYTES));
        return Ok(text.map_or(Content::Other, |text| Content::Settings(edition::of_settings(&decoded(&text)))));
    }
    match name.to_lowercase().rsplit_once('.').map_or("", |(_, extension)| extension) {
        "rar" => other_archive("RAR"),
        "7z" => other_archive("7-Zip"),
        "tar" | "tgz" | "gz" | "xz" | "bz2" => other_archive("tar"),
        "txt" => {
            let line = open().ok().and_then(|file| BufReader::new(file.take(1000)).split(b'\n').next()?.ok());
            Ok(Content::FirstLine(decoded(&line.unwrap_or_default())))
        }
        _ => Ok(Content::Other),
    }
}

struct Listing(Vec<File>);

impl Listing {
    fn add(&mut self, path: Vec<String>, date: Option<NaiveDateTime>, content: Result<Content>) {
        // A zip that knows no date says 1980.
        let date = date.filter(|date| date.year() > 1980);
        self.0.push(File {
            path,
            date,
            content: content.unwrap_or_else(|why| Content::Unreadable(Phrase::of(|| why.to_string()))),
        });
    }

    fn folder(&mut self, path: &Path, above: &[String]) -> Result<()> {
        ensure!(
            above.len() < MOST_DEPTH,
            Phrase::of(|| t!("its folders are nested more than {most} deep", most = MOST_DEPTH))
        );
        let mut entries = fs::read_dir(path)?.collect::<Result<Vec<_>, _>>()?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let name = decoded(entry.file_name().as_encoded_bytes());
            let names = [above, std::slice::from_ref(&name)].concat();
            if is_clutter(&names) {
                continue;
            }
            let mut date = None;
            let found = entry.metadata().map_err(Into::into).and_then(|metadata| {
                if metadata.is_dir() {
                    return self.folder(&entry.path(), &names).map(|()| Content::Other);
                }
                date = metadata.modified().ok().map(|time| DateTime::<Local>::from(time).naive_local());
                let open = || {
                    ensure!(metadata.is_file(), Phrase::of(|| t!("it is a link or a device, not a file")));
                    Ok(fs::File::open(entry.path())?)
                };
                if is_zip(&name) { self.zip(open()?, &names, 1).map(|()| Content::Other) } else { content(&name, open) }
            });
            self.add(names, date, found);
        }
        Ok(())
    }

    fn zip(&mut self, mut file: impl Read + Seek, above: &[String], depth: usize) -> Result<()> {
        ensure!(
            depth < MOST_ZIP_DEPTH,
            Phrase::of(|| t!("its zips are nested more than {most} deep", most = MOST_ZIP_DEPTH))
        );
        // Told to hand in a zip, some students rename what they have.
        let mut magic = [0; 4];
        match file.read_exact(&mut magic).map(|()| &magic) {
            Ok(b"Rar!") => return other_archive("RAR"),
            Ok(b"7z\xbc\xaf") => return other_archive("7-Zip"),
            _ => {}
        }
        let mut archive = zip::ZipArchive::new(file)?;
        for index in 0..archive.len() {
            let (path, date) =
                archive.by_index_raw(index).map(|entry| (decoded(entry.name_raw()), entry.last_modified()))?;
            let inner = path.split(['/', '\\']).filter(|name| !matches!(*name, "" | "." | "..")).map(String::from);
            let names: Vec<String> = above.iter().cloned().chain(inner).collect();
            let Some(name) = names.last().filter(|_| names.len() > above.len() && !is_clutter(&names)) else {
                continue;
            };
            let archive = &mut archive;
            let open = move || Ok({ archive }.by_index(index)?);
            if path.ends_with(['/', '\\']) {
                self.add(names, None, Ok(Content::Other));
                continue;
            }
            let found = if is_zip(name) {
                let bytes = open().and_then(|entry| bounded(entry, MOST_ZIP_BYTES));
                bytes.and_then(|bytes| self.zip(Cursor::new(bytes), &names, depth + 1)).map(|()| Content::Other)
            } else {
                content(name, open)
            };
            self.add(names, date.and_then(|date| date.try_into().ok()), found);
        }
        Ok(())
    }
}

/// The language of a student's folder or zip, however deep in it the homework lies.
pub fn language_of(path: &Path) -> Option<Language> {
    path.is_dir().then(|| edition::remembered(path)).flatten().or_else(|| language_among(&files(path).ok()?))
}

/// Of several homework folders, the newest decides.
pub fn language_among(files: &[File]) -> Option<Language> {
    let settings = |file: &File| match file.content {
        Content::Settings(language) => Some((file.date, language)),
        _ => None,
    };
    files.iter().filter_map(settings).max_by_key(|(date, _)| *date).map(|(_, language)| language)
}
