//! The Python starters. Each is made from the Rust one, so that an exercise is described once.

use anyhow::{Context, Result};

use super::script::{defined_by, pieces, tokens};
use crate::classroom::catalogue::Exercise;
use crate::classroom::code::arguments;
use crate::classroom::pattern;
use crate::classroom::wording::with_comments_translated;
use crate::locale::t;

/// Python's own words, of those that Rust lets an argument have.
const RESERVED: &str = "and assert class def del elif except finally from global import is lambda nonlocal not or pass \
    raise with";

pub fn header() -> String {
    let about = t!("Your answers. A token is a column, and a matrix is a NumPy array with two axes.");
    let head = t!("The three matrices of one attention head, for trials of your own.");
    format!(
        "# {about}\nfrom collections import namedtuple\n\nimport numpy as np\n\n# {head}\n\
         Head = namedtuple(\"Head\", \"w_q w_k w_v\")\n"
    )
}

/// An exercise's code, as it stands in `answers.py`. Editors take its first line for the start of a cell.
pub fn section(exercise: &Exercise, code: &str) -> String {
    let taught = t!("Set {set}. Notebook {notebook} teaches this.", set = exercise.set, notebook = &exercise.notebook);
    let taught = if exercise.own.is_some() { String::new() } else { format!(": {taught}") };
    format!("\n\n# %% {}{taught}\n{}\n", exercise.name, code.trim_end())
}

pub fn argument_name(rust: &str) -> String {
    if RESERVED.split(' ').any(|word| word == rust) { format!("{rust}_") } else { rust.into() }
}

pub fn starter(exercise: &Exercise) -> String {
    let rust = match &exercise.own {
        Some(own) if let Some(python) = &own.python_starter => return python.clone(),
        Some(own) => own.starter.clone(),
        None => with_comments_translated(exercise.solution()).replace("model(&", "model("),
    };
    let comments = pattern!(r"(?m)^[ \t]*//[/!]? ?([^\r\n]*)").captures_iter(&rust);
    let line = |line: &str| format!("    {line}").trim_end().replace('\\', "\\\\").replace('"', "\\\"") + "\n";
    let about: String = comments.map(|found| line(&found[1])).collect();
    let docstring = if about.is_empty() { about } else { format!("    \"\"\"{}    \"\"\"\n", about.trim_start()) };
    let names = Vec::from_iter(arguments(exercise.signature()).into_iter().map(|(name, _)| argument_name(name)));
    format!("def {}({}):\n{docstring}    raise NotImplementedError\n", exercise.name, names.join(", "))
}

/// The function's tokens, if this text defines it.
pub fn function_in<'a>(text: &'a str, name: &str) -> Option<(&'a str, Vec<&'a str>)> {
    pieces(text).into_iter().map(|piece| (piece, tokens(piece))).find(|(_, tokens)| defined_by(tokens) == Some(name))
}

/// The Rust starter for a teacher's Python one, whose annotations give the types.
pub fn in_rust(name: &str, python: &str) -> Result<String> {
    let wanted = || {
        t!(
            "starter.py needs `def {name}(…) -> …:` with a type for each argument and for the result: np.ndarray, \
             float, int or list[int], or for the result a tuple[np.ndarray, np.ndarray]",
            name
        )
    };
    let (piece, tokens) = function_in(python, name).with_context(wanted)?;
    let line = tokens.concat().replace("np.ndarray", "Matrix").replace(",)", ")");
    let form = pattern!(r"^def[a-z0-9_]+\(([^()]+)\)->(Matrix|float|list\[int\]|tuple\[(Matrix(?:,Matrix)+)\]):");
    let found = form.captures(&line).with_context(wanted)?;
    let argument = |text: &str| {
        let (name, kind) = text.split_once(':')?;
        let kinds = [("Matrix", "&Matrix"), ("float", "f32"), ("int", "usize"), ("list[int]", "&[usize]")];
        kinds.into_iter().find(|(python, _)| *python == kind).map(|(_, rust)| format!("{name}: {rust}"))
    };
    let arguments = found[1].split(',').map(argument).collect::<Option<Vec<_>>>().with_context(wanted)?.join(", ");
    let result = match (&found[2], found.get(3)) {
        (_, Some(each)) => format!("({})", each.as_str().replace(',', ", ")),
        ("float", _) => "f32".into(),
        ("list[int]", _) => "Vec<usize>".into(),
        _ => "Matrix".into(),
    };
    let docstring = piece.split("\"\"\"").nth(1).unwrap_or_default().trim();
    let about: String =
        docstring.lines().map(|line| format!("/// {}", line.trim()).trim_end().to_owned() + "\n").collect();
    Ok(format!("use crate::Matrix;\n\n{about}pub fn {name}({arguments}) -> {result} {{\n    todo!()\n}}\n"))
}
