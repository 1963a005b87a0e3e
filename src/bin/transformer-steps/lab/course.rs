//! Writes the course folder, and keeps whatever a student changed in it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};

use super::manifest;
use crate::embedded::{self, FILES};

/// Each file's checksum as it was written. A file that still has it is ours to update.
const RECORD: &str = ".written.json";

type Files<'a> = BTreeMap<&'a str, &'a [u8]>;

pub fn checksum(bytes: &[u8]) -> u32 {
    crc32fast::hash(bytes)
}

/// The course's files besides its manifest: the repository without the binary's parts.
fn files() -> impl Iterator<Item = (&'static str, &'static [u8])> {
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
    let mut ours: Files = files().collect();
    ours.insert("Cargo.toml", manifest.as_bytes());
    match write_files(course, &ours)? {
        Kept::Files(names) if names.is_empty() => {}
        Kept::Files(names) => {
            eprintln!("Kept your changes to {}. Delete a file to get the course's version again.", names.join(", "));
        }
        Kept::Release(names) => eprintln!(
            "Kept your changes to {}. They were made to another release of the library, so this course stays at \
             that release. To get the new one, move all of those files out of the folder, or name a new folder.",
            names.join(", ")
        ),
    }
    Ok(())
}

/// What was left as the student has it.
#[derive(Debug, PartialEq)]
enum Kept {
    Files(Vec<String>),
    /// Everything, because of these files: one release's source does not compile among another's.
    Release(Vec<String>),
}

fn is_library(name: &str) -> bool {
    name == "Cargo.toml" || name.starts_with("src/")
}

fn write_files(course: &Path, ours: &Files) -> Result<Kept> {
    let record = fs::read(course.join(RECORD)).ok().and_then(|json| serde_json::from_slice(&json).ok());
    let mut record: BTreeMap<String, u32> = record.unwrap_or_default();
    record.retain(|name, _| Path::new(name).components().all(|part| matches!(part, Component::Normal(_))));
    let our_sum = |name: &str| ours.get(name).map(|content| checksum(content));

    let names: BTreeSet<String> = ours.keys().map(|&name| name.to_owned()).chain(record.keys().cloned()).collect();
    let mut present = BTreeMap::new();
    for name in names.iter().filter(|name| course.join(name).exists()) {
        let path = course.join(name);
        present.insert(name, checksum(&fs::read(&path).with_context(|| path.display().to_string())?));
    }
    let is_edited = |name: &&String| ![our_sum(name), record.get(*name).copied()].contains(&present.get(name).copied());
    let edited: Vec<String> = present.keys().copied().filter(is_edited).cloned().collect();

    let in_library: Vec<String> = edited.iter().filter(|name| is_library(name)).cloned().collect();
    let is_outdated = |name: &str| is_library(name) && record.get(name).copied() != our_sum(name);
    if !record.is_empty() && !in_library.is_empty() && names.iter().any(|name| is_outdated(name)) {
        for name in record.keys().filter(|name| !present.contains_key(name) && !is_outdated(name)) {
            ours.get(name.as_str()).map_or(Ok(()), |content| replace(&course.join(name), content))?;
        }
        return Ok(Kept::Release(in_library));
    }

    for name in names.iter().filter(|name| !edited.contains(name)) {
        match ours.get(name.as_str()) {
            Some(content) if present.get(name) != Some(&checksum(content)) => replace(&course.join(name), content)?,
            None if present.contains_key(name) => remove(course, name)?,
            _ => {}
        }
    }
    // An edited library file is an edit of ours from here on, or the next run would take it for another release's.
    record.retain(|name, _| edited.contains(name));
    let current = ours.iter().filter(|(name, _)| is_library(name) || !edited.iter().any(|edited| edited == *name));
    record.extend(current.map(|(&name, content)| (name.to_owned(), checksum(content))));
    replace(&course.join(RECORD), &serde_json::to_vec_pretty(&record)?).map(|()| Kept::Files(edited))
}

/// Removes a file that only an earlier release had, and its folder if that is now empty.
fn remove(course: &Path, name: &str) -> Result<()> {
    let path = course.join(name);
    fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
    fs::remove_dir(path.parent().unwrap_or(course)).ok();
    Ok(())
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

    fn release<'a>(names: &[&'a str], version: &'a str) -> Files<'a> {
        names.iter().map(|&name| (name, version.as_bytes())).collect()
    }

    fn read(course: &Path, names: &[&str]) -> Vec<String> {
        names.iter().map(|name| fs::read_to_string(course.join(name)).unwrap_or("absent".into())).collect()
    }

    #[test]
    fn updates_its_own_files_and_keeps_the_students() {
        let folder = tempfile::tempdir().unwrap();
        let course = folder.path().join("我的 课程");
        let names = ["a", "src/b.rs", "d", "src/gone/e.rs", "f"];
        assert_eq!(write_files(&course, &release(&names, "old")).unwrap(), Kept::Files(vec![]));
        for name in ["a", "f"] {
            fs::write(course.join(name), "mine").unwrap();
        }
        fs::remove_file(course.join("d")).unwrap();
        for _ in 0..2 {
            assert_eq!(
                write_files(&course, &release(&names[..3], "new")).unwrap(),
                Kept::Files(vec!["a".into(), "f".into()])
            );
            assert_eq!(read(&course, &names), ["mine", "new", "new", "absent", "mine"]);
        }
        assert!(!course.join("src/gone").exists());
    }

    #[test]
    fn an_edited_library_stays_at_its_release_until_the_edits_are_moved_out() {
        let names = ["src/gone.rs", "Cargo.toml", "src/a.rs", "lesson", "src/added.rs"];
        let (old, new) = (release(&names[..4], "old"), release(&names[1..], "new"));
        for edited in &names[..3] {
            let folder = tempfile::tempdir().unwrap();
            let course = folder.path();
            write_files(course, &old).unwrap();
            fs::write(course.join(edited), "mine").unwrap();
            let before = read(course, &names);
            for _ in 0..2 {
                assert_eq!(write_files(course, &old).unwrap(), Kept::Files(vec![(*edited).into()]));
                assert_eq!(write_files(course, &new).unwrap(), Kept::Release(vec![(*edited).into()]));
                assert_eq!(read(course, &names), before);
            }
            fs::remove_file(course.join("lesson")).unwrap();
            write_files(course, &new).unwrap();
            assert_eq!(read(course, &["lesson"]), ["new"]);

            fs::remove_file(course.join(edited)).unwrap();
            assert_eq!(write_files(course, &new).unwrap(), Kept::Files(vec![]));
            assert_eq!(read(course, &names), ["absent", "new", "new", "new", "new"]);
        }
    }
}
