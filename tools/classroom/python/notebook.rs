//! The Python in a Jupyter notebook.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::script::Cell;
use crate::classroom::pattern;
use crate::classroom::wording::Phrase;
use crate::locale::t;

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Stored>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct Stored {
    cell_type: String,
    /// One string, or its lines.
    #[serde(default)]
    source: Value,
}

/// Its code cells, numbered among all its cells. None if it is in another language, as the lessons are.
pub fn cells(name: &str, json: &str, most: usize) -> Result<Option<Vec<Cell>>> {
    let damaged = || Phrase::of(|| t!("it is not a whole notebook; save it again from Jupyter"));
    let Notebook { cells, metadata } = serde_json::from_str(json).with_context(damaged)?;
    let language = metadata["kernelspec"]["language"].as_str().or(metadata["language_info"]["name"].as_str());
    if language.is_some_and(|language| !language.to_lowercase().contains("python")) {
        return Ok(None);
    }
    let text = |(number, Stored { source, .. }): (usize, &Stored)| {
        let lines = source.as_array().map_or(std::slice::from_ref(source), Vec::as_slice);
        (number, lines.iter().filter_map(Value::as_str).collect::<String>())
    };
    let code = Vec::from_iter((1..).zip(&cells).filter(|(_, cell)| cell.cell_type == "code").map(text));
    let bytes: usize = code.iter().map(|(_, text)| text.len()).sum();
    ensure!(bytes <= most, Phrase::of(|| t!("its code is past the limit of {most} bytes", most)));
    Ok(Some(code.iter().map(|(number, text)| Cell::new(name, Some(*number), &as_python(text))).collect()))
}

/// Without magics, and without the indent of its first line, which Jupyter ignores. Each line keeps its number. A cell
/// that a magic hands to another program is empty.
fn as_python(cell: &str) -> String {
    let indent = pattern!(r"^(?:[ \t]*\r?\n)*([ \t]*)").captures(cell).map_or("", |found| found.extract::<1>().1[0]);
    let text = Vec::from_iter(cell.lines().map(|line| line.strip_prefix(indent).unwrap_or(line))).join("\n");
    let magic = pattern!(r"^[ \t\n]*%%([a-z]+)").captures(&text);
    if magic.is_some_and(|magic| !["time", "timeit", "capture", "writefile", "file", "prun"].contains(&&magic[1])) {
        return String::new();
    }
    let text = pattern!(r"(?m)^%run +(?:\./)?([A-Za-z0-9_]+)(?:\.py)? *$").replace_all(&text, "from $1 import *");
    let untimed = pattern!(r"(?m)^([ \t]*)%time +").replace_all(&text, "$1");
    pattern!(r"(?m)^([ \t]*)(?:%%?[a-z][a-z_]+(?:[ \t].*)?|![^=\n].*)$").replace_all(&untimed, "${1}pass").into_owned()
}
