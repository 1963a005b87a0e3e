//! Writes the course folder, and keeps whatever a student changed in it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};
use transformer_steps::store::write_whole;

use super::manifest;
use crate::embedded::{self, FILES};
use crate::locale::{Language, t};

/// Each file's checksum as it was written. A file that still has it is ours to update.
const RECORD: &str = ".written.json";

/// What the library is compiled from, besides the shipped models.
pub const LIBRARY: [&str; 3] = ["Cargo.toml", "src", "locales"];

type Files<'a> = BTreeMap<&'a str, &'a [u8]>;

pub fn checksum(bytes: &[u8]) -> u32 {
    crc32fast::hash(bytes)
}

/// The folder of the chosen edition's notebooks.
pub fn notebooks() -> &'static str {
    match Language::current() {
        Language::English => "notebooks",
        Language::Chinese => "notebooks/zh",
    }
}

/// The course's files besides its manifest, in both editions: the repository without the binary's parts.
fn files() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    let binary_only = ["Cargo.", "build.rs", "assignments", "tools/", "lab.po", "classroom.po", "images.po"];
    let is_wanted = move |name: &str| {
        !binary_only.iter().any(|start| name.trim_start_matches("locales/zh/messages/").starts_with(start))
    };
    FILES.iter().copied().filter(move |(name, _)| is_wanted(name))
}

pub fn write(course: &Path) -> Result<()> {
    let foreign =
        fs::read_to_string(course.join("Cargo.toml")).is_ok_and(|text| !text.contains("name = \"transformer-steps\""));
    ensure!(
        !foreign,
        t!(
            "{folder} holds another Rust project; name an empty or new folder for the course",
            folder = course.display()
        )
    );
    // The repository itself is a course folder, and needs nothing written.
    if course.join("build.rs").exists() && course.join("assignments").exists() {
        return Ok(());
    }
    let manifest = manifest::of_the_library(embedded::text("Cargo.toml"))?;
    let mut ours: Files = files().collect();
    ours.insert("Cargo.toml", manifest.as_bytes());
    let list = |names: Vec<String>| names.join(", ");
    match write_files(course, &ours)? {
        Kept::Files(names) if names.is_empty() => {}
        Kept::Files(names) => {
            tell!(
                "{}",
                t!(
                    "Kept your changes to {files}. Delete a file to get the course's version again.",
                    files = list(names)
                )
            );
        }
        Kept::Release { edited, lost } => {
            let kept = t!(
                "Kept your changes to {files}. They were made to another release of the library, so this course stays at \
                 that release. To get the new one, move all of those files out of the folder, or name a new folder.",
                files = list(edited)
            );
            tell!("{kept}");
            if !lost.is_empty() {
                tell!("{}", t!("Until then, these cannot be written again: {files}.", files = list(lost)));
            }
        }
        Kept::Unknown => {
            let kept = t!(
                "This course has another release of the library, and no {record} to tell your changes from its own \
                 files, so it stays as it is. To get the new release, name a new folder.",
                record = RECORD
            );
            tell!("{kept}");
        }
    }
    Ok(())
}

/// What was left as the student has it.
#[derive(Debug, PartialEq)]
enum Kept {
    Files(Vec<String>),
    /// Everything: one release's source does not compile among another's. `lost` were deleted, and we lack them.
    Release {
        edited: Vec<String>,
        lost: Vec<String>,
    },
    /// Everything, since the record is gone.
    Unknown,
}

/// One file, by its checksum in each place where it may be.
struct File<'a> {
    name: String,
    content: Option<&'a [u8]>,
    ours: Option<u32>,
    recorded: Option<u32>,
    present: Option<u32>,
}

impl File<'_> {
    fn is_library(&self) -> bool {
        LIBRARY.iter().any(|part| Path::new(&self.name).starts_with(part))
    }

    fn is_edited(&self) -> bool {
        self.present.is_some() && self.present != self.ours && self.present != self.recorded
    }

    /// Part of the library, and not the same in our release as in the one that wrote the course.
    fn is_outdated(&self) -> bool {
        self.is_library() && self.recorded != self.ours
    }

    fn update(&self, course: &Path) -> Result<()> {
        match self.content {
            _ if self.present == self.ours || self.is_edited() => Ok(()),
            Some(content) => replace(&course.join(&self.name), content),
            None => remove(course, &self.name),
        }
    }
}

/// Our files, and those that the record names.
fn survey<'a>(course: &Path, ours: &Files<'a>) -> Result<Vec<File<'a>>> {
    let record = fs::read(course.join(RECORD)).ok().and_then(|json| serde_json::from_slice(&json).ok());
    let mut record: BTreeMap<String, u32> = record.unwrap_or_default();
    record.retain(|name, _| Path::new(name).components().all(|part| matches!(part, Component::Normal(_))));
    let names: BTreeSet<&str> = ours.keys().copied().chain(record.keys().map(String::as_str)).collect();
    let file = |name: &str| {
        let (path, content) = (course.join(name), ours.get(name).copied());
        let present = path.exists().then(|| fs::read(&path)).transpose().with_context(|| path.display().to_string())?;
        let (ours, present) = (content.map(checksum), present.as_deref().map(checksum));
        Ok(File { name: name.to_owned(), content, ours, recorded: record.get(name).copied(), present })
    };
    names.into_iter().map(file).collect()
}

fn write_files(course: &Path, ours: &Files) -> Result<Kept> {
    let files = survey(course, ours)?;
    let names = |wanted: fn(&File) -> bool| -> Vec<String> {
        files.iter().filter(|file| wanted(file)).map(|file| file.name.clone()).collect()
    };
    let any = |wanted| !names(wanted).is_empty();
    let edited = names(|file| file.is_library() && file.is_edited());
    if !edited.is_empty() && any(|file| file.is_outdated()) {
        if !any(|file| file.recorded.is_some()) {
            if course.join("Cargo.toml").exists() && any(|file| file.is_library() && file.present.is_none()) {
                return Ok(Kept::Unknown);
            }
        // An upgrade that was cut off has left no whole release to stay at.
        } else if !any(|file| file.is_outdated() && file.present.is_some() && file.present == file.ours) {
            let deleted = files.iter().filter(|file| file.recorded.is_some() && file.present.is_none());
            deleted.filter(|file| !file.is_outdated()).try_for_each(|file| file.update(course))?;
            let lost = names(|file| file.is_outdated() && file.recorded.is_some() && file.present.is_none());
            return Ok(Kept::Release { edited, lost });
        }
    }
    files.iter().try_for_each(|file| file.update(course))?;
    // The library is ours from here on, edited or not, or the next run would take it for another release's.
    let sum = |file: &File| if file.is_edited() && !file.is_library() { file.recorded } else { file.ours };
    let record: BTreeMap<&str, u32> = files.iter().filter_map(|file| Some((file.name.as_str(), sum(file)?))).collect();
    replace(&course.join(RECORD), &serde_json::to_vec_pretty(&record)?)?;
    Ok(Kept::Files(names(|file| file.is_edited())))
}

/// Removes a file that only an earlier release had, and its folder if that is now empty.
fn remove(course: &Path, name: &str) -> Result<()> {
    let path = course.join(name);
    fs::remove_file(&path).with_context(|| t!("cannot remove {path}", path = path.display()))?;
    fs::remove_dir(path.parent().unwrap_or(course)).ok();
    Ok(())
}

/// Half a file would pass for a student's edit, and be kept for ever.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let written = fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| write_whole(path, content));
    written.with_context(|| t!("cannot write {path}", path = path.display()))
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
                assert_eq!(
                    write_files(course, &new).unwrap(),
                    Kept::Release { edited: vec![(*edited).into()], lost: vec![] }
                );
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

    #[test]
    fn a_damaged_course_is_never_made_a_mixture_of_releases_in_silence() {
        let names = ["Cargo.toml", "src/a.rs", "src/b.rs", "src/added.rs"];
        let after = |damage: &dyn Fn(&Path) -> std::io::Result<()>| {
            let folder = tempfile::tempdir().unwrap();
            write_files(folder.path(), &release(&names[..3], "old")).unwrap();
            fs::write(folder.path().join("src/a.rs"), "mine").and_then(|()| damage(folder.path())).unwrap();
            let kept = write_files(folder.path(), &release(&names, "new")).unwrap();
            (kept, read(folder.path(), &names).join(" "))
        };
        let edited = || vec!["src/a.rs".to_owned()];
        assert_eq!(
            after(&|course| fs::remove_file(course.join(RECORD))),
            (Kept::Unknown, "old mine old absent".into())
        );
        assert_eq!(
            after(&|course| fs::remove_file(course.join("src/b.rs"))),
            (Kept::Release { edited: edited(), lost: vec!["src/b.rs".into()] }, "old mine absent absent".into())
        );
        let cut_off = |course: &Path| fs::write(course.join("Cargo.toml"), "new");
        assert_eq!(after(&cut_off), (Kept::Files(edited()), "new mine new new".into()));
    }
}
