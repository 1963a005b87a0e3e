//! What can go wrong in Python short of a wrong number, in the reader's words. `assignments/harness/` reports it.

use serde::Deserialize;

use super::fault::Fault;
use crate::classroom::pattern;
use crate::classroom::python::script::Script;
use crate::classroom::python::starter::argument_name;
use crate::classroom::wording::excerpt;
use crate::locale::t;

/// A cell, and a line in it.
pub type Place = [usize; 2];

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(tag = "trouble", rename_all = "snake_case")]
pub enum Trouble {
    NotStarted,
    Missing,
    Syntax { message: String, at: Place },
    Raised { kind: String, message: String, at: Option<Place> },
    Nothing,
    Changed { name: String },
    Count { wanted: usize },
    Type { found: String },
    Shape { found: String, axes: usize, wanted: usize },
    Flood,
    Memory,
    Slow { seconds: u64 },
    Ended,
}

/// The harness's limit, on Linux.
const MOST_MEGABYTES: usize = 512;

impl Trouble {
    pub fn needs_example(&self) -> bool {
        match self {
            Self::Raised { kind, .. } => ["ValueError", "IndexError", "AxisError", "AssertionError"].contains(&&**kind),
            other => matches!(other, Self::Shape { .. }),
        }
    }

    pub fn is_of_broadcasting(&self) -> bool {
        matches!(self, Self::Raised { message, .. } if message.contains("broadcast"))
    }

    pub fn fault(&self, script: &Script) -> Fault {
        match self {
            Self::NotStarted => Fault::new(|| (t!("not started"), "")),
            Self::Missing => Fault::new(|| {
                (t!("function missing"), t!("No function has this name. Keep the `def` line as it was given."))
            }),
            Self::Syntax { message, at } => syntax(&excerpt(message, 1), script, *at),
            Self::Raised { kind, message, at } if kind == "ModuleNotFoundError" => {
                raised(kind, &excerpt(message, 1), script, *at)
                    .noted(|| t!("an import failed: {why}", why = excerpt(message, 1)))
            }
            Self::Raised { kind, message, at } => raised(&excerpt(kind, 1), &excerpt(message, 1), script, *at),
            Self::Nothing => Fault::new(|| {
                (
                    t!("nothing returned"),
                    t!("The result is None. End the function with `return`; printing a result does not return it."),
                )
            }),
            Self::Changed { name } => Fault::new(|| {
                let advice = t!(
                    "Your function changes `{name}`, which its caller still needs. `-=`, `/=` and `a[i] = …` change what \
                     they are given, and `b = a` makes no copy. Write `a = a - b`, or work on `a.copy()`.",
                    name = argument_name(&excerpt(name, 1))
                );
                (t!("input changed in place"), advice)
            }),
            Self::Count { wanted } => Fault::new(|| {
                (t!("wrong kind of result"), t!("Return {wanted} matrices, with commas between them.", wanted))
            }),
            Self::Type { found } => Fault::new(|| {
                let advice =
                    t!("Its type is {found}, and it is not an array of real numbers.", found = excerpt(found, 1));
                (t!("wrong kind of result"), advice)
            }),
            Self::Shape { found, axes, wanted } => Fault::new(|| {
                let advice = match (wanted, axes) {
                    (0, _) => t!("Return one number."),
                    (1, _) => t!("Return a flat list of ids."),
                    (_, 0 | 1) => t!(
                        "A matrix has two axes, even with one column. `a[:, j]` and a sum without `keepdims=True` drop an \
                         axis; `a[:, [j]]` keeps it."
                    ),
                    (_, 2) => t!("That is far too large."),
                    _ => t!("A matrix has two axes. Did a broadcast, or `np.stack`, add one?"),
                };
                (
                    t!("wrong shape"),
                    t!("Your result has the shape {found}. {advice}", found = excerpt(found, 1), advice),
                )
            }),
            Self::Flood => Fault::too_much_output(),
            Self::Memory => Fault::too_much_memory(MOST_MEGABYTES),
            Self::Slow { seconds } => Fault::too_slow(*seconds),
            Self::Ended => Fault::stopped_early(),
        }
    }
}

/// What a Chinese input method types, and the character that Python wants in its place.
fn narrow(wide: char) -> Option<char> {
    let pairs = "。.、,【[】]“\"”\"‘'’'—-《<》>\u{3000} ";
    let pairs = Vec::from_iter(pairs.chars());
    match wide {
        '！'..='～' => char::from_u32(u32::from(wide) - 0xfee0),
        _ => pairs.chunks(2).find(|pair| pair[0] == wide).map(|pair| pair[1]),
    }
}

fn syntax(message: &str, script: &Script, at: Place) -> Fault {
    let code =
        pattern!(r"U\+([0-9A-F]{4,6})").captures(message).and_then(|code| u32::from_str_radix(&code[1], 16).ok());
    let wide = code.and_then(char::from_u32).and_then(|wide| Some((wide, narrow(wide)?)));
    Fault::new(|| {
        let (name, advice) = match wide {
            Some((_, ' ')) => (
                t!("full-width character"),
                t!("This line has a full-width space. Switch your input method to English, and type the spaces again.")
                    .into(),
            ),
            Some((wide, narrow)) => (
                t!("full-width character"),
                t!("`{wide}` is full-width. Switch your input method to English, and type `{narrow}`.", wide, narrow),
            ),
            None if message.contains("indent") || message.contains("outside function") => {
                let advice = t!("Indent a function's body by 4 spaces, and each block in it by 4 more.");
                (t!("syntax error"), format!("{}\n{advice}", t!("Python cannot read this line: {message}", message)))
            }
            None => (t!("syntax error"), t!("Python cannot read this line: {message}", message)),
        };
        (name, format!("{}\n{advice}", script.shown(at)))
    })
}

fn raised(kind: &str, message: &str, script: &Script, at: Option<Place>) -> Fault {
    let advice = || {
        Some(match kind {
            "ValueError" if message.starts_with("matmul") || message.contains("not aligned") => {
                t!("In `a @ b`, a must have as many columns as b has rows. Print each one's `.shape`.")
            }
            "ValueError" if message.contains("broadcast") => {
                t!(
                    "`+`, `-`, `*` and `/` pair the axes from the last one. Each pair must be equal in size, or one of them 1."
                )
            }
            "ValueError" if message.contains("truth value") => {
                t!("`if` and Python's own `max` take single numbers. For arrays there are `np.where` and `np.maximum`.")
            }
            "IndexError" => t!("Indices count from 0, and `a[i, j]` is row i, column j."),
            "NameError" | "UnboundLocalError" => t!("This name has no value yet. Check its spelling."),
            "ModuleNotFoundError" => {
                t!("Only NumPy, the standard library and your own .py files beside this one can be imported.")
            }
            "NotImplementedError" => t!("This line came with the starter. Delete it."),
            "TypeError" if message.contains("positional argument") => {
                t!("The call and the `def` differ in their arguments. Keep each exercise's `def` line as it was given.")
            }
            _ => return None,
        })
    };
    match kind {
        "RecursionError" => Fault::stack_overflow(),
        "SystemExit" => Fault::stopped_early(),
        _ => Fault::new(|| {
            let error = if message.is_empty() { kind.into() } else { format!("{kind}: {message}") };
            let lines = at.map(|at| script.shown(at)).into_iter().chain([error]).chain(advice().map(String::from));
            (t!("raised an exception"), Vec::from_iter(lines).join("\n"))
        }),
    }
}
