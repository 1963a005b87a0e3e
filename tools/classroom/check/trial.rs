//! One exercise's cases: compares an answer's outputs with the right ones, and names the mistake.

use std::sync::OnceLock;

use anyhow::Result;
use transformer_steps::Matrix;

use super::case::Case;
use super::example::example;
use super::fault::Fault;
use super::output::{Output, Run};
use crate::classroom::answer::Dialect;
use crate::classroom::catalogue::{Exercise, Mistake};
use crate::classroom::wording::excerpt;
use crate::locale::{CATALOGUE, t};

/// Wide enough for any order of adding, and far narrower than any known mistake.
const TOLERANCE: f32 = 1e-3;

pub struct Trial {
    pub exercise: &'static Exercise,
    pub cases: Vec<Case>,
    /// In each dialect, what each known mistake gives on the cases, worked out when first needed.
    mistaken: [OnceLock<Vec<Vec<Output>>>; 2],
}

impl Trial {
    pub fn new(exercise: &'static Exercise, cases: Vec<Case>) -> Self {
        Self { exercise, cases, mistaken: Default::default() }
    }

    pub fn inputs(&self) -> impl Iterator<Item = &[Matrix]> {
        self.cases.iter().map(|case| &case.inputs[..])
    }

    fn first_wrong<'a>(&'a self, outputs: &'a [Output]) -> Option<(&'a Case, &'a Output)> {
        let is_right = |case: &Case, output: &Output| output.as_ref().is_ok_and(|ours| same(ours, &case.expected));
        self.cases.iter().zip(outputs).find(|(case, output)| !is_right(case, output))
    }

    pub fn passes(&self, outputs: &[Output]) -> bool {
        outputs.len() == self.cases.len() && self.first_wrong(outputs).is_none()
    }

    /// The fault, if it has a name that holds in both languages. `mistaken` runs every known mistake.
    pub fn named(
        &self,
        Run { outputs, cut_off, .. }: &Run,
        dialect: Dialect,
        mistaken: impl FnOnce() -> Result<Vec<Vec<Output>>>,
    ) -> Result<Option<Fault>> {
        let Some((_, output)) = self.first_wrong(outputs).filter(|_| cut_off.is_none()) else { return Ok(None) };
        if output.as_ref().is_err_and(|stop| stop.is_a_starters()) {
            return Ok(Some(Fault::new(|| (t!("not started"), ""))));
        }
        let is_transposed = |(case, output): (&Case, &Output)| {
            output
                .as_ref()
                .is_ok_and(|ours| same(&Vec::from_iter(ours.iter().map(|x| x.t().to_owned())), &case.expected))
        };
        if self.cases.iter().zip(outputs).all(is_transposed) {
            return Ok(Some(Fault::new(|| {
                let advice = t!("Your numbers are right, with rows and columns swapped. Tokens are columns.");
                (t!("a transposed result"), advice)
            })));
        }
        let stored = &self.mistaken[dialect as usize];
        let mistaken = match stored.get() {
            Some(mistaken) => mistaken,
            None => mistaken().map(|mistaken| stored.get_or_init(|| mistaken))?,
        };
        // A student may have made a known mistake, and be careless of extremes besides.
        let found = self.known(outputs, mistaken, |_| true);
        let found = found.or_else(|| self.known(outputs, mistaken, |case| case.extreme.is_none()));
        Ok(found.map(|mistake| Fault::new(|| (CATALOGUE.text(&mistake.name), CATALOGUE.text(mistake.advice(dialect))))))
    }

    /// The known mistake that gives the same wrong numbers. Where either stops nothing is compared,
    /// since one mistake can be written in ways that do and do not stop.
    fn known(&self, outputs: &[Output], mistaken: &[Vec<Output>], counts: fn(&Case) -> bool) -> Option<&Mistake> {
        let mut best = (0, None);
        for (mistake, theirs) in self.exercise.mistakes.iter().zip(mistaken) {
            let compared = || {
                let all = self.cases.iter().zip(outputs).zip(theirs).filter(|((case, _), _)| counts(case));
                all.filter_map(|((case, ours), theirs)| Some((case, ours.as_ref().ok()?, theirs.as_ref().ok()?)))
            };
            let explained = compared().filter(|(case, ours, _)| !same(ours, &case.expected)).count();
            if explained > best.0 && compared().all(|(_, ours, theirs)| same(ours, theirs)) {
                best = (explained, Some(mistake));
            }
        }
        best.1
    }

    /// None if the answer is right. One whose fault is not `named` is shown its first wrong case.
    pub fn fault(&self, Run { outputs, cut_off, printed }: Run, named: Option<Fault>) -> Option<Fault> {
        let Some((case, output)) = self.first_wrong(&outputs).filter(|_| cut_off.is_none()) else { return cut_off };
        let example = || example(self.exercise, case, output);
        let fault = named.unwrap_or_else(|| match (&case.extreme, output) {
            (Some(extreme), Ok(_)) => extreme.clone().and(example),
            (Some(extreme), Err(stop)) if stop.needs_example() => {
                let error = stop.fault().detail;
                extreme.clone().and(|| error.to_string()).and(example)
            }
            (None, Ok(ours))
                if !self.exercise.signature().contains("-> Vec<")
                    && !ours.iter().map(Matrix::dim).eq(case.expected.iter().map(Matrix::dim)) =>
            {
                Fault::new(|| (t!("wrong shape"), example()))
            }
            (None, Ok(_)) => Fault::new(|| (t!("wrong values"), example())),
            (_, Err(stop)) if stop.needs_example() => stop.fault().and(example),
            (_, Err(stop)) => stop.fault(),
        });
        let at = self.cases.iter().position(|other| std::ptr::eq(other, case)).filter(|_| printed.len() > 1);
        let printed = printed.get(at.unwrap_or(0)).map_or("", String::as_str);
        Some(match printed.trim() {
            "" => fault,
            _ => fault.and(|| t!("It printed:\n{printed}", printed = excerpt(printed, 12))),
        })
    }

    /// Whether it gives wrong numbers on some case, as opposed to none at all.
    pub fn is_silently_wrong(&self, outputs: &[Output]) -> bool {
        self.cases
            .iter()
            .zip(outputs)
            .any(|(case, output)| output.as_ref().is_ok_and(|ours| !same(ours, &case.expected)))
    }
}

/// NaN equals only what is not finite, and no right answer has any of that.
fn same(ours: &[Matrix], theirs: &[Matrix]) -> bool {
    let close = |(a, b): (&f32, &f32)| {
        if b.is_finite() { (a - b).abs() <= TOLERANCE * b.abs().max(1.0) } else { !a.is_finite() }
    };
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a.dim() == b.dim() && a.iter().zip(b).all(close))
}
