//! The class list, as a teacher types it or a platform exports it.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use chrono::NaiveDateTime;

use super::dates;
use super::spreadsheet::{self, Table};
use crate::classroom::pattern;
use crate::locale::t;

const NAME: &str = "name student fullname studentname 姓名 学生 学生姓名 全名 學生 學生姓名 名稱";
const GIVEN_NAME: &str = "firstname givenname 名 名字";
const SURNAME: &str = "lastname surname familyname 姓 姓氏";
/// The first column under one of these is the gradebook's id.
const SHOWN_ID: &str = "id sid studentid idnumber studentnumber username 学号 学号工号 學號";
const SCHOOL_ID: &str =
    "id sid studentid idnumber studentnumber studentno sisuserid 学号 学号工号 工号学号 学生id 学生学号 學號";
const USERNAME: &str = "username sisloginid login netid 用户名 账号";
const EMAIL: &str = "email emailaddress 邮箱 电子邮件 电子邮箱 电子邮件地址 email地址 電子郵件 電子郵件信箱";
const MOODLE_ID: &str = "identifier 识别码 識別碼";
const TIME: &str = "lastmodifiedsubmission 最后修改学生 提交时间";
const STATUS: &str = "status 状态 狀態";
/// Canvas's import counts on the first three. By the others, Moodle's passes over a row that is out of date.
const ALSO_IMPORTED: &str =
    "section integrationid rootaccount lastmodifiedgrade 最后修改教师 最後修改的得分 最後修改老師";
pub const IDENTITY: [&str; 8] = [NAME, GIVEN_NAME, SURNAME, SCHOOL_ID, USERNAME, MOODLE_ID, EMAIL, ALSO_IMPORTED];

#[derive(Clone, Default)]
pub struct Student {
    pub name: String,
    /// The one that the gradebook shows.
    pub id: String,
    pub school_ids: Vec<String>,
    pub username: String,
    pub email: String,
    pub canvas_number: String,
    pub moodle_number: String,
    pub came_in: Option<NaiveDateTime>,
    pub marked_late: bool,
    /// Its place in [`Roster::rows`].
    pub row: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Platform {
    Canvas,
    Moodle,
    Blackboard,
    Other,
}

pub struct Roster {
    pub students: Vec<Student>,
    pub header: Vec<String>,
    /// All below the headings, as the file has them.
    pub rows: Vec<Vec<String>>,
    /// The row that says what each column is out of.
    pub points: Vec<String>,
    pub platform: Platform,
}

/// The columns under any of these headings, which are written in lower case and without marks.
pub fn columns(header: &[String], headings: &str) -> Vec<usize> {
    let bare = |cell: &String| cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    (0..header.len()).filter(|&column| headings.split(' ').any(|heading| heading == bare(&header[column]))).collect()
}

/// Of the first rows, the one with the most known headings.
fn header_of(table: &Table) -> Option<usize> {
    let known = |row: &usize| columns(&table[*row].1, &IDENTITY[..6].join(" ")).len();
    (0..table.len().min(10)).rev().filter(|row| known(row) > 0).max_by_key(known)
}

impl Roster {
    /// A name on each line, or a table whose headings say what its columns hold.
    pub fn read(path: &Path) -> Result<Self> {
        let table = spreadsheet::read(path, |sheet| header_of(sheet).is_some())?;
        Self::of(&table).with_context(|| path.display().to_string())
    }

    fn of(table: &Table) -> Result<Self> {
        let top = header_of(table);
        let header =
            top.map_or(vec!["name".into(), "id".into()], |row| table[row].1.iter().map(|cell| tidy(cell)).collect());
        let is_points = |cells: &[String]| pattern!(r"Points Possible|^\s*满分").is_match(&cells.concat());
        let below = &table[top.map_or(0, |row| row + 1)..];
        let mut rows = Vec::from_iter(below.iter().map(|(_, cells)| cells.clone()));
        let points = rows.iter().find(|cells| is_points(cells)).cloned().unwrap_or_default();
        let has = |headings| !columns(&header, headings).is_empty();
        let is_canvas = has("sisloginid sisuserid") || has("section") && is_points(&points);
        let is_blackboard = has("username 用户名") && has("lastaccess availability 上次访问 可用性");
        let platform = match () {
            () if has(MOODLE_ID) => Platform::Moodle,
            () if is_canvas && has("student lastname") && has("id") => Platform::Canvas,
            () if is_blackboard && has(SURNAME) => Platform::Blackboard,
            () => Platform::Other,
        };
        // Unknown headings would pass for a student. Moodle's first is `ID` in some languages.
        let has_digits = |(_, cells): &(usize, Vec<String>)| cells.concat().contains(|c: char| c.is_ascii_digit());
        let mut wide = table.iter().filter(|row| row.1.iter().filter(|cell| !cell.trim().is_empty()).count() > 1);
        let unknown = wide.next().filter(|first| match top {
            None => !has_digits(first) && wide.clone().count() > 0 && wide.all(has_digits),
            Some(_) if platform == Platform::Moodle => !has("grade 成绩 成績"),
            Some(_) => header.len() > 4 && header[0] == "ID" && !has(NAME) && !has(SURNAME),
        });
        if let Some((line, _)) = unknown {
            let mend = t!("download it with the platform in English or Chinese, or head its columns `name` and `id`");
            bail!(t!("the headings on line {line} are not known; {mend}", line, mend));
        }
        if let Some(heading) = NAME.split(' ').chain(SCHOOL_ID.split(' ')).find(|one| columns(&header, one).len() > 1) {
            bail!(t!("it has two columns headed {heading}; give each student a row of their own", heading));
        }

        let (mut students, mut seen) = (Vec::new(), std::collections::BTreeSet::new());
        for (row, (line, cells)) in below.iter().enumerate() {
            let cells: Vec<String> = cells.iter().map(|cell| tidy(cell)).collect();
            let is_remark = |cell: &String| pattern!("^(?:[[:punct:]]*|Muted|Manual Posting.*)$").is_match(cell);
            let is_heading = |word: &str| !columns(&[word.into()], &IDENTITY[..6].join(" ")).is_empty();
            let is_headings = cells.len() == 1 && cells[0].split(' ').all(is_heading);
            let is_sum = |cell: &String| ["Total", "Average", "合计", "总计", "平均分"].contains(&&**cell);
            if cells.iter().all(is_remark) || is_headings || is_sum(&cells[0]) || is_points(&cells) {
                continue;
            }
            let student =
                Student { row, ..top.map_or_else(|| unheaded(&cells), |_| headed(&cells, &header, platform)) };
            if top.is_none() {
                rows[row] = vec![student.name.clone(), student.id.clone()];
            }
            if student.name.is_empty() {
                let warning =
                    t!("warning: line {line} of the roster has neither a name nor an id, and is passed over", line);
                tell!("{warning}");
                continue;
            }
            let ids = student.school_ids.iter().chain([&student.id, &student.username, &student.canvas_number]);
            if let Some(id) = { ids }.find(|id| pattern!(r"^[0-9](?:[.,][0-9]+)?[Ee]\+[0-9]+$").is_match(id)) {
                bail!(t!(
                    "line {line} has the id {id}: Excel has rounded the ids, and their digits are lost. Export the roster \
                     again and use it without saving it from Excel, or open it with the ids' column as Text",
                    line,
                    id
                ));
            }
            let Student { name, id, username, email, moodle_number, .. } = student.clone();
            ensure!(
                seen.insert([name, id, username, email, moodle_number]),
                t!("line {line} repeats {name}; give namesakes an id each", line, name = &student.name)
            );
            students.push(student);
        }
        ensure!(!students.is_empty(), t!("it lists no students"));
        Ok(Self { students, header, rows, points, platform })
    }
}

/// With plain spaces, and without the wrapping that keeps a spreadsheet from reading an id as a number.
fn tidy(cell: &str) -> String {
    let cell = cell.replace(['\u{200b}', '\u{feff}'], "").split_whitespace().collect::<Vec<_>>().join(" ");
    pattern!(r#"^(?:="([0-9]+)"|'([0-9]+)|([0-9]+)\.0)$"#).replace(&cell, "$1$2$3").into_owned()
}

fn headed(cells: &[String], header: &[String], platform: Platform) -> Student {
    let all = |headings: &str| -> Vec<String> {
        let found = columns(header, headings).into_iter().filter_map(|column| cells.get(column));
        found.filter(|cell| !cell.is_empty()).cloned().collect()
    };
    let first = |headings: &str| all(headings).into_iter().next().unwrap_or_default();
    let any = |choices: &[String]| choices.iter().find(|choice| !choice.is_empty()).cloned().unwrap_or_default();
    let is_canvas = platform == Platform::Canvas;
    let id = any(&[SHOWN_ID, SCHOOL_ID, USERNAME, MOODLE_ID].map(first));
    Student {
        name: any(&[first(NAME), [all(GIVEN_NAME), all(SURNAME)].concat().join(" "), id.clone()]),
        id,
        school_ids: all(if is_canvas { "sisuserid" } else { SCHOOL_ID }),
        username: first(USERNAME),
        email: first(EMAIL),
        canvas_number: if is_canvas { first("id") } else { String::new() },
        moodle_number: first(MOODLE_ID).replace(|c: char| !c.is_ascii_digit(), ""),
        came_in: dates::last_second_of(&first(TIME)).ok(),
        marked_late: pattern!("(?i)(?:^| )late(?:$| )|之后|迟交|补交").is_match(&first(STATUS)),
        row: 0,
    }
}

/// The first long number is the id, and the cells without digits are the name.
fn unheaded(cells: &[String]) -> Student {
    let digits = |cell: &&str| cell.bytes().filter(u8::is_ascii_digit).count();
    let mut cells: Vec<&str> =
        cells.iter().map(String::as_str).filter(|cell| !["", "男", "女"].contains(cell)).collect();
    // As in "20260001 张三".
    if let [line] = cells[..]
        && line.split(' ').any(|word| digits(&word) >= 4)
    {
        cells = line.split(' ').collect();
    }
    let (emails, others): (Vec<&str>, Vec<&str>) = cells.into_iter().partition(|cell| cell.contains('@'));
    let (numbers, names): (Vec<&str>, Vec<&str>) = others.into_iter().partition(|cell| digits(cell) > 0);
    let id =
        numbers.iter().find(|number| digits(number) >= 4).or(numbers.first()).copied().unwrap_or_default().to_owned();
    let name = names.join(" ");
    Student {
        name: if name.is_empty() { id.clone() } else { name },
        school_ids: Vec::from_iter(Some(id.clone()).filter(|id| !id.is_empty())),
        id,
        email: emails.first().copied().unwrap_or_default().into(),
        ..Student::default()
    }
}

impl Student {
    /// A file's name that is safe on every system. The number keeps namesakes apart.
    pub fn file_stem(&self, number: usize) -> String {
        let name: String = self.name.chars().take(40).map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        format!("{number:03}-{name}")
    }

    /// The name, and the id if it says more.
    pub fn in_full(&self) -> String {
        if self.id.is_empty() || self.id == self.name {
            self.name.clone()
        } else {
            t!("{name} ({id})", name = &self.name, id = &self.id)
        }
    }
}
