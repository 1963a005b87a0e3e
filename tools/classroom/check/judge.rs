//! A verdict on each of a student's answers, whichever language it is in.

use std::collections::BTreeMap;

use anyhow::Result;

use super::build::Build;
use super::cases::cases;
use super::fault::Fault;
use super::numpy::NumPy;
use super::own_cases::own_cases;
use super::report::Verdict;
use super::run;
use super::runners::Runners;
use super::trial::Trial;
use crate::classroom::answer::{Answer, Dialect};
use crate::classroom::assignment::Assignment;
use crate::classroom::catalogue::Exercise;
use crate::classroom::wording::excerpt;
use crate::classroom::work::Sources;
use crate::locale::t;

pub struct Judge<'a> {
    runners: &'a Runners,
    assignment: &'a Assignment,
    /// In the assignment's order.
    trials: Vec<Trial>,
}

fn helper_rule() -> &'static str {
    t!("a helper counts only as a module in src/, called by its path, as in crate::util::f; lib.rs is not compiled")
}

impl<'a> Judge<'a> {
    pub fn new(runners: &'a Runners, assignment: &'a Assignment, seed: u64) -> Result<Self> {
        let trial = |exercise: &'static Exercise| {
            let cases = match &exercise.own {
                Some(own) => own_cases(exercise, own, runners, Some(seed))?,
                None => cases(&exercise.name, seed)?,
            };
            Ok(Trial::new(exercise, cases))
        };
        Ok(Self { runners, assignment, trials: assignment.exercises().map(trial).collect::<Result<_>>()? })
    }

    /// Finds the languages that this work needs.
    pub fn prepare(&self, sources: &Sources) -> Result<()> {
        let mut answers = self.assignment.exercises().filter_map(|exercise| sources.exercises.get(&exercise.name));
        answers.try_for_each(|answer| self.runners.prepare(answer.dialect()))
    }

    /// A verdict for every exercise of the assignment, and the programs behind those in Rust.
    pub fn judge(&self, sources: &Sources) -> Result<(Vec<Verdict>, Option<Build>)> {
        let answer = |trial: &Trial| sources.exercises.get(&trial.exercise.name);
        let mut faults = BTreeMap::<&str, Option<Fault>>::new();

        // Only Python can tell whether a function without a plain `def` is there.
        let any_script = sources.exercises.values().find_map(Answer::script);
        let script = |trial| Some((trial, answer(trial).map_or(any_script, Answer::script)?));
        let scripts = Vec::from_iter(self.trials.iter().filter_map(script));
        if !scripts.is_empty() {
            let numpy = NumPy { python: self.runners.python()?, modules: &sources.modules };
            faults.extend(scripts.iter().map(|(trial, _)| &*trial.exercise.name).zip(numpy.faults(&scripts)?));
        }
        let in_rust = Vec::from_iter(self.trials.iter().filter(|trial| answer(trial).and_then(Answer::rust).is_some()));
        let mut build = None;
        if !in_rust.is_empty() {
            let build = build.insert(Build::new(self.runners.rust()?, self.assignment.exercises(), sources)?);
            for trial in in_rust {
                faults.insert(&trial.exercise.name, self.in_rust(trial, build)?);
            }
        }
        let verdict = |&(exercise, points): &(&'static Exercise, f64)| {
            let name = &exercise.name;
            let missing = || Fault::new(|| (t!("file missing"), t!("There is no src/{name}.rs.", name)));
            let fault = match faults.remove(&**name) {
                None => Some(missing().noted(|| t!("no {name}.rs", name))),
                Some(Some(fault)) if !sources.exercises.contains_key(name) => {
                    Some(fault.noted(|| t!("no function {name}", name)))
                }
                Some(fault) => fault,
            };
            Verdict { exercise, points, fault }
        };
        Ok((self.assignment.0.iter().map(verdict).collect(), build))
    }

    fn in_rust(&self, trial: &Trial, build: &Build) -> Result<Option<Fault>> {
        let (toolchain, name) = (self.runners.rust()?, &trial.exercise.name);
        let program = match &build.programs[name] {
            Ok(program) => program,
            Err(refusal) if refusal.wants_another_file => {
                let fault = Fault::new(|| (t!("needs another file"), excerpt(&refusal.text(), 30)))
                    .and(|| t!("The rule: {rule}.", rule = helper_rule()))
                    .noted(|| t!("{name}.rs needs another file: {rule}", name, rule = helper_rule()));
                return Ok(Some(fault));
            }
            Err(refusal) => return Ok(Some(Fault::new(|| (t!("does not compile"), excerpt(&refusal.text(), 30))))),
        };
        let mistaken =
            |index| Ok(run::exercise(toolchain, toolchain.mistaken(index)?, name, trial.inputs(), 30)?.outputs);
        let run = run::exercise(toolchain, program, name, trial.inputs(), run::SECONDS)?;
        let named = trial.named(&run, Dialect::Rust, || (0..trial.exercise.mistakes.len()).map(mistaken).collect())?;
        Ok(trial.fault(run, named))
    }
}
