//! Judges answers in NumPy, on a Python that is installed or on the book's. `assignments/harness/jobs.py` runs them.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use transformer_steps::Matrix;

use super::fault::Fault;
use super::output::{self, Output, Run, Stop};
use super::trial::Trial;
use super::troubles::{Place, Trouble};
use crate::classroom::answer::Dialect;
use crate::classroom::catalogue::{EXERCISES, Exercise, python_solutions};
use crate::classroom::code::arguments;
use crate::classroom::python::script::Script;
use crate::locale::t;

pub const SECONDS: u64 = 5;

/// A teacher's exercise can call the sets up to this one without importing them. Raising it would put our solutions in
/// the place of stored homework's helpers.
const LAST_UNIMPORTED_SET: usize = 5;

/// A student's other files, in their pieces, by the names that import them.
pub type Modules = BTreeMap<String, Vec<String>>;

pub trait Interpreter {
    /// A line of JSON for each job, which may take this long.
    fn replies(&self, request: Request, seconds: u64) -> Result<Vec<String>>;
}

#[derive(Serialize)]
pub struct Request<'a> {
    solutions: &'static str,
    /// Each one's cells, in their pieces.
    scripts: Vec<Vec<&'a [String]>>,
    pub jobs: Vec<Job<'a>>,
    modules: &'a Modules,
}

#[derive(Serialize)]
pub struct Job<'a> {
    task: &'static str,
    name: &'a str,
    /// The functions that it runs, each with the number of its script.
    parts: Vec<(&'a str, usize)>,
    arguments: Vec<(&'a str, &'a str)>,
    result: &'a str,
    /// Calls to these run the solutions.
    earlier: Vec<&'a str>,
    /// Its handout may lack the earlier ones, so their names may mean something else.
    is_teachers: bool,
    cases: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reply {
    outputs: Vec<Outcome>,
    repairs: Vec<Repair>,
    trouble: Option<Trouble>,
    printed: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Outcome {
    Matrices(String),
    Trouble(Trouble),
}

/// What the answer gives after a small change.
#[derive(Deserialize)]
struct Repair {
    kind: String,
    at: Place,
    outputs: Vec<Outcome>,
}

/// An exercise, and the script that answers it.
pub type Part<'a> = (&'a Exercise, &'a Arc<Script>);

#[derive(Clone, Copy)]
pub struct NumPy<'a> {
    pub python: &'a dyn Interpreter,
    pub modules: &'a Modules,
}

impl NumPy<'_> {
    /// Each job has its parts and its cases. They share one run of Python, which takes longer to start than to answer.
    fn ask(self, task: &'static str, jobs: &[(&[Part], Vec<&[Matrix]>)], seconds: u64) -> Result<Vec<Reply>> {
        let mut scripts: Vec<&Arc<Script>> = Vec::new();
        let mut asked = Vec::new();
        for (parts, cases) in jobs {
            let mut numbered = Vec::new();
            for &(exercise, script) in *parts {
                let number = scripts.iter().position(|known| Arc::ptr_eq(known, script)).unwrap_or(scripts.len());
                scripts.extend((number == scripts.len()).then_some(script));
                numbered.push((&*exercise.name, number));
            }
            let (name, signature) = (&*parts[0].0.name, parts[0].0.signature());
            let last = parts[0].0.last_set_in_reach().max(LAST_UNIMPORTED_SET);
            let earlier = EXERCISES.iter().take_while(|other| other.name != name && other.set <= last);
            asked.push(Job {
                task,
                name,
                parts: numbered,
                arguments: arguments(signature),
                result: signature.rsplit(" -> ").next().unwrap_or_default(),
                earlier: earlier.map(|other| &*other.name).collect(),
                is_teachers: parts[0].0.own.is_some(),
                cases: cases.iter().map(|inputs| output::line(inputs)).collect(),
            });
        }
        if asked.is_empty() {
            return Ok(Vec::new());
        }
        let scripts = scripts.iter().map(|script| script.cells.iter().map(|cell| &cell.pieces[..]).collect()).collect();
        let request = Request { solutions: python_solutions(), scripts, jobs: asked, modules: self.modules };
        let mut lines = self.python.replies(request, seconds)?.into_iter();
        Ok(jobs
            .iter()
            .map(|_| lines.next().and_then(|line| serde_json::from_str(&line).ok()).unwrap_or_default())
            .collect())
    }

    /// One function on these cases or, as the `finale`, several.
    pub fn run(self, task: &'static str, parts: &[Part], cases: Vec<&[Matrix]>, seconds: u64) -> Result<Run> {
        let count = cases.len();
        Ok(self.ask(task, &[(parts, cases)], seconds)?.remove(0).run(count, parts[0].1))
    }

    fn ask_each(self, task: &'static str, answers: &[(&Trial, &Arc<Script>)], seconds: u64) -> Result<Vec<Reply>> {
        let parts = Vec::from_iter(answers.iter().map(|&(trial, script)| [(trial.exercise, script)]));
        let jobs = parts.iter().zip(answers).map(|(part, (trial, _))| (&part[..], trial.inputs().collect()));
        self.ask(task, &Vec::from_iter(jobs), seconds)
    }

    fn run_each(self, answers: &[(&Trial, &Arc<Script>)], seconds: u64) -> Result<Vec<Run>> {
        let replies = self.ask_each("run", answers, seconds)?.into_iter().zip(answers);
        Ok(replies.map(|(reply, (trial, script))| reply.run(trial.cases.len(), script)).collect())
    }

    /// No student's module is present, since the result serves them all.
    fn mistaken(self, trial: &Trial) -> Result<Vec<Vec<Output>>> {
        let script = |mistake| Arc::new(Script::of_file("", &trial.exercise.python_with(mistake)));
        let scripts = Vec::from_iter(trial.exercise.mistakes.iter().map(script));
        let alone = NumPy { python: self.python, modules: &Modules::new() };
        let runs = alone.run_each(&Vec::from_iter(scripts.iter().map(|script| (trial, script))), 30)?;
        Ok(runs.into_iter().map(|run| run.outputs).collect())
    }

    /// For each answer, None if it is right.
    pub fn faults(self, answers: &[(&Trial, &Arc<Script>)]) -> Result<Vec<Option<Fault>>> {
        let runs = self.run_each(answers, SECONDS)?;
        let name = |(run, (trial, _)): (&Run, &(&Trial, _))| trial.named(run, Dialect::Python, || self.mistaken(trial));
        let mut named = runs.iter().zip(answers).map(name).collect::<Result<Vec<_>>>()?;

        let is_unnamed =
            |&at: &usize| named[at].is_none() && runs[at].cut_off.is_none() && !answers[at].0.passes(&runs[at].outputs);
        let unnamed = Vec::from_iter((0..answers.len()).filter(is_unnamed));
        let replies = self.ask_each("repair", &Vec::from_iter(unnamed.iter().map(|&at| answers[at])), SECONDS)?;
        for (at, reply) in unnamed.into_iter().zip(replies) {
            let (trial, script) = answers[at];
            let mut repairs = reply.repairs.into_iter();
            let repaired = repairs.find_map(|repair| repair.fault(trial, script));
            named[at] = repaired.or_else(|| hidden_by_broadcasting(trial, &runs[at].outputs));
        }
        Ok(runs.into_iter().zip(named).zip(answers).map(|((run, named), (trial, _))| trial.fault(run, named)).collect())
    }
}

fn outputs(outcomes: Vec<Outcome>, script: &Arc<Script>) -> Vec<Output> {
    let output = |outcome| match outcome {
        Outcome::Matrices(line) => output::parse(&line),
        Outcome::Trouble(trouble) => Err(Stop::Python(trouble, script.clone())),
    };
    outcomes.into_iter().map(output).collect()
}

impl Reply {
    fn run(self, cases: usize, script: &Arc<Script>) -> Run {
        let trouble = self.trouble.or((self.outputs.len() != cases).then_some(Trouble::Ended));
        let cut_off = trouble.map(|trouble| trouble.fault(script));
        Run { outputs: outputs(self.outputs, script), cut_off, printed: self.printed }
    }
}

impl Repair {
    /// None unless it made the answer right.
    fn fault(self, trial: &Trial, script: &Arc<Script>) -> Option<Fault> {
        let words = || match &*self.kind {
            "product" => (t!("entry by entry"), t!("`*` multiplies entry by entry. The matrix product is `@`.")),
            _ => (
                t!("keepdims missing"),
                t!("A sum, a mean or a maximum drops its axis, so what is left lines up with the columns, whichever \
                    axis it came from. Add `keepdims=True`."),
            ),
        };
        let fault = || Fault::new(|| (words().0, format!("{}\n{}", script.shown(self.at), words().1)));
        trial.passes(&outputs(self.outputs, script)).then(fault)
    }
}

/// The line that fails where sizes differ, and is wrong in silence where they happen to fit.
fn hidden_by_broadcasting(trial: &Trial, outputs: &[Output]) -> Option<Fault> {
    let mut stops = outputs.iter().filter_map(|output| output.as_ref().err());
    let stop = stops.find(|stop| matches!(stop, Stop::Python(trouble, _) if trouble.is_of_broadcasting()))?;
    let error = stop.fault().detail;
    let advice = || t!("Where the sizes happen to be equal, or 1, this line raises no error and gives wrong numbers.");
    let fault = || Fault::new(|| (t!("a broadcast hides a wrong shape"), format!("{error}\n{}", advice())));
    trial.is_silently_wrong(outputs).then(fault)
}
