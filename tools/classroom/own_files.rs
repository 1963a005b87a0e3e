//! A teacher's own exercises. The teacher has `exercises/NAME/`, with the solution. Students get `exercises/NAME.json`,
//! with what the solution gave.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use transformer_steps::Matrix;
use transformer_steps::text::TextFile;

use super::answer::Answer;
use super::code::{after_name, arguments, tokens};
use super::own::{Input, Own, Source, StoredCase};
use super::pattern;
use super::python::starter::in_rust;
use crate::locale::t;

const FORMAT: u32 = 1;
const ARGUMENTS: [&str; 4] = ["&Matrix", "usize", "f32", "&[usize]"];
const ANSWERS: [&str; 5] = ["Matrix", "(Matrix, Matrix)", "(Matrix, Matrix, Matrix)", "f32", "Vec<usize>"];
const MOST_CASES: usize = 30;
const MOST_SIDE: usize = 32;

/// `exercise.toml`
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    #[serde(default)]
    hints: Vec<String>,
    case: Vec<BTreeMap<String, toml::Value>>,
}

/// `NAME.json`
#[derive(Deserialize, Serialize)]
struct Stored {
    format: u32,
    starter: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    python_starter: Option<String>,
    hints: Vec<String>,
    cases: Vec<StoredCase>,
}

/// None if the folder has no exercise of this name.
pub fn read(folder: &Path, name: &str) -> Result<Option<Own>> {
    let (teachers, students) = (folder.join("exercises").join(name), folder.join(format!("exercises/{name}.json")));
    match () {
        () if teachers.is_dir() => {
            of_teacher(&teachers, name).map(Some).with_context(|| teachers.display().to_string())
        }
        () if students.exists() => {
            of_student(&students, name).map(Some).with_context(|| students.display().to_string())
        }
        () => Ok(None),
    }
}

fn of_teacher(folder: &Path, name: &str) -> Result<Own> {
    let has = |file: &str| folder.join(file).exists();
    ensure!(
        has("solution.rs") || has("solution.py"),
        t!(
            "it has no solution.rs or solution.py. Students need the folder that `assignment new DIR --assignment TEACHERS_FOLDER` writes"
        )
    );
    let text = |file: &str| TextFile::read(folder.join(file)).map(|file| file.text);
    let Settings { hints, case } = toml::from_str(&text("exercise.toml")?).context("exercise.toml")?;
    ensure!(
        (1..=MOST_CASES).contains(&case.len()),
        t!("exercise.toml has {count} cases; expected 1 to {most}", count = case.len(), most = MOST_CASES)
    );
    let python_starter = has("starter.py").then(|| text("starter.py")).transpose()?.map(|text| text.replace('\r', ""));
    let starter = match &python_starter {
        Some(python) if !has("starter.rs") => in_rust(name, python)?,
        _ => text("starter.rs")?,
    };
    let signature = signature(name, &starter)?;
    let arguments = arguments(&signature);
    let inputs = |mut values: BTreeMap<String, toml::Value>| {
        let mut next = |&(name, kind): &(&str, &str)| {
            input(kind, values.remove(name).with_context(|| t!("it has no {name}", name))?).context(name.to_owned())
        };
        let inputs = arguments.iter().map(&mut next).collect::<Result<Vec<_>>>()?;
        values.keys().next().map_or(Ok(inputs), |name| bail!(t!("the function has no argument {name}", name)))
    };
    let cases = (1..).zip(case).map(|(n, values)| inputs(values).with_context(|| t!("exercise.toml, case {n}", n)));
    let code = text(if has("solution.rs") { "solution.rs" } else { "solution.py" })?;
    let secret = crc32fast::hash(code.as_bytes()).into();
    let solution = if has("solution.rs") { Answer::Rust(code) } else { Answer::python("solution.py", &code) };
    let source = Source::Teacher { solution, secret, cases: cases.collect::<Result<_>>()? };
    Ok(Own { starter, python_starter, signature, hints, source })
}

fn of_student(file: &Path, name: &str) -> Result<Own> {
    let json: serde_json::Value = serde_json::from_str(&TextFile::read(file)?.text)?;
    let format = &json["format"];
    ensure!(
        *format == FORMAT,
        t!("it has format {format}, and this transformer-steps reads format {ours}; upgrade it", format, ours = FORMAT)
    );
    let Stored { starter, python_starter, hints, cases, .. } = serde_json::from_value(json)?;
    ensure!(!cases.is_empty(), t!("it holds no cases; ask your teacher for the file again"));
    Ok(Own { signature: signature(name, &starter)?, starter, python_starter, hints, source: Source::Stored(cases) })
}

/// The starter's, on one line as rustfmt would space it.
fn signature(name: &str, starter: &str) -> Result<String> {
    let taken = ["main", "lib", "build", "finale", "checked", "harness", "ndarray", "std"];
    ensure!(pattern!("^[a-z][a-z0-9_]*$").is_match(name), t!("an exercise's name has only a to z, digits and _"));
    ensure!(!taken.contains(&name), t!("the checker needs the name {name} for itself; choose another", name));
    let tokens = tokens(starter);
    let rest = after_name(&tokens, name).with_context(|| t!("the starter has no `pub fn {name}(…)`", name))?;
    let line: String =
        rest.iter().take_while(|token| **token != "{").filter(|token| **token != "mut").copied().collect();
    let line = line.replace(",)", ")").replace(',', ", ").replace(':', ": ").replace("->", " -> ");
    let (arguments, answer) = line[1..].split_once(") -> ").context(t!("the starter's function returns nothing"))?;
    for argument in arguments.split(", ") {
        let known = argument.split_once(": ").is_some_and(|(_, kind)| ARGUMENTS.contains(&kind));
        ensure!(
            known,
            t!(
                "the starter's function takes `{argument}`; an argument may be {kinds}",
                argument,
                kinds = ARGUMENTS.join(t!(" or "))
            )
        );
    }
    ensure!(
        ANSWERS.contains(&answer),
        t!("the starter's function returns {answer}; it may return {kinds}", answer, kinds = ANSWERS.join(t!(" or ")))
    );
    Ok(format!("{name}{line}"))
}

fn input(kind: &str, value: toml::Value) -> Result<Input> {
    let whole = |value: usize| {
        ensure!(value <= 1_000_000, t!("{value} is past the limit of 1,000,000", value));
        Ok(value as f32)
    };
    let input = match (kind, value.as_str()) {
        ("usize", _) => Input::Given(matrix(&[vec![whole(value.try_into()?)?]])?),
        ("f32", _) => Input::Given(matrix(&[vec![value.try_into()?]])?),
        ("&[usize]", _) => {
            let ids = value.try_into::<Vec<usize>>()?.into_iter().map(whole);
            Input::Given(matrix(&[ids.collect::<Result<_>>()?])?)
        }
        (_, Some(shape)) => {
            let sides = shape.split_once(['x', 'X', '×', '*']);
            let sides = sides.and_then(|(rows, columns)| rows.trim().parse().ok().zip(columns.trim().parse().ok()));
            let (rows, columns) =
                sides.with_context(|| t!("{shape} is not a shape such as \"3 x 4\"", shape = format!("{shape:?}")))?;
            Input::Random(rows, columns)
        }
        _ => Input::Given(matrix(
            &value.try_into::<Vec<_>>().context(t!("expected \"3 x 4\", or rows such as [[1, 2], [3, 4]]"))?,
        )?),
    };
    let (rows, columns) = match &input {
        Input::Given(x) => x.dim(),
        Input::Random(rows, columns) => (*rows, *columns),
    };
    ensure!(
        rows.max(columns) <= MOST_SIDE,
        t!("it is {rows} × {columns}, and the limit is {most} × {most}", rows, columns, most = MOST_SIDE)
    );
    Ok(input)
}

pub fn matrix(rows: &[Vec<f32>]) -> Result<Matrix> {
    let columns = rows.first().map_or(0, Vec::len);
    ensure!(rows.iter().all(|row| row.len() == columns), t!("its rows differ in length"));
    ensure!(rows.iter().flatten().all(|x| x.is_finite()), t!("it holds NaN or infinity"));
    Ok(Matrix::from_shape_vec((rows.len(), columns), rows.concat())?)
}

impl Own {
    /// The text of `NAME.json`.
    pub fn stored(&self, cases: Vec<StoredCase>) -> Result<String> {
        let (starter, python_starter) = (self.starter.clone(), self.python_starter.clone());
        let stored = Stored { format: FORMAT, starter, python_starter, hints: self.hints.clone(), cases };
        Ok(serde_json::to_string(&stored)? + "\n")
    }
}
