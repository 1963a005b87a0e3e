//! Writes the course folder, and keeps whatever a student changed in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::manifest;
use crate::embedded::{self, FILES};

/// Each file's checksum as it was written. A file that still has it is ours to update.
const RECORD: &str = ".written.json";

pub fn checksum(bytes: &[u8]) -> u32 {
    crc32fast::hash(bytes)
}

/// The course's files besides its manifest: the repository without the binary's parts.
pub fn files() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    let binary_only = ["Cargo.", "build.rs", "assignments/", "src/bin/"];
    FILES.iter().copied().filter(move |(name, _)| !binary_only.iter().any(|start| name.starts_with(start)))
}

pub fn write(course: &Path) -> Result<()> {
    let foreign =
        fs::read_to_string(course.join("Cargo.toml")).is_ok_and(|text| !text.contains("name = \"transformer-steps\""));
    ensure!(!foreign, "{} holds another Rust project; name an empty or new folder for the course", course.display());
    // The repository itself is a course folder, and needs nothing written.
    if course.join("build.rs").exists() && course.join("assignments").exists() {
        return Ok(());
    }
    let manifest = manifest::of_the_library(embedded::text("Cargo.toml"))?;
    let mut all: Vec<_> = files().collect();
    all.push(("Cargo.toml", manifest.as_bytes()));
    let kept = write_files(course, all.into_iter())?;
    if !kept.is_empty() {
        eprintln!("Kept your changes to {}. Delete a file to get the course's version again.", kept.join(", "));
    }
    Ok(())
}

/// Returns the files that were left as the student has them.
fn write_files<'a>(course: &Path, files: impl Iterator<Item = (&'a str, &'a [u8])>) -> Result<Vec<&'a str>> {
    let record = fs::read(course.join(RECORD)).ok().and_then(|json| serde_json::from_slice(&json).ok());
    let mut record: BTreeMap<String, u32> = record.unwrap_or_default();
    let mut kept = Vec::new();
    for (name, content) in files {
        let path = course.join(name);
        let present =
            if path.exists() { Some(fs::read(&path).with_context(|| path.display().to_string())?) } else { None };
        match present {
            Some(present) if present == content => {}
            Some(present) if record.get(name) != Some(&checksum(&present)) => {
                kept.push(name);
                continue;
            }
            _ => replace(&path, content)?,
        }
        record.insert(name.to_owned(), checksum(content));
    }
    replace(&course.join(RECORD), &serde_json::to_vec_pretty(&record)?).map(|()| kept)
}

/// Through a rename: half a file would pass for a student's edit, and be kept for ever.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let partial = path.with_added_extension(format!("{}.partial", std::process::id()));
    let written = fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(&partial, content));
    written.and_then(|()| fs::rename(&partial, path)).with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn updates_its_own_files_and_keeps_the_students() {
        let folder = tempfile::tempdir().unwrap();
        let course = folder.path().join("我的 课程");
        let write = |version: &'static str| {
            write_files(&course, ["a", "b/c", "d"].into_iter().map(|name| (name, version.as_bytes()))).unwrap()
        };
        assert!(write("old").is_empty());
        fs::write(course.join("a"), "mine").unwrap();
        fs::remove_file(course.join("d")).unwrap();
        for _ in 0..2 {
            assert_eq!(write("new"), ["a"]);
            assert_eq!(
                ["a", "b/c", "d"].map(|name| fs::read_to_string(course.join(name)).unwrap()),
                ["mine", "new", "new"]
            );
        }
    }
}
