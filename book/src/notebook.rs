//! A stored notebook, as cells that the page and the slides are both made of.

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::markdown::escaped;

pub enum Cell {
    Prose(String),
    Code(String),
    Printed(String),
    /// HTML that the library wrote: pictures, or the explorer.
    Shown(String),
}

/// A notebook stores text as one string, or as its lines.
fn text(stored: &Value) -> String {
    let lines = stored.as_array().map_or(std::slice::from_ref(stored), Vec::as_slice);
    lines.iter().filter_map(Value::as_str).collect()
}

pub fn cells(notebook: &str) -> Result<Vec<Cell>> {
    let notebook: Value = serde_json::from_str(notebook)?;
    let mut cells = Vec::new();
    for cell in notebook["cells"].as_array().context("it has no cells")? {
        let source = text(&cell["source"]);
        cells.push(if cell["cell_type"] == "markdown" { Cell::Prose(source) } else { Cell::Code(source) });
        for output in cell["outputs"].as_array().into_iter().flatten() {
            cells.push(match (&output["data"]["text/html"], &output["data"]["text/plain"], &output["text"]) {
                (Value::Null, Value::Null, Value::Null) => bail!("a cell's stored output is an error, or is not text"),
                (Value::Null, Value::Null, plain) | (Value::Null, plain, _) => Cell::Printed(text(plain)),
                (html, ..) => Cell::Shown(text(html)),
            });
        }
    }
    Ok(cells)
}

pub fn fenced(language: &str, code: &str) -> String {
    format!("``````{language}\n{}\n``````", code.trim_end())
}

impl Cell {
    /// A blank line would end a block of HTML, so those blocks have none.
    pub fn markdown(&self) -> String {
        match self {
            Self::Prose(prose) => prose.clone(),
            Self::Code(code) => fenced("rust", code),
            Self::Printed(text) => {
                format!("<pre class=\"printed\">{}</pre>", escaped(text.trim_end()).replace('\n', "&#10;"))
            }
            Self::Shown(html) => {
                let lines: Vec<&str> = html.lines().filter(|line| !line.trim().is_empty()).collect();
                format!("<div class=\"picture\">{}</div>", lines.join("\n"))
            }
        }
    }
}
