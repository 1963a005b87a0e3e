//! The files that stand in for a teacher's solutions, wherever those must not go.

use anyhow::{Result, ensure};
use transformer_steps::Matrix;

use super::judge::Judge;
use super::own_cases::own_cases;
use super::runners::Runners;
use crate::classroom::answer::{Answer, Dialect};
use crate::classroom::assignment::Assignment;
use crate::classroom::catalogue::Exercise;
use crate::classroom::own::{Own, Source, StoredCase};
use crate::classroom::work::Sources;
use crate::locale::t;

/// Each one's name and text. Only a grader's may have the draws of a `seed`.
pub fn stored(assignment: &Assignment, seed: Option<u64>) -> Result<Vec<(String, String)>> {
    let rows = |all: &[Matrix]| all.iter().map(|x| x.rows().into_iter().map(|row| row.to_vec()).collect()).collect();
    let file = |(exercise, own): (&'static Exercise, &Own)| {
        let (runners, name) = (Runners::default(), &exercise.name);
        let cases = own_cases(exercise, own, &runners, seed)?;
        if let Source::Teacher { solution, .. } = &own.source {
            let written = [
                solution.rust().map(|_| (Dialect::Rust, "rs")),
                own.python_starter.as_ref().map(|_| (Dialect::Python, "py")),
            ];
            for (dialect, ending) in written.into_iter().flatten() {
                let starter = Sources::of(exercise, Answer::starter(exercise, dialect));
                let (verdicts, _) = Judge::new(&runners, &Assignment(vec![(exercise, 0.0)]), 0)?.judge(&starter)?;
                ensure!(
                    verdicts[0].fault.is_some(),
                    t!("exercises/{name}/starter.{ending} passes as it is; take the answer out of it", name, ending)
                );
            }
        }
        let cases = cases.iter().map(|case| StoredCase { inputs: rows(&case.inputs), expected: rows(&case.expected) });
        Ok((format!("exercises/{name}.json"), own.stored(cases.collect())?))
    };
    assignment.exercises().filter_map(|exercise| Some((exercise, exercise.own.as_ref()?))).map(file).collect()
}
