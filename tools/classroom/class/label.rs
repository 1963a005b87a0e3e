//! What the name of a file or folder in an export says. docs/grading.md lists each platform's form, and its source.

use chrono::NaiveDateTime;

use crate::classroom::assignment::Assignment;
use crate::classroom::listing::code_stem;
use crate::classroom::pattern;
use crate::classroom::work::without_copy_mark;

/// Whose work a label says that it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Who {
    /// `number` is the platform's own, and not the school's id.
    Canvas {
        name: String,
        number: String,
    },
    Moodle {
        name: String,
        number: String,
    },
    /// Titles and usernames may both hold `_`, so there can be several readings. The name is from the receipt.
    Blackboard {
        usernames: Vec<String>,
        name: String,
    },
    /// Chaoxing's `id-name`, or whatever somebody typed.
    Typed(String),
}

#[derive(Clone)]
pub struct Label {
    pub who: Who,
    /// The name that the student gave the file, if the label is a file's.
    pub upload: String,
    pub late: bool,
    pub time: Option<NaiveDateTime>,
    /// Canvas's number for the file, or the 2 of `_v2`. Later is greater.
    pub attempt: u64,
    /// The 2 of `(2)`, which says less: any download adds it.
    pub copy: u32,
}

impl Who {
    /// A row's name, when no roster gives one.
    pub fn shown(&self) -> String {
        match self {
            Self::Canvas { name, number } | Self::Moodle { name, number } => format!("{name}_{number}"),
            Self::Blackboard { usernames, .. } => usernames.last().cloned().unwrap_or_default(),
            Self::Typed(text) => text.clone(),
        }
    }
}

impl Label {
    pub fn read(text: &str, assignment: &Assignment) -> Self {
        let label =
            |who, upload: &str| Self { who, upload: upload.into(), late: false, time: None, attempt: 0, copy: 0 };
        // Each pattern takes its first fit, since what follows is the student's to choose.
        let moodle = pattern!("^([^_]*(?:_[^_]*)?)_([0-9]+)_assignsubmission_[a-z]+_?(.*)$");
        let canvas =
            pattern!(r"^(?<name>[^_ ]*)_(?<late>LATE_|late_)?([0-9]+)_(?:([0-9]{3,18})_(.+)|(?:text|link)\.html)$");
        let anonymous =
            pattern!(r"^(?<late>LATE_|late_)?(?<name>anon)_([0-9A-Za-z]{5})_(?:([0-9]{1,18})_(.+)|[a-z]+\.html)$");
        let blackboard = pattern!(r"^(.+?_.+?)_[^_0-9]+_([0-9]{4}(?:-[0-9]{2}){5})(?:_(.*)|\.txt|\.zip)?$");
        if let Some(found) = anonymous.captures(text).or_else(|| canvas.captures(text)) {
            let who = Who::Canvas { name: found["name"].into(), number: found[3].into() };
            let attempt = found.get(4).and_then(|number| number.as_str().parse().ok()).unwrap_or(0);
            let upload = found.get(5).map_or("", |name| name.as_str());
            return Self { late: found.name("late").is_some(), attempt, ..label(who, upload) };
        }
        let [in_moodle, in_blackboard] = [moodle, blackboard].map(|form| form.captures(text));
        let ends = |found: &regex::Captures| found.get(2).map(|part| part.end());
        if let Some(found) =
            in_moodle.filter(|moodle| in_blackboard.as_ref().is_none_or(|other| ends(moodle) < ends(other)))
        {
            return label(Who::Moodle { name: found[1].into(), number: found[2].into() }, &found[3]);
        }
        if let Some(found) = in_blackboard {
            let who = Who::Blackboard { usernames: vec![found[1].into()], name: String::new() };
            let time = NaiveDateTime::parse_from_str(&found[2], "%F-%H-%M-%S").ok();
            return Self { time, ..label(who, found.get(3).map_or("", |name| name.as_str())) };
        }

        let extension = pattern!(r"(?i)\.(?:zip|rar|7z|tar\.gz|tar|tgz|pdf|docx?|txt|md|html|png|jpe?g)$");
        let code = code_stem(text);
        let stem = code.map_or_else(|| extension.replace(text, ""), |(stem, _)| stem.into());
        let (mut stem, copy) = without_copy_mark(&stem);
        let mut attempt = 0;
        if let Some(mark) =
            pattern!("(?i).([ _-](?:v([0-9]{1,2})|(?:attempt|resub[a-z]*)[ _-]?([0-9]*)))$").captures(stem)
        {
            attempt = mark.get(2).or(mark.get(3)).and_then(|number| number.as_str().parse().ok()).unwrap_or(1);
            stem = &stem[..stem.len() - mark[1].len()];
        }
        // A loose file is named for its student, and for its exercise or as their answers. Colab copies a notebook.
        let (stem, ending) = (stem.strip_prefix("Copy of ").unwrap_or(stem), code.unwrap_or_default().1);
        let names = assignment.known().map(|exercise| &*exercise.name);
        // Alpha is a given name too.
        let names = names.filter(|name| ending == "rs" || !stem.starts_with(name)).chain(["answers", "Answers"]);
        let (who, upload) =
            match names.filter(|name| code.is_some() && stem.contains(name)).max_by_key(|name| name.len()) {
                Some(name) if name != stem => {
                    (stem.replacen(name, "", 1).trim_matches(['_', '-', ' ']).into(), format!("{name}.{ending}"))
                }
                // A helper's own name comes last.
                None if code.is_some() => (stem.into(), text.rsplit(['_', '-', ' ']).next().unwrap_or(text).into()),
                _ => (stem.into(), text.into()),
            };
        Self { attempt, copy, ..label(Who::Typed(who), &upload) }
    }
}
