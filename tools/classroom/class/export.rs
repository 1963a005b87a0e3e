//! Cuts an export into the pieces that students handed in, through any folders for classes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use chrono::{NaiveDateTime, TimeDelta};

use super::label::{Label, Who};
use super::owner::Matcher;
use super::roster::Student;
use super::words::words;
use crate::classroom::assignment::Assignment;
use crate::classroom::listing::{self, Content, File, is_zip};
use crate::classroom::pattern;
use crate::classroom::work::Work;
use crate::locale::t;

/// One file, folder or zip that is labelled for one student.
pub struct Piece {
    /// Its place in the export.
    pub path: String,
    pub label: Label,
    /// With their paths from it on.
    pub files: Vec<File>,
    pub work: Work,
    /// The newest date of the files in a student's own zip.
    pub edited: Option<NaiveDateTime>,
    /// The date that the export gives it.
    pub dated: Option<NaiveDateTime>,
    /// Its neighbours all have that date too, so it is the time of the download.
    pub dated_by_download: bool,
    /// A note, if some of its files are labelled for another student.
    pub left_out: Option<String>,
    receipt: Option<String>,
}

/// The entries of one folder, each with itself and all that lies below it.
type Entries<'a> = BTreeMap<&'a str, Vec<&'a File>>;

fn entries<'a>(files: &[&'a File], depth: usize) -> Entries<'a> {
    let mut entries = Entries::new();
    for file in files.iter().filter(|file| file.path.len() > depth) {
        entries.entry(&file.path[depth]).or_default().push(file);
    }
    entries
}

pub fn read(path: &Path, students: &[Student], assignment: &Assignment) -> Result<Vec<Piece>> {
    let matcher = Matcher::new(students, &BTreeSet::new());
    let cutter = Cutter { matcher, has_roster: !students.is_empty(), assignment };
    let mut pieces = cutter.pieces(&Vec::from_iter(&listing::files(path)?), 0);
    ensure!(!pieces.is_empty(), t!("{path} holds no submissions", path = path.display()));
    settle_usernames(&mut pieces);
    Ok(pieces)
}

struct Cutter<'a> {
    matcher: Matcher<'a>,
    has_roster: bool,
    assignment: &'a Assignment,
}

impl Cutter<'_> {
    fn pieces(&self, files: &[&File], depth: usize) -> Vec<Piece> {
        let entries = entries(files, depth);
        let sure: BTreeSet<&str> =
            entries.iter().filter(|(name, below)| self.is_class(name, below, depth)).map(|(name, _)| *name).collect();
        // Among classes, or with nothing beside it, a folder that holds one student is a class too.
        let among_classes = (entries.len() == 1 || !sure.is_empty())
            && entries.keys().all(|name| sure.contains(name) || self.person(name).is_none());
        let (mut here, mut below_here) = (Vec::new(), Vec::new());
        for (name, below) in &entries {
            let wraps = || {
                let several = entries.len() == 1 && !self.has_roster && with_code(below, depth + 1) > 1;
                several || !is_zip(name) && self.people(below, depth + 1) > 0
            };
            if sure.contains(name) || among_classes && wraps() {
                below_here.extend(self.pieces(below, depth + 1));
            } else {
                here.push(self.piece(below, depth));
            }
        }
        let dates: Vec<NaiveDateTime> = here.iter().filter_map(|piece| piece.dated).collect();
        let spread = dates.iter().max().zip(dates.iter().min()).map(|(last, first)| *last - *first);
        let at_once = dates.len() > 1 && spread < Some(TimeDelta::minutes(10));
        here.iter_mut().for_each(|piece| piece.dated_by_download = at_once);
        here.into_iter().chain(below_here).collect()
    }

    /// Something that tells one person's labels from another's, if this is a person's label.
    fn person(&self, name: &str) -> Option<String> {
        let who = Label::read(name, self.assignment).who;
        match (self.matcher.owner(&who), &who) {
            (Ok(found), _) => Some(found.student.to_string()),
            (Err(doubt), Who::Typed(text)) if doubt.suspects.is_empty() => {
                let words = words(text);
                words.iter().find(|word| word.digits() >= 5 && words.len() > 1).map(|id| format!("id {}", id.text))
            }
            _ => Some(format!("{who:?}")),
        }
    }

    fn people(&self, files: &[&File], depth: usize) -> usize {
        // A student's own files may be named for anyone, or for a date.
        let holds_work =
            |below: &[&File]| below.iter().any(|file| !matches!(file.content, Content::Other | Content::Settings(_)));
        let entries = entries(files, depth).into_iter().filter(|(_, below)| holds_work(below));
        BTreeSet::from_iter(entries.filter_map(|(name, _)| self.person(name))).len()
    }

    fn is_class(&self, name: &str, below: &[&File], depth: usize) -> bool {
        let Who::Typed(text) = Label::read(name, self.assignment).who else { return false };
        let inner = entries(below, depth + 1);
        let is_typed = |name: &&str| matches!(Label::read(name, self.assignment).who, Who::Typed(_));
        if inner.contains_key("src") || self.matcher.owner(&Who::Typed(text.clone())).is_ok() {
            return false;
        }
        let says_so =
            pattern!("(?i)^(?:.*班|late|resub[a-z]*|补交|迟交|重交|(?:class|section|group)[ _-]*[0-9a-z]{1,3})$")
                .is_match(&text);
        let is_person = !says_so && self.person(name).is_some();
        let on_roster =
            inner.keys().filter_map(|name| self.matcher.owner(&Label::read(name, self.assignment).who).ok());
        BTreeSet::from_iter(on_roster.map(|found| found.student)).len() > 1
            || !inner.keys().all(is_typed)
            || says_so && with_code(below, depth + 1) + self.people(below, depth + 1) > 0
            || !is_person && self.people(below, depth + 1) > 1
            || !is_person && inner.iter().any(|(name, below)| self.is_class(name, below, depth + 1))
    }

    fn piece(&self, below: &[&File], depth: usize) -> Piece {
        let place = &below[0].path[..=depth];
        let label = Label::read(&place[depth], self.assignment);
        let is_in_zip = |file: &&&File| file.path[depth..file.path.len() - 1].iter().any(|name| is_zip(name));
        let (inner, outer): (Vec<&&File>, Vec<_>) = below.iter().partition(is_in_zip);
        let inner = inner.into_iter().filter(|file| matches!(file.content, Content::Code(_)));
        let relative = |file: &&File| {
            let path =
                if file.path.len() > depth + 1 { file.path[depth + 1..].to_vec() } else { vec![label.upload.clone()] };
            File { path, ..File::clone(file) }
        };
        let receipt = match (&below[0].content, &label.who) {
            (Content::FirstLine(line), Who::Blackboard { .. }) if label.upload.is_empty() => Some(line.clone()),
            _ => None,
        };
        let files = Vec::from_iter(below.iter().map(relative));
        Piece {
            path: place.join("/"),
            work: Work::of(&files, self.assignment),
            files,
            edited: inner.filter_map(|file| file.date).max(),
            dated: outer.iter().filter_map(|file| file.date).max(),
            dated_by_download: false,
            left_out: None,
            receipt,
            label,
        }
    }
}

/// How many folders and zips hold code. None do if this is a crate.
fn with_code(files: &[&File], depth: usize) -> usize {
    let entries = entries(files, depth);
    let is_code = |file: &&File| file.path.len() > depth + 1 && matches!(file.content, Content::Code(_));
    entries.values().filter(|below| below.iter().any(is_code) && !entries.contains_key("src")).count()
}

/// Blackboard writes `TITLE_USERNAME`. The receipt says where the title ends. Without one, the title is no longer
/// than what the labels have in common.
fn settle_usernames(pieces: &mut [Piece]) {
    let mut receipts = BTreeMap::<String, Option<(String, String)>>::new();
    for piece in pieces.iter() {
        let Who::Blackboard { usernames, .. } = &piece.label.who else { continue };
        let said = piece
            .receipt
            .as_deref()
            .and_then(|line| pattern!(r"[:：] *(.*?) *[(（]([^()（）]+)[)）][ \r]*$").captures(line));
        let said = said.filter(|said| usernames[0].ends_with(&format!("_{}", &said[2])));
        let entry = receipts.entry(usernames[0].clone()).or_default();
        *entry = entry.take().or(said.map(|said| (said[2].to_owned(), said[1].to_owned())));
    }
    let all: Vec<Vec<&str>> = receipts.keys().map(|both| both.split('_').collect()).collect();
    for piece in pieces {
        let Who::Blackboard { usernames, name } = &mut piece.label.who else { continue };
        let both = usernames[0].clone();
        let parts: Vec<&str> = both.split('_').collect();
        let shared =
            |other: &Vec<&str>| other[..other.len() - 1].iter().zip(&parts).take_while(|(a, b)| a == b).count();
        let longest_title = all.iter().map(shared).filter(|&count| count > 0).min().unwrap_or(1);
        (*usernames, *name) = match receipts[&both].clone() {
            Some((username, name)) => (vec![username], name),
            None => ((1..=longest_title).map(|title| parts[title..].join("_")).collect(), String::new()),
        };
    }
}
