//! Gathers the pieces of an export into a row for each student.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDateTime;

use super::dates::shown;
use super::export::Piece;
use super::label::{Label, Who};
use super::owner::{Doubt, Match, Matcher};
use super::roster::Student;
use crate::classroom::answer::Answer;
use crate::classroom::assignment::Assignment;
use crate::classroom::listing::{Content, File};
use crate::classroom::pattern;
use crate::classroom::wording::{Phrase, listed};
use crate::classroom::work::{Sources, Work, is_answers, is_helper, is_scratch, no_exercise};
use crate::locale::{Language, t};

/// One row of the gradebook.
#[derive(Default)]
pub struct Entry {
    pub student: Student,
    /// Their files do not say which is the answer, so none is graded.
    pub in_doubt: bool,
    /// Oldest first.
    pub received: Vec<Received>,
    pub sources: Sources,
    /// That of their homework folder, if they handed one in.
    pub language: Option<Language>,
    pub notes: Vec<Phrase>,
    /// Notes that name other students. They stay out of the feedback.
    pub private_notes: Vec<String>,
}

pub struct Received {
    pub path: String,
    pub time: Option<NaiveDateTime>,
    pub basis: Basis,
    pub late: bool,
    pub used: bool,
}

/// How a time is known.
#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    Label,
    Roster,
    File,
    Edit,
    Download,
    Unknown,
}

impl Basis {
    pub fn name(self) -> &'static str {
        match self {
            Self::Label => t!("the platform's label"),
            Self::Roster => t!("the roster"),
            Self::File => t!("the file's date"),
            Self::Edit => t!("its last edit"),
            Self::Download => t!("the export's own date"),
            Self::Unknown => "",
        }
    }
}

/// Everyone on the roster, in its order, and then whatever work could not be given to one of them.
pub fn gather(
    students: &[Student],
    mut pieces: Vec<Piece>,
    assignment: &Assignment,
    due: Option<NaiveDateTime>,
) -> Vec<Entry> {
    let owners = owners(students, &mut pieces, assignment);
    let classes: BTreeSet<(String, String)> =
        pieces.iter().filter_map(|piece| Some((piece.label.who.shown(), piece.class()?.to_owned()))).collect();
    let mut piles: BTreeMap<Result<usize, String>, (Vec<Piece>, Vec<String>)> =
        (0..students.len()).map(|student| (Ok(student), Default::default())).collect();
    for (mut piece, owner) in pieces.drain(..).zip(owners) {
        let mut name = piece.label.who.shown();
        // The same name in two classes is two people.
        if let Some(class) =
            piece.class().filter(|class| classes.iter().any(|other| other.0 == name && other.1 != *class))
        {
            name = format!("{}/{name}", class.trim_end_matches('/'));
        }
        let key = owner.as_ref().map(|found| found.student).map_err(|_| name);
        if let Some(Doubt { why, suspects }) = owner.err().filter(|_| !students.is_empty()) {
            let own = (key.clone(), t!("matches no single student on the roster, so nobody is credited: {why}", why));
            let theirs = suspects.iter().map(|&student| {
                (Ok(student), t!("{path} may be theirs, and has a row of its own", path = &piece.path))
            });
            for (key, note) in theirs.chain([own]) {
                let notes = &mut piles.entry(key).or_default().1;
                notes.extend(Some(note).filter(|note| !notes.contains(note)));
            }
        }
        let (pile, notes) = piles.entry(key).or_default();
        notes.extend(piece.left_out.take());
        pile.push(piece);
    }
    let entry = |(owner, (pile, private_notes)): (Result<usize, String>, _)| {
        let student =
            owner.map_or_else(|name| Student { name, ..Student::default() }, |student| students[student].clone());
        let mut entry = Entry { student, private_notes, ..Entry::default() };
        entry.take(pile, assignment, due);
        entry
    };
    piles.into_iter().map(entry).collect()
}

/// Each label is weighed alone, and then against the others.
fn owners(students: &[Student], pieces: &mut [Piece], assignment: &Assignment) -> Vec<Result<Match, Doubt>> {
    let typed =
        pieces.iter().filter_map(|piece| if let Who::Typed(text) = &piece.label.who { Some(&**text) } else { None });
    let matcher = Matcher::new(students, &typed.collect());
    let alone = |piece: &mut Piece| {
        let found = matcher.owner(&piece.label.who);
        let mut suspects = found.as_ref().map_or_else(|doubt| doubt.suspects.clone(), |found| vec![found.student]);
        // Whoever handed it in may have collected, or kept, the work of others.
        let other_author = |file: &File| {
            let names = file.path.iter().take_while(|name| *name != "src" && matches!(file.content, Content::Code(_)));
            let owners = names.filter_map(|name| matcher.owner(&Label::read(name, assignment).who).ok());
            owners.map(|owner| owner.student).find(|student| !suspects.contains(student))
        };
        let Some(other) = piece.files.iter().find_map(other_author) else { return found };
        let own = Work::of(
            &Vec::from_iter(piece.files.iter().filter(|file| other_author(file).is_none()).cloned()),
            assignment,
        );
        let (path, student) = (&piece.path, students[other].in_full());
        if !own.is_begun(assignment) {
            suspects.push(other);
            return Err(Doubt { why: t!("the work in it is labelled for {student}", student), suspects });
        }
        piece.left_out = Some(t!("{path} also holds work labelled for {student}, which is left out", path, student));
        piece.work = own;
        found
    };
    let mut owners: Vec<Result<Match, Doubt>> = pieces.iter_mut().map(alone).collect();

    // A name is no longer one student's alone if two accounts or classes bear it, or if it came with another id.
    let mut shared: BTreeSet<usize> =
        owners.iter().flat_map(|owner| owner.clone().err()).flat_map(|doubt| doubt.suspects).collect();
    let mut accounts = std::collections::HashMap::new();
    for (piece, owner) in pieces.iter().zip(&owners) {
        let Ok(Match { student, account, by_name_alone: true }) = owner else { continue };
        let platform = Some(std::mem::discriminant(&piece.label.who));
        for (kind, account) in [(platform, account.as_deref()), (None, piece.class())] {
            if account.is_some_and(|account| *accounts.entry((*student, kind)).or_insert(account) != account) {
                shared.insert(*student);
            }
        }
    }
    for owner in &mut owners {
        if let Ok(Match { student, by_name_alone: true, .. }) = *owner
            && shared.contains(&student)
        {
            let name = students[student].in_full();
            let why = t!("it has only the name of {name}, which other work in doubt has too", name);
            *owner = Err(Doubt { why, suspects: vec![student] });
        }
    }
    owners
}

impl Piece {
    fn class(&self) -> Option<&str> {
        pattern!("(?i)[0-9一二三四五六七八九十]+班|(?:class|section) ?[0-9a-z]{1,3}/")
            .find(&self.path)
            .map(|class| class.as_str())
    }

    /// Whether its label makes it another attempt, and not one more file of the same.
    fn follows(&self, earlier: &Self) -> bool {
        let (ours, theirs) = (&self.label, &earlier.label);
        ours.time > theirs.time || matches!(ours.who, Who::Typed(_)) && ours.who == theirs.who
    }

    /// When it came in, as nearly as can be told, and how.
    fn time(&self) -> (Option<NaiveDateTime>, Basis) {
        let dated = self.dated.filter(|_| !self.dated_by_download);
        match self.label.time {
            Some(time) => (Some(time), Basis::Label),
            None if self.edited > dated => (self.edited, Basis::Edit),
            None if dated.is_some() => (dated, Basis::File),
            None => (self.dated, if self.dated.is_some() { Basis::Download } else { Basis::Unknown }),
        }
    }
}

impl Entry {
    /// Each exercise's newest file counts, but an untouched starter does not replace work.
    fn take(&mut self, mut pile: Vec<Piece>, assignment: &Assignment, due: Option<NaiveDateTime>) {
        // A numbered attempt comes after the earlier ones under its label, whatever its date.
        let order = |piece: &Piece| {
            let earlier = pile
                .iter()
                .filter(|other| other.label.who == piece.label.who && other.label.attempt < piece.label.attempt);
            let time = earlier.chain([piece]).map(|piece| piece.time().0).max();
            (piece.path.clone(), (time, piece.label.attempt, piece.label.copy))
        };
        let order: BTreeMap<String, _> = pile.iter().map(order).collect();
        pile.sort_by_key(|piece| order[&piece.path]);
        let (mut used, mut replaced, mut doubt) = (BTreeSet::new(), BTreeSet::new(), None);
        for exercise in assignment.known() {
            let copy = |at: usize| Some((at, pile[at].work.sources.exercises.get(&exercise.name)?));
            let all = || (0..pile.len()).filter_map(copy);
            let stem = |at: usize| &pile[at].work.stems[&exercise.name];
            let copies = || all().filter(|(at, _)| !is_helper(stem(*at), exercise, all().map(|(_, code)| code)));
            let rank = |&(at, code): &(usize, &Answer)| {
                (
                    !code.is_untouched(exercise),
                    code.rust().is_some() || !is_scratch(stem(at)),
                    order[&pile[at].path],
                    *stem(at) == exercise.name,
                )
            };
            if let Some((best, code)) = copies().max_by_key(rank) {
                self.sources.exercises.insert(exercise.name.clone(), code.clone());
                used.insert(best);
                let is_rival = |&(at, other): &(usize, &Answer)| {
                    let differs = !other.is_untouched(exercise) && other.tokens(exercise) != code.tokens(exercise);
                    differs && !is_scratch(stem(at)) && stem(at) != stem(best) && !pile[best].follows(&pile[at])
                };
                let is_unclear =
                    code.script().is_some() && !is_answers(stem(best)) && assignment.counts(&exercise.name);
                if let Some((at, _)) = copies().filter(|_| is_unclear).find(is_rival) {
                    let (used, other) = (&pile[best].path, &pile[at].path);
                    doubt =
                        Some(Phrase::of(|| t!("either {used} or {other} may be the answer; keep one", used, other)));
                }
                replaced.extend(copies().map(|(at, _)| at).filter(|&at| at != best));
            }
        }
        for (at, piece) in pile.iter().enumerate() {
            if used.contains(&at) || !replaced.contains(&at) {
                self.sources.helpers.extend(piece.work.sources.helpers.clone());
                self.sources.modules.extend(piece.work.sources.modules.clone());
                self.notes.extend(piece.work.notes.iter().cloned());
                used.extend((!piece.work.sources.helpers.is_empty()).then_some(at));
            }
        }
        if self.sources.exercises.is_empty() && self.notes.is_empty() && !pile.is_empty() {
            self.notes.push(no_exercise());
        }
        let since_used = &pile[used.first().copied().unwrap_or(0)..];
        if let Some(doubt) = since_used.iter().find_map(|piece| piece.work.doubt.clone()).or(doubt) {
            (self.sources, self.notes, self.in_doubt) = (Sources::default(), vec![doubt], true);
            (used, replaced) = Default::default();
        }
        self.language = (0..pile.len()).chain(used.iter().copied()).rev().find_map(|at| pile[at].work.language);
        let paths = |pieces: &BTreeSet<usize>| listed(pieces.iter().map(|&at| &pile[at].path));
        match &replaced - &used {
            unused if !unused.is_empty() => {
                let note = || t!("graded {used}, and not {unused}", used = paths(&used), unused = paths(&unused));
                self.notes.push(Phrase::of(note));
            }
            _ if !replaced.is_empty() => {
                self.notes.push(Phrase::of(|| t!("graded the newest work in {used}", used = paths(&used))));
            }
            _ => {}
        }

        let mut lateness = None;
        for (at, piece) in pile.iter().enumerate() {
            // The roster speaks of the last time that the student handed something in.
            let is_last = at + 1 == pile.len() || used.last() == Some(&at);
            let on_roster = self.student.came_in.filter(|_| is_last && piece.label.time.is_none());
            let (time, basis) = on_roster.map_or(piece.time(), |time| (Some(time), Basis::Roster));
            let marked = piece.label.late || is_last && self.student.marked_late;
            let overdue = time.zip(due).filter(|(time, due)| time > due).map(|(time, _)| shown(time));
            let note = match overdue {
                Some(time) if basis != Basis::Download => {
                    Some((true, Phrase::of(|| t!("late: {time}, by {basis}", time, basis = basis.name()))))
                }
                _ if marked => Some((true, Phrase::of(|| t!("late, by the platform's own marker")))),
                // Canvas dates every file by the download, and has a marker that can be trusted.
                Some(time) if !matches!(piece.label.who, Who::Canvas { .. }) => {
                    Some((false, Phrase::of(|| t!("may be late: its only date is the export's own, {time}", time))))
                }
                _ => None,
            };
            let (late, used) = (note.as_ref().is_some_and(|(late, _)| *late), used.contains(&at));
            lateness = lateness.max(note.filter(|_| used || self.sources.exercises.is_empty()));
            self.received.push(Received { path: piece.path.clone(), time, basis, late, used });
        }
        self.notes.extend(lateness.map(|(_, note)| note));
    }
}
