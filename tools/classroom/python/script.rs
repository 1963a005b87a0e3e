//! A Python file or notebook, cut at its top-level statements. It may have syntax errors, so no parser could do that.

use std::collections::BTreeMap;

use crate::classroom::pattern;
use crate::classroom::wording::excerpt;
use crate::locale::t;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Script {
    pub cells: Vec<Cell>,
    /// The tokens of each definition of each function, in order.
    functions: BTreeMap<String, Vec<Vec<String>>>,
}

/// A whole file, a notebook's cell, or one editor of the book.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell {
    file: String,
    number: Option<usize>,
    /// Together they are its text.
    pub pieces: Vec<String>,
}

impl Cell {
    pub fn new(file: &str, number: Option<usize>, text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        Self { file: file.into(), number, pieces: pieces(&text).into_iter().map(String::from).collect() }
    }
}

impl Script {
    pub fn new(cells: Vec<Cell>) -> Self {
        let mut functions = BTreeMap::<String, Vec<Vec<String>>>::new();
        for tokens in cells.iter().flat_map(|cell| &cell.pieces).map(|piece| tokens(piece)) {
            if let Some(name) = defined_by(&tokens) {
                functions.entry(name.into()).or_default().push(tokens.iter().map(|&token| token.into()).collect());
            }
        }
        Self { cells, functions }
    }

    pub fn of_file(name: &str, text: &str) -> Self {
        Self::new(vec![Cell::new(name, None, text)])
    }

    pub fn definitions(&self, name: &str) -> &[Vec<String>] {
        self.functions.get(name).map_or(&[], Vec::as_slice)
    }

    /// Where a line is, and below that the line itself.
    pub fn shown(&self, [cell, line]: [usize; 2]) -> String {
        let Some(Cell { file, number, pieces }) = self.cells.get(cell) else { return String::new() };
        let (file, text) = (excerpt(file, 1), pieces.concat());
        let place = match number {
            Some(number) => t!("{file}, cell {number}, line {line}:", file, number, line),
            None => t!("{file}, line {line}:", file, line),
        };
        format!("{place}\n    {}", excerpt(text.lines().nth(line.saturating_sub(1)).unwrap_or_default().trim(), 1))
    }
}

fn token_at(text: &str, at: usize) -> Option<regex::Match<'_>> {
    let token = pattern!(concat!(
        r#"(?s)#[^\n]*|"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#,
        r"|\\\n|[0-9A-Za-z_]+|[^ \t\u{3000}\u{a0}]"
    ));
    token.find_at(text, at)
}

fn is_docstring(token: &str) -> bool {
    token.starts_with("\"\"\"") || token.starts_with("'''")
}

/// Words, strings and single marks, so that comments, docstrings and layout make no difference.
pub fn tokens(code: &str) -> Vec<&str> {
    let all = std::iter::successors(token_at(code, 0), |token| token_at(code, token.end())).map(|token| token.as_str());
    all.filter(|token| !token.starts_with('#') && !token.ends_with('\n') && !is_docstring(token)).collect()
}

/// The function that a statement defines, by `def`, by `lambda`, or as another name for one.
pub fn defined_by<'a>(tokens: &[&'a str]) -> Option<&'a str> {
    let is_word = |word: &str| word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    match *tokens {
        ["@", ..] => defined_by(&tokens[tokens.iter().position(|token| *token == "def")?..]),
        ["def", name, ..] | [name, "=", "lambda", ..] | [name, "=", "np", ".", _] => Some(name),
        [name, "=", other] if is_word(other) => Some(name),
        _ => None,
    }
}

/// Each statement, with the comments above it. A `def` or an `import` begins one even after a bracket or a docstring was left open.
pub fn pieces(text: &str) -> Vec<&str> {
    let (mut cuts, mut at, mut depth) = (vec![0], 0, 0_usize);
    // Where the last statement's code ended, and how that statement began.
    let (mut end, mut first) = (0, "");
    let (mut begins_line, mut is_indented) = (true, false);
    while let Some(found) = token_at(text, at) {
        let (token, is_at_margin) = (found.as_str(), begins_line && found.start() == at);
        at = found.end();
        if is_at_margin && !token.starts_with(['#', '\n']) {
            let goes_on = depth > 0 || ["else", "elif", "except", "finally"].contains(&token);
            if !goes_on || ["def", "class", "import", "from"].contains(&token) {
                cuts.extend((first != "@" && end > 0).then_some(end));
                (first, depth) = (token, 0);
            }
        }
        if begins_line && depth == 0 {
            is_indented = !is_at_margin;
        }
        if let Some(next) = token.find("\ndef ").filter(|_| is_indented && is_docstring(token)) {
            at = found.start() + next;
        }
        match token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if token != "\n" && !(is_at_margin && token.starts_with('#')) {
            end = text[at..].find('\n').map_or(text.len(), |rest| at + rest + 1);
        }
        begins_line = token == "\n";
    }
    cuts.push(text.len());
    cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_statement_takes_no_other_with_it() {
        let texts: [&[&str]; 5] = [
            &["import a\n", "\n# On f\n@cache\ndef f(\nx):\n    y = 1\n# inside\n    return y\n", "f(1)"],
            &["def f(x):\n    return g(x\n", "\ndef g(x）：\n\u{3000}return x\n"],
            &["def f(x):\n    \"\"\"Open.\n    return x\n", "def g(x):\n    \"\"\"Closed.\"\"\"\n"],
            &["'''\ndef old(x):\n    pass\n'''\n", "if a:\n    b\nelse:\n    c \\\nd\n", "%time it's\n", "e"],
            &["x = '(' # (\n", "y = \"\"\"\ndef in_a_string(): pass\"\"\"\n"],
        ];
        for expected in texts {
            assert_eq!(pieces(&expected.concat()), expected);
        }
    }
}
