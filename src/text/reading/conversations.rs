//! Reads questions with their answers.

use std::path::Path;

use super::row::{MOST_COLUMNS, Record, Row};
use super::sheet::{CUT, DAMAGED, Sheet};
use super::{Layout, Reading, TextFile, json};
use crate::error::Result;
use crate::text::{Conversation, Message};

const ANSWER: [&str; 4] = ["output", "response", "answer", "completion"];

type Fields = [(String, String)];
type Turns = Result<Vec<Message>, &'static str>;

impl Conversation {
    /// Reads `instruction`, `input` and `output`; `messages`; ShareGPT's `conversations`; or two columns, the question
    /// first. It says what it chose and skipped.
    pub fn read(path: impl AsRef<Path>, reading: &Reading) -> Result<(Vec<Self>, Vec<String>)> {
        Sheet::read(path.as_ref(), reading, take)
    }
}

fn take(sheet: &mut Sheet, file: &TextFile, reading: &Reading) -> Result<Vec<Conversation>, String> {
    let rows = sheet.rows(file)?;
    let has = |row: &Row, name: &str| row.cells.iter().any(|cell| cell.trim().eq_ignore_ascii_case(name));
    let is_alpaca =
        |row: &&Row| has(row, "instruction") || (has(row, "system") && ANSWER.iter().any(|name| has(row, name)));
    let names = sheet.form.names().map(|names| Row::new(0, names));
    if names.as_ref().or(rows.first()).is_some_and(|row| has(row, "role") && has(row, "content")) {
        return Err(
            r#"each row is one turn; give each conversation one record, as in {"messages": [turn, turn]}"#.into()
        );
    }
    let header = names.as_ref().or(rows.iter().take(10).find(is_alpaca));
    let has_roles = names.iter().flat_map(|names| &names.cells).any(|name| speaker_in(&name.to_lowercase()).is_some());
    let read: Vec<(usize, Turns)> = match header.filter(|_| reading.columns.is_none()) {
        Some(header) if has_roles || is_alpaca(&header) => {
            let how = if has_roles { "turns with roles" } else { "instruction, input and output" };
            sheet.notes.push(format!("{}; each row is read as {how}", sheet.form.note()));
            let turns = |mut fields: Vec<(String, String)>| {
                fields.iter_mut().for_each(|(name, _)| *name = name.trim().to_lowercase());
                if has_roles { with_roles(&fields) } else { alpaca(&fields) }
            };
            let in_json = |record: Record| (record.line, record.fault.map_or_else(|| turns(record.fields), Err));
            let in_table = |row: &Row| match row.reach() > header.reach() {
                true => (row.line, Err(CUT)),
                false => (row.line, turns(header.cells.iter().cloned().zip(row.cells.clone()).collect())),
            };
            let below = rows.iter().filter(|row| row.line > header.line && row.cells != header.cells);
            if names.is_some() {
                json::records(&file.text).map(in_json).collect()
            } else {
                below.map(in_table).collect()
            }
        }
        _ if !rows.iter().any(Row::is_wide) => return Err("no row has both a question and its answer".into()),
        _ => {
            let layout = Layout::of(file, reading)?;
            sheet.notes.extend([layout.note()].into_iter().chain(layout.doubt()));
            let is_cut = |row: &Row| layout.header.as_ref().is_some_and(|header| row.reach() > header.reach());
            let objection = |row: &Row| layout.objection(row).or(is_cut(row).then_some(CUT));
            let pair = |row: &Row| Conversation::new(row.cell(layout.sides[0]), row.cell(layout.sides[1])).0;
            rows.iter().map(|row| (row.line, objection(row).map_or_else(|| Ok(pair(row)), Err))).collect()
        }
    };
    let kept = |(line, turns): (usize, Turns)| turns.and_then(checked).map_err(|reason| sheet.skip(line, reason)).ok();
    Ok(read.into_iter().filter_map(kept).collect())
}

/// A last question that has no answer teaches nothing.
fn checked(mut turns: Vec<Message>) -> Result<Conversation, &'static str> {
    turns.retain(|turn| turn.role != "system" || !turn.content.is_empty());
    turns.truncate(turns.iter().rposition(|turn| turn.role == "assistant").map_or(0, |last| last + 1));
    match Conversation(turns) {
        all if all.question().is_empty() || all.0.iter().any(|turn| turn.content.is_empty()) => {
            Err("a question or an answer is missing")
        }
        all if all.0.iter().any(|turn| turn.content.contains('\u{fffd}')) => Err(DAMAGED),
        all => Ok(all),
    }
}

fn field<'a>(fields: &'a Fields, names: &[&str]) -> &'a str {
    fields.iter().find(|(name, _)| names.contains(&name.as_str())).map_or("", |(_, text)| text.trim())
}

/// `history` is a list of earlier questions, each with its answer.
fn alpaca(fields: &Fields) -> Turns {
    let question =
        ["instruction", "input", "context", "question", "prompt", "query"].map(|name| field(fields, &[name]));
    let question = Vec::from_iter(question.into_iter().filter(|part| !part.is_empty())).join("\n\n");
    let earlier = fields.iter().filter(|(name, _)| name.starts_with("history.")).map(|(_, text)| text.trim());
    let said = earlier.chain([&question, field(fields, &ANSWER)]);
    let turns = ["user", "assistant"].iter().cycle().zip(said).map(|(role, text)| Message::new(role, text));
    Ok([Message::new("system", field(fields, &["system"]))].into_iter().chain(turns).collect())
}

/// `messages.002.` of `messages.002.role`.
fn speaker_in(name: &str) -> Option<&str> {
    name.strip_suffix("role").or(name.strip_suffix("from")).filter(|turn| turn.ends_with('.'))
}

fn with_roles(fields: &Fields) -> Turns {
    if fields.len() >= MOST_COLUMNS {
        return Err("over 120 turns");
    }
    let mut turns = vec![Message::new("system", field(fields, &["system"]))];
    for (turn, speaker) in fields.iter().filter_map(|(name, speaker)| Some((speaker_in(name)?, speaker))) {
        let role = match speaker.trim().to_lowercase().as_str() {
            "system" | "developer" => "system",
            "user" | "human" => "user",
            "assistant" | "gpt" | "bot" | "model" => "assistant",
            _ => return Err("a role other than system, user or human, and assistant or gpt"),
        };
        let names = ["content", "value", "content.text"].map(|name| format!("{turn}{name}"));
        turns.push(Message::new(role, field(fields, &names.each_ref().map(String::as_str))));
    }
    Ok(turns)
}
