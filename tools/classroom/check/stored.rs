//! The files that stand in for a teacher's solutions, wherever those must not go.

use anyhow::{Result, ensure};
use transformer_steps::Matrix;

use super::judge::Judge;
use super::own_cases::own_cases;
use super::toolchain::Toolchain;
use crate::classroom::assignment::Assignment;
use crate::classroom::catalogue::Exercise;
use crate::classroom::own::{Own, StoredCase};
use crate::classroom::work::Sources;
use crate::locale::t;

/// Each one's name and text. Only a grader's may have the draws of a `seed`.
pub fn stored(assignment: &Assignment, seed: Option<u64>) -> Result<Vec<(String, String)>> {
    let rows = |all: &[Matrix]| all.iter().map(|x| x.rows().into_iter().map(|row| row.to_vec()).collect()).collect();
    let file = |(exercise, own): (&'static Exercise, &Own)| {
        let (toolchain, name) = (Toolchain::prepare()?, &exercise.name);
        let cases = own_cases(exercise, own, &toolchain, seed)?;
        let starter = Sources { exercises: [(name.clone(), own.starter.clone())].into(), ..Sources::default() };
        let (verdicts, _) = Judge::new(&toolchain, &Assignment(vec![(exercise, 0.0)]), 0)?.judge(&starter)?;
        ensure!(
            verdicts[0].fault.is_some(),
            t!("exercises/{name}/starter.rs passes as it is; put todo!() in place of the answer", name)
        );
        let cases = cases.iter().map(|case| StoredCase { inputs: rows(&case.inputs), expected: rows(&case.expected) });
        Ok((format!("exercises/{name}.json"), own.stored(cases.collect())?))
    };
    assignment.exercises().filter_map(|exercise| Some((exercise, exercise.own.as_ref()?))).map(file).collect()
}
