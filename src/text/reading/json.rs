//! Records from JSON Lines, or from one JSON array of them.

use indexmap::IndexMap;

use super::file::TextFile;
use super::row::{MOST_COLUMNS, Record, line_counter};

const MOST_RECORD_BYTES: usize = 1 << 20;

/// Unlike serde_json's own, it keeps the order of an object's fields.
#[derive(serde::Deserialize)]
#[serde(untagged)]
enum Value {
    Text(String),
    Number(serde_json::Number),
    Truth(bool),
    List(Vec<Value>),
    Object(IndexMap<String, Value>),
    Other(serde::de::IgnoredAny),
}

pub(super) fn is_json(file: &TextFile) -> bool {
    let opens = |line: &str| {
        let start: String = line.chars().filter(|c| !c.is_whitespace()).take(2).collect();
        ["{\"", "{'", "[{", "[\"", "[[", "{", "["].contains(&start.as_str())
            && !line.contains('\t')
            && !line.contains("|||")
    };
    let is_comment = |line: &&str| line.is_empty() || ["//", "#", "```"].iter().any(|mark| line.starts_with(mark));
    file.has_ending(&[".json", ".jsonl", ".ndjson"])
        || file.text.lines().map(str::trim).find(|line| !is_comment(line)).is_some_and(opens)
}

pub(super) fn records(text: &str) -> impl Iterator<Item = Record> {
    let (mut rest, mut line_at) = (text, line_counter(text));
    std::iter::from_fn(move || {
        // What stands between records, in an array or by mistake.
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || ",]\u{feff}".contains(c));
            match rest.strip_prefix('[').filter(|inside| inside.trim_start().starts_with(['{', '[', ']'])) {
                Some(inside) => rest = inside,
                None => break,
            }
        }
        let mut record = Record { line: line_at(text.len() - rest.len()), ..Record::default() };
        let ahead = &rest.as_bytes()[..rest.len().min(MOST_RECORD_BYTES)];
        let mut values = serde_json::Deserializer::from_slice(ahead).into_iter();
        match values.next()? {
            Ok(value @ (Value::Object(_) | Value::List(_))) => flatten(String::new(), value, &mut record.fields),
            _ => record.fault = Some("not a JSON object of at most 1 MiB"),
        }
        rest = match record.fault {
            None => &rest[values.byte_offset()..],
            Some(_) => rest.split_once('\n').map_or("", |(_, after)| after),
        };
        Some(record)
    })
}

/// `{"translation": {"en": …}}` has the field `translation.en`. A list's items are numbered, unless there is one.
fn flatten(name: String, value: Value, fields: &mut Vec<(String, String)>) {
    let inside = |key: String| if name.is_empty() { key } else { format!("{name}.{key}") };
    match value {
        _ if fields.len() >= MOST_COLUMNS => {}
        Value::Object(inner) => inner.into_iter().for_each(|(key, value)| flatten(inside(key), value, fields)),
        Value::List(mut items) if items.len() == 1 => flatten(name, items.remove(0), fields),
        Value::List(items) if name.is_empty() || !matches!(items[..], [Value::Number(_), ..]) => {
            (1..).zip(items).for_each(|(number, item)| flatten(inside(format!("{number:03}")), item, fields));
        }
        Value::Text(text) => fields.push((name, text)),
        Value::Number(number) => fields.push((name, number.to_string())),
        Value::Truth(truth) => fields.push((name, truth.to_string())),
        _ => {}
    }
}
