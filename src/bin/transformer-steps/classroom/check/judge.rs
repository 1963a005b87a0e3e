//! Compares a student's outputs with the right ones, and names the mistake.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::Result;
use transformer_steps::Matrix;

use super::build::Build;
use super::case::Case;
use super::cases::cases;
use super::example::{example, excerpt};
use super::own_cases::own_cases;
use super::run::{self, Output, Run};
use super::toolchain::Toolchain;
use crate::classroom::assignment::Assignment;
use crate::classroom::catalogue::Exercise;
use crate::classroom::work::Sources;

/// Wide enough for any order of adding, and far narrower than any known mistake.
const TOLERANCE: f32 = 1e-3;

/// A fault that a student's own `cargo build` may not show, so the teacher hears of it too.
pub const NEEDS_ANOTHER_FILE: &str = "needs another file";
pub const HELPER_RULE: &str =
    "a helper counts only as a module in src/, called by its path, as in crate::util::f; lib.rs is not compiled";

pub struct Verdict {
    pub exercise: &'static Exercise,
    pub points: f64,
    pub fault: Option<Fault>,
}

pub struct Fault {
    /// A few words, the same for everyone who made this mistake.
    pub name: String,
    pub detail: String,
}

impl Verdict {
    pub fn score(&self) -> f64 {
        if self.fault.is_none() { self.points } else { 0.0 }
    }
}

pub struct Judge<'a> {
    toolchain: &'a Toolchain,
    assignment: &'a Assignment,
    trials: BTreeMap<&'static str, Trial>,
}

struct Trial {
    cases: Vec<Case>,
    /// What each known mistake gives on the cases, worked out when first needed.
    mistaken: Vec<OnceLock<Vec<Output>>>,
}

impl Trial {
    fn run(&self, program: &Path, exercise: &Exercise, seconds: u64) -> Result<Run> {
        run::exercise(program, &exercise.name, self.cases.iter().map(|case| &case.inputs[..]), seconds)
    }
}

fn fault(name: &str, detail: impl Into<String>) -> Option<Fault> {
    Some(Fault { name: name.to_owned(), detail: detail.into() })
}

impl<'a> Judge<'a> {
    pub fn new(toolchain: &'a Toolchain, assignment: &'a Assignment, seed: u64) -> Result<Self> {
        let trial = |&(exercise, _): &(&'static Exercise, f64)| {
            let mistaken = vec![OnceLock::new(); exercise.mistakes.len()];
            let cases = match &exercise.own {
                Some(own) => own_cases(exercise, own, toolchain, Some(seed))?,
                None => cases(&exercise.name, seed)?,
            };
            Ok((exercise.name.as_str(), Trial { cases, mistaken }))
        };
        Ok(Self { toolchain, assignment, trials: assignment.0.iter().map(trial).collect::<Result<_>>()? })
    }

    /// A verdict for every exercise of the assignment, and the programs behind them.
    pub fn judge(&self, sources: &Sources) -> Result<(Vec<Verdict>, Build)> {
        let build = Build::new(self.toolchain, self.assignment.exercises(), sources)?;
        let verdict = |&(exercise, points): &(&'static Exercise, f64)| {
            let fault = match build.programs.get(&exercise.name) {
                None => fault("file missing", format!("There is no src/{}.rs.", exercise.name)),
                Some(Err(refusal)) if refusal.wants_another_file => {
                    fault(NEEDS_ANOTHER_FILE, format!("{}\nThe rule: {HELPER_RULE}.", excerpt(&refusal.errors, 30)))
                }
                Some(Err(refusal)) => fault("does not compile", excerpt(&refusal.errors, 30)),
                Some(Ok(program)) => self.try_out(exercise, program)?,
            };
            Ok(Verdict { exercise, points, fault })
        };
        Ok((self.assignment.0.iter().map(verdict).collect::<Result<_>>()?, build))
    }

    fn try_out(&self, exercise: &Exercise, program: &Path) -> Result<Option<Fault>> {
        let trial = &self.trials[exercise.name.as_str()];
        let Run { outputs, cut_off, printed } = trial.run(program, exercise, run::SECONDS)?;
        if let Some((name, detail)) = cut_off {
            return Ok(fault(name, detail));
        }
        let results = || trial.cases.iter().zip(&outputs);
        let Some((case, output)) = results().find(|(case, output)| !is_right(case, output)) else { return Ok(None) };
        if output.as_ref().is_err_and(|panic| panic.starts_with("not yet implemented")) {
            return Ok(fault("not started", ""));
        }
        let transposed =
            |matrices: &Vec<Matrix>| matrices.iter().map(|matrix| matrix.t().to_owned()).collect::<Vec<_>>();
        let mut found = match results()
            .all(|(case, output)| output.as_ref().is_ok_and(|ours| same(&transposed(ours), &case.expected)))
        {
            true => fault(
                "a transposed result",
                "Your numbers are right, with rows and columns swapped. Tokens are columns.",
            ),
            false => self.diagnose(exercise, trial, &outputs, |_| true)?,
        };
        // A student may have made a known mistake, and be careless of extremes besides.
        if found.is_none() {
            found = self.diagnose(exercise, trial, &outputs, |case| case.extreme.is_none())?;
        }
        found = found.or_else(|| match (case.extreme, example(exercise, case, output)) {
            (Some((name, advice)), example) if output.is_ok() => fault(name, format!("{advice}\n{example}")),
            (_, example) => fault(if output.is_ok() { "wrong values" } else { "panicked" }, example),
        });
        if let Some(fault) = found.as_mut().filter(|_| !printed.trim().is_empty()) {
            fault.detail += &format!("\nIt printed:\n{}", excerpt(&printed, 12));
        }
        Ok(found)
    }

    /// The known mistake that gives the same wrong numbers. Where either panics nothing is compared,
    /// since one mistake can be written in ways that do and do not panic.
    fn diagnose(
        &self,
        exercise: &Exercise,
        trial: &Trial,
        outputs: &[Output],
        counts: fn(&Case) -> bool,
    ) -> Result<Option<Fault>> {
        let mut best = (0, None);
        for (index, (mistake, stored)) in exercise.mistakes.iter().zip(&trial.mistaken).enumerate() {
            let theirs = match stored.get() {
                Some(theirs) => theirs,
                None => {
                    let run = trial.run(self.toolchain.mistaken(index)?, exercise, 30)?;
                    stored.get_or_init(|| run.outputs)
                }
            };
            let compared = || {
                (0..theirs.len())
                    .filter(|&n| counts(&trial.cases[n]))
                    .filter_map(|n| Some((&trial.cases[n], outputs[n].as_ref().ok()?, theirs[n].as_ref().ok()?)))
            };
            let explained = compared().filter(|(case, ours, _)| !same(ours, &case.expected)).count();
            if explained > best.0 && compared().all(|(_, ours, theirs)| same(ours, theirs)) {
                best = (explained, fault(&mistake.name, &*mistake.advice));
            }
        }
        Ok(best.1)
    }
}

fn is_right(case: &Case, output: &Output) -> bool {
    output.as_ref().is_ok_and(|ours| same(ours, &case.expected))
}

/// NaN equals only what is not finite, and no right answer has any of that.
fn same(ours: &[Matrix], theirs: &[Matrix]) -> bool {
    let close = |(a, b): (&f32, &f32)| {
        if b.is_finite() { (a - b).abs() <= TOLERANCE * b.abs().max(1.0) } else { !a.is_finite() }
    };
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a.dim() == b.dim() && a.iter().zip(b).all(close))
}
