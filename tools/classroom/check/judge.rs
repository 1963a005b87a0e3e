//! Compares a student's outputs with the right ones, and names the mistake.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::Result;
use transformer_steps::Matrix;

use super::build::Build;
use super::case::Case;
use super::cases::cases;
use super::example::example;
use super::fault::Fault;
use super::own_cases::own_cases;
use super::run::{self, Output, Run};
use super::toolchain::Toolchain;
use crate::classroom::assignment::Assignment;
use crate::classroom::catalogue::Exercise;
use crate::classroom::wording::excerpt;
use crate::classroom::work::Sources;
use crate::locale::{CATALOGUE, t};

/// Wide enough for any order of adding, and far narrower than any known mistake.
const TOLERANCE: f32 = 1e-3;

pub struct Verdict {
    pub exercise: &'static Exercise,
    pub points: f64,
    pub fault: Option<Fault>,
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
    fn run(&self, toolchain: &Toolchain, program: &Path, exercise: &Exercise, seconds: u64) -> Result<Run> {
        run::exercise(toolchain, program, &exercise.name, self.cases.iter().map(|case| &case.inputs[..]), seconds)
    }
}

fn helper_rule() -> &'static str {
    t!("a helper counts only as a module in src/, called by its path, as in crate::util::f; lib.rs is not compiled")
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
            let name = &exercise.name;
            let fault = match build.programs.get(name) {
                None => {
                    let fault = Fault::new(|| (t!("file missing"), t!("There is no src/{name}.rs.", name)));
                    Some(fault.noted(|| t!("no {name}.rs", name)))
                }
                Some(Err(refusal)) if refusal.wants_another_file => Some(
                    Fault::new(|| (t!("needs another file"), excerpt(&refusal.text(), 30)))
                        .and(|| t!("The rule: {rule}.", rule = helper_rule()))
                        .noted(|| t!("{name}.rs needs another file: {rule}", name, rule = helper_rule())),
                ),
                Some(Err(refusal)) => Some(Fault::new(|| (t!("does not compile"), excerpt(&refusal.text(), 30)))),
                Some(Ok(program)) => self.try_out(exercise, program)?,
            };
            Ok(Verdict { exercise, points, fault })
        };
        Ok((self.assignment.0.iter().map(verdict).collect::<Result<_>>()?, build))
    }

    fn try_out(&self, exercise: &Exercise, program: &Path) -> Result<Option<Fault>> {
        let trial = &self.trials[exercise.name.as_str()];
        let Run { outputs, cut_off, printed } = trial.run(self.toolchain, program, exercise, run::SECONDS)?;
        if cut_off.is_some() {
            return Ok(cut_off);
        }
        let results = || trial.cases.iter().zip(&outputs);
        let Some((case, output)) = results().find(|(case, output)| !is_right(case, output)) else { return Ok(None) };
        if output.as_ref().is_err_and(|panic| panic.starts_with("not yet implemented")) {
            return Ok(Some(Fault::new(|| (t!("not started"), ""))));
        }
        let transposed =
            |matrices: &Vec<Matrix>| matrices.iter().map(|matrix| matrix.t().to_owned()).collect::<Vec<_>>();
        let mut found = match results()
            .all(|(case, output)| output.as_ref().is_ok_and(|ours| same(&transposed(ours), &case.expected)))
        {
            true => Some(Fault::new(|| {
                let advice = t!("Your numbers are right, with rows and columns swapped. Tokens are columns.");
                (t!("a transposed result"), advice)
            })),
            false => self.diagnose(exercise, trial, &outputs, |_| true)?,
        };
        // A student may have made a known mistake, and be careless of extremes besides.
        if found.is_none() {
            found = self.diagnose(exercise, trial, &outputs, |case| case.extreme.is_none())?;
        }
        let example = || example(exercise, case, output);
        let mut fault = found.unwrap_or_else(|| match (&case.extreme, output) {
            (Some(extreme), Ok(_)) => extreme.clone().and(example),
            (None, Ok(ours))
                if !exercise.signature().contains("-> Vec<")
                    && !ours.iter().map(Matrix::dim).eq(case.expected.iter().map(Matrix::dim)) =>
            {
                Fault::new(|| (t!("wrong shape"), example()))
            }
            (None, Ok(_)) => Fault::new(|| (t!("wrong values"), example())),
            (_, Err(_)) => Fault::new(|| (t!("panicked"), example())),
        });
        if !printed.trim().is_empty() {
            fault = fault.and(|| t!("It printed:\n{printed}", printed = excerpt(&printed, 12)));
        }
        Ok(Some(fault))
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
                    let run = trial.run(self.toolchain, self.toolchain.mistaken(index)?, exercise, 30)?;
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
                best = (explained, Some(mistake));
            }
        }
        Ok(best.1.map(|mistake| Fault::new(|| (CATALOGUE.text(&mistake.name), CATALOGUE.text(&mistake.advice)))))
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
