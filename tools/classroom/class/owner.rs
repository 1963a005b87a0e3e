//! Whose work a label names. It must fit one student alone, by a whole id, username or name, with nothing against it.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use chrono::NaiveDate;

use super::label::Who;
use super::roster::Student;
use super::words::{Word, letters, same_id, same_name, words};
use crate::locale::t;

/// The most words in a name or an id.
const LONGEST: usize = 8;

/// Words that stand beside names in labels, and are no part of one.
const FILLER: &str = "homework hw assignment assignments lab set week part exercise exercises submission answer answers \
    solution solutions work project code src rust main master transformer transformers steps attention my s final new \
    latest old draft fixed updated revised late copy attempt resub resubmission version report";

/// Common ones. They tell another person's name from a word such as 深度学习.
const SURNAMES: &str = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许邓韩冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟\
    姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫雷龙黎史陶贺毛段郝顾龚邵万覃武钱戴严莫孔向常汤康易乔赖文施洪章欧司";

#[derive(Clone)]
pub struct Match {
    pub student: usize,
    /// With no id, a namesake from outside the roster would look the same.
    pub by_name_alone: bool,
    /// The platform's or the label's own number for this person, if it has one.
    pub account: Option<String>,
}

#[derive(Clone)]
pub struct Doubt {
    pub why: String,
    /// The students whose work it may be.
    pub suspects: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Name,
    Id,
}

/// A student's name or id, found among a label's words.
struct Hit {
    student: usize,
    kind: Kind,
    span: Range<usize>,
}

/// A student, and one of their names or ids.
type Known = (usize, Kind, Vec<Word>);

pub struct Matcher<'a> {
    students: &'a [Student],
    /// Every name and id, under its letters.
    index: HashMap<Vec<char>, Vec<Known>>,
    filler: BTreeSet<String>,
}

fn doubt<T>(why: impl Into<String>, suspects: &[usize]) -> Result<T, Doubt> {
    Err(Doubt { why: why.into(), suspects: suspects.into() })
}

impl Student {
    fn mailbox(&self) -> &str {
        self.email.split('@').next().unwrap_or_default()
    }

    /// All that the school knows them by, names aside.
    fn ids(&self) -> impl Iterator<Item = &str> {
        let logins = [&*self.username, if self.username.is_empty() { self.mailbox() } else { "" }, &self.email];
        self.school_ids.iter().map(String::as_str).chain(logins).filter(|id| !id.is_empty())
    }

    fn has_name(&self) -> bool {
        self.name != self.id
    }

    /// Whether the word looks like an id of the same kind as one of theirs, and is not theirs.
    fn is_another_id(&self, word: &Word) -> bool {
        let ours: Vec<Word> = self.ids().flat_map(words).collect();
        // A spreadsheet drops leading zeros.
        let is_it = |id: &str| id.trim_start_matches('0') == word.text.trim_start_matches('0');
        let stem = |word: &Word| word.text.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
        let is_date = word.length() == 8
            && word.text.starts_with("20")
            && NaiveDate::parse_from_str(&word.text, "%Y%m%d").is_ok();
        let is_like = |id: &Word| {
            let numbers =
                word.digits().min(id.digits()) >= 3 && (word.digits() >= 5 && !is_date || word.length() == id.length());
            numbers || stem(id).len() >= 2 && stem(id) == stem(word)
        };
        let platforms = [&self.canvas_number, &self.moodle_number];
        !ours.iter().map(|id| &id.text).chain(platforms).any(|id| is_it(id)) && ours.iter().any(is_like)
    }
}

impl<'a> Matcher<'a> {
    /// Words that most of the `typed` labels share, such as the course's name, say nothing of who wrote one.
    pub fn new(students: &'a [Student], typed: &BTreeSet<&str>) -> Self {
        let mut index = HashMap::<_, Vec<_>>::new();
        for (number, student) in students.iter().enumerate() {
            for (kind, text) in student.ids().map(|id| (Kind::Id, id)).chain([(Kind::Name, &*student.name)]) {
                let words = words(text);
                index.entry(letters(&words)).or_default().push((number, kind, words));
            }
        }
        let mut counts = HashMap::<String, usize>::new();
        for label in typed {
            BTreeSet::from_iter(words(label).into_iter().map(|word| word.text))
                .into_iter()
                .for_each(|word| *counts.entry(word).or_default() += 1);
        }
        let common =
            counts.into_iter().filter(|(_, count)| *count >= 3 && 2 * count > typed.len()).map(|(word, _)| word);
        let mut filler: BTreeSet<String> = common.chain(FILLER.split(' ').map(String::from)).collect();
        for word in students.iter().flat_map(|student| words(&student.name)).filter(|word| word.length() > 1) {
            filler.remove(&word.text);
        }
        Self { students, index, filler }
    }

    pub fn owner(&self, who: &Who) -> Result<Match, Doubt> {
        let any = |field: fn(&Student) -> &String| self.students.iter().any(|student| !field(student).is_empty());
        match who {
            Who::Canvas { name, .. } if name == "anon" => doubt(t!("Canvas has hidden whose it is"), &[]),
            Who::Canvas { name, number } if any(|student| &student.canvas_number) => {
                self.by_account(name, &t!("Canvas's number {number}", number), |student| {
                    student.canvas_number == *number
                })
            }
            Who::Moodle { name, number } if any(|student| &student.moodle_number) => {
                let name = if ["Participant", "参与者", "參與者"].contains(&name.as_str()) { "" } else { name };
                self.by_account(name, &t!("Moodle's number {number}", number), |student| {
                    student.moodle_number == *number
                })
            }
            Who::Canvas { name, number } => {
                let found = self.by_name(name, number)?;
                // Somebody may have typed name_id_date_…, which has Canvas's form.
                let is_like = |id: &str| id.len() >= 6 && id.len() == number.len() && id.get(..3) == number.get(..3);
                let ids = || self.students[found.student].ids();
                if ids().any(is_like) && ids().all(|id| id != number) {
                    return self.another_id(number, found.student);
                }
                Ok(found)
            }
            Who::Moodle { name, number } => self.by_name(name, number),
            Who::Blackboard { usernames, name } => {
                let is_one = |id: &str| usernames.iter().any(|username| username.eq_ignore_ascii_case(id));
                let has_usernames = any(|student| &student.username);
                let fits = |student: &Student| {
                    if has_usernames { is_one(&student.username) } else { student.ids().any(is_one) }
                };
                if has_usernames || name.is_empty() || self.students.iter().any(fits) {
                    return self.by_account(name, &t!("the username {username}", username = who.shown()), fits);
                }
                let found = self.by_name(name, &who.shown())?;
                match words(&who.shown()).iter().any(|word| self.students[found.student].is_another_id(word)) {
                    true => self.another_id(&who.shown(), found.student),
                    false => Ok(found),
                }
            }
            Who::Typed(text) => self.by_words(&words(text)),
        }
    }

    fn listed(&self, students: &[usize]) -> String {
        students.iter().take(4).map(|&student| self.students[student].in_full()).collect::<Vec<_>>().join(t!(" and "))
    }

    fn another_id(&self, id: &str, student: usize) -> Result<Match, Doubt> {
        doubt(
            t!("it has the name of {student}, with another id, {id}", student = self.listed(&[student]), id),
            &[student],
        )
    }

    fn one_of(&self, students: &[usize], what: &str) -> Result<usize, Doubt> {
        match students {
            [] => doubt(t!("nobody has {what}", what), &[]),
            [student] => Ok(*student),
            _ => doubt(t!("{what} fits {students}", what, students = self.listed(students)), students),
        }
    }

    fn by_account(&self, name: &str, what: &str, fits: impl Fn(&Student) -> bool) -> Result<Match, Doubt> {
        let found: Vec<usize> = (0..self.students.len()).filter(|&student| fits(&self.students[student])).collect();
        let student = self.one_of(&found, what)?;
        // The platform may add a middle name, a username or a group's name.
        let (given, theirs) = (words(name), words(&self.students[student].name));
        let agrees = theirs.iter().all(|word| given.iter().any(|other| other.text == word.text))
            || spans(given.len()).any(|span| same_name(&given[span], &theirs));
        // Moodle gives a group's folder the group's number, which only the name tells from a student's.
        let is_named = self.students[student].has_name();
        if !agrees && !given.is_empty() && (is_named || !self.students[student].moodle_number.is_empty()) {
            let (student, suspects) = (self.listed(&found), if is_named { &found[..] } else { &[] });
            return doubt(
                t!("{what} is that of {student}, but the name is {name}, maybe a group's", what, student, name),
                suspects,
            );
        }
        Ok(Match { student, by_name_alone: false, account: None })
    }

    fn by_name(&self, name: &str, account: &str) -> Result<Match, Doubt> {
        let given = words(name);
        let known = self.index.get(&letters(&given)).into_iter().flatten();
        let found = known.filter(|(_, kind, theirs)| *kind == Kind::Name && same_name(&given, theirs));
        let found: Vec<usize> = found.map(|(student, ..)| *student).collect();
        let student = self.one_of(&found, &t!("the name {name}", name))?;
        Ok(Match { student, by_name_alone: true, account: Some(account.into()) })
    }

    fn hits(&self, label: &[Word]) -> Vec<Hit> {
        let mut hits = Vec::new();
        for span in spans(label.len()) {
            let (run, letters) = (&label[span.clone()], letters(&label[span.clone()]));
            // A short id turns up by chance, as the 1 in "hw 1" does.
            let may_be_id = letters.len() >= 3 || run.len() == label.len();
            for (student, kind, theirs) in self.index.get(&letters).into_iter().flatten() {
                let is_number = run.iter().all(|word| word.digits() == word.length());
                if if *kind == Kind::Id {
                    may_be_id && same_id(run, theirs)
                } else {
                    (may_be_id || !is_number) && same_name(run, theirs)
                } {
                    hits.push(Hit { student: *student, kind: *kind, span: span.clone() });
                }
            }
        }
        // Ann Lee is not named by "Mary Ann Lee".
        let all: Vec<Range<usize>> = hits.iter().map(|hit| hit.span.clone()).collect();
        hits.retain(|Hit { span, .. }| {
            !all.iter().any(|other| other != span && other.start <= span.start && span.end <= other.end)
        });
        hits
    }

    fn by_words(&self, label: &[Word]) -> Result<Match, Doubt> {
        let hits = self.hits(label);
        let named = Vec::from_iter(BTreeSet::from_iter(hits.iter().map(|hit| hit.student)));
        let is_at =
            |student: usize, span: &Range<usize>| hits.iter().any(|hit| hit.student == student && hit.span == *span);
        let fitting: Vec<usize> =
            named.iter().copied().filter(|&student| hits.iter().all(|hit| is_at(student, &hit.span))).collect();
        if fitting.is_empty() && !named.is_empty() {
            return doubt(t!("it names both {students}", students = self.listed(&named)), &named);
        }
        if fitting.is_empty() {
            return doubt(t!("it has nobody's whole name or id"), &[]);
        }
        let [number] = fitting[..] else {
            return doubt(t!("it fits {students}", students = self.listed(&fitting)), &fitting);
        };
        let student = &self.students[number];

        let is_spare = |at: &usize| *at < label.len() && !hits.iter().any(|hit| hit.span.contains(at));
        let is_name_like =
            |at: &usize| is_spare(at) && label[*at].digits() == 0 && !self.filler.contains(&label[*at].text);
        let is_whole = |hit: &&Hit| {
            let (Range { start, end }, run) = (hit.span.clone(), &label[hit.span.clone()]);
            let is_year =
                matches!(run, [word] if word.text.parse().is_ok_and(|year: u32| (2000..2100).contains(&year)));
            let is_theirs = |at: &usize| words(&student.name).iter().any(|part| part.bare() == label[*at].bare());
            let is_name_like = |at: &usize| is_name_like(at) && !(hit.kind == Kind::Id && is_theirs(at));
            let before =
                start.checked_sub(1).filter(is_name_like).is_some_and(|at| runs_on(run, &label[at], &run[0].gap));
            let after = is_name_like(&end) && runs_on(run, &label[end], &label[end].gap);
            run.iter().map(Word::digits).sum::<usize>() >= 4 && !is_year || !before && !after
        };
        let has = |kind: Kind| hits.iter().filter(is_whole).any(|hit| hit.student == number && hit.kind == kind);
        let mut spare = (0..label.len()).filter(is_spare).map(|at| &label[at]);
        match (has(Kind::Id), has(Kind::Name)) {
            (false, false) => doubt(t!("{name} is only a part of the name in it", name = &student.name), &[]),
            (false, true) => match spare.clone().find(|word| student.is_another_id(word)) {
                Some(id) => self.another_id(&id.text, number),
                None => {
                    let account = spare.find(|word| word.digits() >= 5).map(|word| word.text.clone());
                    Ok(Match { student: number, by_name_alone: true, account })
                }
            },
            (true, false)
                if student.has_name() && self.bears_another_name(label, &words(&student.name), is_name_like, &hits) =>
            {
                doubt(t!("it has the id of {student}, with another name", student = student.in_full()), &[number])
            }
            (true, _) => Ok(Match { student: number, by_name_alone: false, account: None }),
        }
    }
}

fn spans(length: usize) -> impl Iterator<Item = Range<usize>> {
    (0..length).flat_map(move |start| (start + 1..=length.min(start + LONGEST)).map(move |end| start..end))
}

/// Whether a neighbour, across this gap, may be more of the same name.
fn runs_on(name: &[Word], neighbour: &Word, gap: &str) -> bool {
    let is_inner_gap = name[1..].iter().any(|word| word.gap == gap);
    match (name[0].is_unspaced(), neighbour.is_unspaced()) {
        (true, true) => is_inner_gap || neighbour.length() == 1 || gap.contains(['·', '•', '・']),
        // Only a name that has spaces in it is clearly ended by a mark such as `_`.
        (false, false) => {
            name.len() == 1
                || !name[1..].iter().any(|word| word.gap.contains(' ')) && gap != " - "
                || is_inner_gap
                || [" ", "-", "'", "’", ".", ". ", ", "].contains(&gap)
        }
        _ => false,
    }
}

impl Matcher<'_> {
    /// Whether a label that lacks this whole name has what looks like another, in the same script.
    fn bears_another_name(
        &self,
        label: &[Word],
        name: &[Word],
        is_name_like: impl Fn(&usize) -> bool,
        hits: &[Hit],
    ) -> bool {
        let is_theirs = |word: &Word| name.iter().any(|part| part.bare() == word.bare());
        let is_strange = |at: &usize| {
            let word = &label[*at];
            is_name_like(at) && !is_theirs(word) && name.iter().any(|part| part.is_unspaced() == word.is_unspaced())
        };
        let in_a_name =
            |at: usize| is_name_like(&at) || hits.iter().any(|hit| hit.kind == Kind::Name && hit.span.contains(&at));
        let is_surname =
            |c: char| SURNAMES.contains(c) || self.students.iter().any(|student| student.name.starts_with(c));
        (0..label.len()).filter(is_strange).any(|at| match &label[at] {
            // No Chinese name is longer than four, so this is their name and some more words.
            word if word.is_unspaced() && name.iter().all(|part| word.text.contains(&part.text)) => word.length() <= 4,
            word if word.is_unspaced() => word.length() == 1 || word.text.starts_with(is_surname),
            // One word may be anything. Two are a name.
            _ => in_a_name(at + 1) || at.checked_sub(1).is_some_and(in_a_name),
        })
    }
}
