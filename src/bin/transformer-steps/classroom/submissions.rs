//! Finds the exercise files in folders and zips. Nothing is unpacked to disk, and no link is followed.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Cursor, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Sources, catalogue};

const MOST_SOURCE_BYTES: u64 = 200_000;
/// For a zip inside a zip, which has to be read into memory.
const MOST_ZIP_BYTES: u64 = 500_000_000;
const MOST_DEPTH: usize = 16;
const MOST_ZIP_DEPTH: usize = 3;

/// One folder or zip that a student handed in.
pub struct Submission {
    pub label: String,
    pub sources: Sources,
    /// When its newest exercise file was changed, in seconds since 1970.
    pub changed: i64,
    pub notes: Vec<String>,
}

enum Content {
    Exercise { name: String, code: String, changed: i64 },
    Unreadable(String),
    Other,
}

/// Everything below a folder or zip, each with the names that lead to it.
#[derive(Default)]
struct Listing(Vec<(Vec<String>, Content)>);

/// The work in one student's folder or zip.
pub fn one(path: &Path) -> Result<Submission> {
    Ok(submission(String::new(), Listing::of(path)?.0))
}

/// One submission for each entry of an export's folder or zip.
pub fn all(path: &Path) -> Result<Vec<Submission>> {
    let mut entries = Listing::of(path)?.0;
    loop {
        let mut by_label = BTreeMap::<String, Vec<_>>::new();
        for (mut names, content) in entries.into_iter().filter(|(names, _)| !names.is_empty()) {
            by_label.entry(names.remove(0)).or_default().push((names, content));
        }
        // An export often wraps the whole class in one more folder.
        match by_label.values().next() {
            Some(only) if by_label.len() == 1 && holds_several(only) => {
                entries = by_label.into_values().flatten().collect()
            }
            _ => return Ok(by_label.into_iter().map(|(label, entries)| submission(label, entries)).collect()),
        }
    }
}

fn holds_several(entries: &[(Vec<String>, Content)]) -> bool {
    let exercises =
        entries.iter().filter(|(names, content)| names.len() > 1 && matches!(content, Content::Exercise { .. }));
    let folders: std::collections::BTreeSet<&String> = exercises.map(|(names, _)| &names[0]).collect();
    folders.len() > 1 && !folders.iter().any(|name| *name == "src")
}

fn submission(label: String, entries: Vec<(Vec<String>, Content)>) -> Submission {
    let (mut copies, mut notes) = (BTreeMap::<String, (i64, Sources)>::new(), Vec::new());
    for (mut names, content) in entries {
        match content {
            Content::Exercise { name, code, changed } => {
                names.pop();
                let copy = copies.entry(names.join("/")).or_default();
                copy.0 = copy.0.max(changed);
                copy.1.insert(name, code);
            }
            Content::Unreadable(why) => notes.push(format!("{} cannot be read: {why}", names.last().unwrap_or(&label))),
            Content::Other => {}
        }
    }
    let count = copies.len();
    let newest =
        copies.into_iter().max_by_key(|(folder, (changed, _))| (folder == "src", folder.ends_with("src"), *changed));
    let (folder, (changed, sources)) = newest.unwrap_or_default();
    match count {
        0 if notes.is_empty() => {
            notes.push("it holds no exercise file; expected a folder or a zip with files such as src/softmax.rs".into())
        }
        2.. => notes.push(format!("it holds {count} copies of the exercises; the one in {folder}/ was used")),
        _ => {}
    }
    Submission { label, sources, changed, notes }
}

/// Windows in China writes GBK, in names and in files.
fn decoded(bytes: &[u8]) -> String {
    let encoding = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::GB18030 };
    encoding.decode(bytes).0.into_owned()
}

fn is_clutter(names: &[String]) -> bool {
    names.iter().any(|name| {
        name.starts_with('.') || ["__MACOSX", "target", "Thumbs.db", "desktop.ini"].contains(&name.as_str())
    })
}

fn is_zip(name: &str) -> bool {
    name.to_lowercase().ends_with(".zip")
}

fn bounded(reader: impl Read, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(most + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= most, "it is past the limit of {most} bytes");
    Ok(bytes)
}

/// `open` is called only for an exercise's file.
fn content<R: Read>(name: &str, changed: i64, open: impl FnOnce() -> Result<R>) -> Result<Content> {
    let name = name.to_lowercase();
    let Some(name) = name.strip_suffix(".rs").filter(|name| catalogue::find(name).is_ok()) else {
        return Ok(Content::Other);
    };
    Ok(Content::Exercise { name: name.to_owned(), code: decoded(&bounded(open()?, MOST_SOURCE_BYTES)?), changed })
}

impl Listing {
    fn of(path: &Path) -> Result<Self> {
        let mut listing = Self::default();
        let read = if path.is_dir() {
            listing.folder(path, &[])
        } else {
            File::open(path).map_err(Into::into).and_then(|file| listing.zip(file, &[], 0))
        };
        read.map(|()| listing).with_context(|| format!("{} cannot be read as a folder or a zip", path.display()))
    }

    fn note(&mut self, names: Vec<String>, content: Result<Content>) {
        self.0.push((names, content.unwrap_or_else(|why| Content::Unreadable(why.to_string()))));
    }

    fn folder(&mut self, path: &Path, above: &[String]) -> Result<()> {
        ensure!(above.len() < MOST_DEPTH, "its folders are nested more than {MOST_DEPTH} deep");
        let mut entries = fs::read_dir(path)?.collect::<Result<Vec<_>, _>>()?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let name = decoded(entry.file_name().as_encoded_bytes());
            let names = [above, std::slice::from_ref(&name)].concat();
            if is_clutter(&names) {
                continue;
            }
            let found = entry.metadata().map_err(Into::into).and_then(|metadata| {
                let open = || {
                    ensure!(metadata.is_file(), "it is a link or a device, not a file");
                    Ok(File::open(entry.path())?)
                };
                match () {
                    () if metadata.is_dir() => self.folder(&entry.path(), &names).map(|()| Content::Other),
                    () if is_zip(&name) => self.zip(open()?, &names, 1).map(|()| Content::Other),
                    () => content(
                        &name,
                        metadata.modified()?.duration_since(std::time::UNIX_EPOCH).unwrap_or_default().as_secs() as i64,
                        open,
                    ),
                }
            });
            self.note(names, found);
        }
        Ok(())
    }

    fn zip(&mut self, file: impl Read + Seek, above: &[String], depth: usize) -> Result<()> {
        ensure!(depth < MOST_ZIP_DEPTH, "its zips are nested more than {MOST_ZIP_DEPTH} deep");
        let mut archive = zip::ZipArchive::new(file)?;
        for index in 0..archive.len() {
            let (path, changed) = archive
                .by_index_raw(index)
                .map(|entry| (decoded(entry.name_raw()), entry.last_modified().map_or(0, seconds)))?;
            let inner = path.split(['/', '\\']).filter(|name| !matches!(*name, "" | "." | "..")).map(String::from);
            let names: Vec<String> = above.iter().cloned().chain(inner).collect();
            let Some(name) = names.last().filter(|_| names.len() > above.len() && !is_clutter(&names)) else {
                continue;
            };
            let archive = &mut archive;
            let open = move || Ok({ archive }.by_index(index)?);
            let found = if is_zip(name) && !path.ends_with('/') {
                let bytes = open().and_then(|entry| bounded(entry, MOST_ZIP_BYTES));
                bytes.and_then(|bytes| self.zip(Cursor::new(bytes), &names, depth + 1)).map(|()| Content::Other)
            } else {
                content(name, changed, open)
            };
            self.note(names, found);
        }
        Ok(())
    }
}

/// A zip's date has no time zone; taking it as UTC is near enough to tell which work is newer.
fn seconds(date: zip::DateTime) -> i64 {
    const DAYS_BEFORE: [i64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
    let (year, month) = (i64::from(date.year()), usize::from(date.month()).clamp(1, 12));
    let leap_days = (year - 1969 + i64::from(month > 2)) / 4;
    let days = 365 * (year - 1970) + leap_days + DAYS_BEFORE[month - 1] + i64::from(date.day()) - 1;
    86_400 * days + 3600 * i64::from(date.hour()) + 60 * i64::from(date.minute()) + i64::from(date.second())
}
