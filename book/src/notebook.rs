//! A stored notebook, as cells that the page and the slides are both made of.

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::locale::t;
use crate::markdown::escaped;

pub struct Cell {
    pub source: String,
    pub is_code: bool,
    pub outputs: Vec<Output>,
    pub metadata: Value,
}

pub enum Output {
    Printed(String),
    /// HTML that the library wrote: pictures, or the explorer.
    Shown(String),
}

/// A notebook stores text as one string, or as its lines.
fn text(stored: &Value) -> String {
    let lines = stored.as_array().map_or(std::slice::from_ref(stored), Vec::as_slice);
    lines.iter().filter_map(Value::as_str).collect()
}

fn output(stored: &Value) -> Result<Output> {
    Ok(match (&stored["data"]["text/html"], &stored["data"]["text/plain"], &stored["text"]) {
        (Value::Null, Value::Null, Value::Null) => bail!("a cell's stored output is an error, or is not text"),
        (Value::Null, Value::Null, plain) | (Value::Null, plain, _) => Output::Printed(text(plain)),
        (html, ..) => Output::Shown(text(html)),
    })
}

/// Without those that speak only to Jupyter's user.
pub fn cells(notebook: &str) -> Result<Vec<Cell>> {
    let notebook: Value = serde_json::from_str(notebook)?;
    let mut cells = Vec::new();
    for cell in notebook["cells"].as_array().context("it has no cells")? {
        cells.push(Cell {
            source: text(&cell["source"]),
            is_code: cell["cell_type"] == "code",
            outputs: cell["outputs"].as_array().into_iter().flatten().map(output).collect::<Result<_>>()?,
            metadata: cell["metadata"].clone(),
        });
    }
    cells.retain(|cell| !cell.has_tag("remove-cell"));
    Ok(cells)
}

pub fn open(path: &str) -> Result<Vec<Cell>> {
    cells(&crate::read(path)?).with_context(|| format!("cannot read {path}"))
}

pub fn markdown(cells: &[Cell]) -> String {
    cells.iter().map(Cell::markdown).collect::<Vec<_>>().join("\n\n")
}

pub fn fenced(language: &str, code: &str) -> String {
    format!("``````{language}\n{}\n``````", code.trim_end())
}

/// A blank line would end a block of HTML, so this has none.
pub fn printed(text: &str) -> String {
    format!("<pre class=\"printed\">{}</pre>", escaped(text.trim_end()).replace('\n', "&#10;"))
}

impl Cell {
    fn has_tag(&self, tag: &str) -> bool {
        self.metadata["tags"].as_array().is_some_and(|tags| tags.contains(&tag.into()))
    }

    fn markdown(&self) -> String {
        let mut blocks = vec![match fenced("rust", &self.source) {
            _ if !self.is_code => self.source.clone(),
            code if self.has_tag("hide-input") => {
                let summary = t!("The code that draws this");
                format!("<details class=\"drawing\"><summary>{summary}</summary>\n\n{code}\n\n</details>")
            }
            code => code,
        }];
        let class = if self.has_tag("still") { "picture still" } else { "picture" };
        blocks.extend(self.outputs.iter().map(|output| match output {
            Output::Printed(text) => printed(text),
            Output::Shown(html) => {
                let lines: Vec<&str> = html.lines().filter(|line| !line.trim().is_empty()).collect();
                format!("<div class=\"{class}\">{}</div>", lines.join("\n"))
            }
        }));
        blocks.join("\n\n")
    }
}
