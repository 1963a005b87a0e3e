//! The exercises, their known mistakes, and the written questions.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::answer::Dialect;
use super::code::{imports_function, tokens};
use super::own::Own;
use super::python::script::{self, defined_by, pieces};
use super::python::starter::{function_in, starter};
use super::wording::{listed, with_comments_translated};
use crate::locale::{CATALOGUE, t};

#[derive(Deserialize)]
pub struct Exercise {
    pub name: String,
    pub set: usize,
    pub notebook: String,
    pub points: f64,
    pub hints: Vec<String>,
    /// By their numbers, for those that speak of Rust.
    #[serde(default)]
    numpy_hints: BTreeMap<String, String>,
    pub mistakes: Vec<Mistake>,
    /// What a teacher wrote for it, if it is not one of the course's.
    #[serde(skip)]
    pub own: Option<Own>,
    #[serde(skip)]
    python_tokens: OnceLock<Vec<String>>,
}

#[derive(Deserialize)]
pub struct Mistake {
    pub name: String,
    advice: String,
    right: String,
    wrong: String,
    numpy: InNumPy,
}

#[derive(Deserialize)]
struct InNumPy {
    right: String,
    wrong: String,
    advice: Option<String>,
}

#[derive(Deserialize)]
pub struct Set {
    pub title: String,
    /// Questions for the handout. They carry no marks.
    pub to_think_over: Vec<String>,
    /// A worksheet draws one of each.
    pub predict: Vec<Question>,
    pub explain: Vec<Question>,
}

#[derive(Deserialize)]
pub struct Question {
    pub ask: String,
    pub rubric: Vec<String>,
}

/// As `--help` lists them.
pub const THE_SETS: &str = "1 attention, 2 width and depth, 3 the paper's parts, 4 learning, 5 language models, \
    6 from a pretrained model to an assistant";

/// The sets up to this one count when none is named. Raising it would change the marks of stored homework.
pub const LAST_DEFAULT_SET: usize = 4;

pub static EXERCISES: LazyLock<Vec<Exercise>> = LazyLock::new(|| list("exercises.toml", "exercise"));
pub static SETS: LazyLock<Vec<Set>> = LazyLock::new(|| list("questions.toml", "set"));

fn list<T: serde::de::DeserializeOwned>(name: &str, key: &str) -> Vec<T> {
    let mut table: toml::Table = toml::from_str(file(name)).expect("the embedded file is TOML");
    table.remove(key).expect("it has its list").try_into().expect("the list has the right fields")
}

/// A file of `assignments/`.
pub fn file(name: &str) -> &'static str {
    crate::embedded::text(&format!("assignments/{name}"))
}

pub fn python_solutions() -> &'static str {
    file("solutions/answers.py")
}

/// The text of each function in it.
static PYTHON_FUNCTIONS: LazyLock<BTreeMap<&str, &str>> = LazyLock::new(|| {
    let named = |piece| Some((defined_by(&script::tokens(piece))?, piece));
    pieces(python_solutions()).into_iter().filter_map(named).collect()
});

pub fn find(name: &str) -> Result<&'static Exercise> {
    let found = EXERCISES.iter().find(|exercise| exercise.name == name);
    found.with_context(|| {
        let (quoted, names) = (format!("{name:?}"), listed(EXERCISES.iter().map(|exercise| &exercise.name)));
        t!(
            "no exercise is called {quoted}; the course has {names}, and your own go in exercises/{name}/",
            quoted,
            names,
            name
        )
    })
}

impl Exercise {
    /// It comes after all the sets. It is read once for a run, and lives as long as the course's exercises do.
    pub fn of_teacher(name: &str, own: Own) -> &'static Self {
        let (name, hints, set) = (name.to_owned(), own.hints.clone(), SETS.len() + 1);
        Box::leak(Box::new(Self {
            name,
            set,
            notebook: String::new(),
            points: 0.0,
            hints,
            numpy_hints: BTreeMap::new(),
            mistakes: Vec::new(),
            own: Some(own),
            python_tokens: OnceLock::new(),
        }))
    }

    /// Whether it is one of the course's that count when no set is named.
    pub fn is_default(&self) -> bool {
        self.set <= LAST_DEFAULT_SET
    }

    /// Its own set or, for a teacher's, the last that its starter imports from. It is never before the last default one.
    pub fn last_set_in_reach(&self) -> usize {
        let Some(own) = &self.own else { return self.set.max(LAST_DEFAULT_SET) };
        let tokens = tokens(&own.starter);
        let imported = EXERCISES.iter().filter(|exercise| imports_function(&tokens, &exercise.name));
        imported.map(|exercise| exercise.set).fold(LAST_DEFAULT_SET, usize::max)
    }

    pub fn solution(&self) -> &'static str {
        file(&format!("solutions/{}.rs", self.name))
    }

    pub fn python_solution(&self) -> &'static str {
        PYTHON_FUNCTIONS[&*self.name]
    }

    pub fn hints(&self, dialect: Dialect) -> impl Iterator<Item = &str> {
        let in_numpy =
            move |number: usize| self.numpy_hints.get(&number.to_string()).filter(|_| dialect == Dialect::Python);
        (1..).zip(&self.hints).map(move |(number, hint)| CATALOGUE.text(in_numpy(number).unwrap_or(hint)))
    }

    /// `name(arguments) -> answer`
    pub fn signature(&self) -> &str {
        if let Some(own) = &self.own {
            return &own.signature;
        }
        let line = self.solution().lines().find_map(|line| line.strip_prefix("pub fn ")?.strip_suffix(" {"));
        line.expect("a solution's signature is on one line")
    }

    pub fn starter(&self) -> String {
        if let Some(own) = &self.own {
            return own.starter.clone();
        }
        let (before, _) = self.solution().split_once("pub fn ").unwrap_or_default();
        let head = t!("Set {set}. Notebook {notebook} teaches this.", set = self.set, notebook = &self.notebook);
        format!("// {head}\n\n{}pub fn {} {{\n    todo!()\n}}\n", with_comments_translated(before), self.signature())
    }

    /// Those of the function in its Python starter.
    pub fn python_tokens(&self) -> &[String] {
        let tokens = || Some(function_in(&starter(self), &self.name)?.1.into_iter().map(String::from).collect());
        self.python_tokens.get_or_init(|| tokens().unwrap_or_default())
    }

    fn split_at_function(&self) -> (&str, &str) {
        self.solution().split_at(self.solution().find("pub fn ").unwrap_or(0))
    }

    pub fn with(&self, mistake: &Mistake) -> String {
        let (before, function) = self.split_at_function();
        format!("{before}{}", function.replacen(&mistake.right, &mistake.wrong, 1))
    }

    /// Its signature and its body.
    fn python_parts(&self) -> (&str, &str) {
        self.python_solution().split_once(":\n").unwrap_or_default()
    }

    /// A script with this mistake. What it calls is supplied, as for a student.
    pub fn python_with(&self, Mistake { numpy, .. }: &Mistake) -> String {
        let (signature, body) = self.python_parts();
        let (imports, _) = python_solutions().split_once("\ndef ").unwrap_or_default();
        format!("{imports}{signature}:\n{}", body.replace(&numpy.right, &numpy.wrong))
    }

    /// The documented function with this mistake, and the line of the solution that mends it.
    pub fn bug<'a>(&'a self, mistake: &'a Mistake, dialect: Dialect) -> (String, &'a str) {
        let (code, solution, right) = match dialect {
            Dialect::Rust => {
                let code = with_comments_translated(&self.with(mistake));
                (code[code.find("///").unwrap_or(0)..].to_owned(), self.split_at_function().1, &mistake.right)
            }
            Dialect::Python => {
                let (InNumPy { right, wrong, .. }, body) = (&mistake.numpy, self.python_parts().1);
                (starter(self).replace("    raise NotImplementedError\n", &body.replace(right, wrong)), body, right)
            }
        };
        (code, solution.lines().find(|line| line.contains(right)).map_or(right, str::trim))
    }
}

impl Mistake {
    pub fn advice(&self, dialect: Dialect) -> &str {
        self.numpy.advice.as_ref().filter(|_| dialect == Dialect::Python).unwrap_or(&self.advice)
    }

    /// Those that swap an expression read like a student's code; those that insert statements do not.
    pub fn is_readable(&self, dialect: Dialect) -> bool {
        let wrong = if dialect == Dialect::Python { &self.numpy.wrong } else { &self.wrong };
        !wrong.contains(';') && wrong.len() < 70
    }
}
