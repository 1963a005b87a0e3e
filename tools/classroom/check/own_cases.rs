//! The cases of a teacher's own exercise: as they were stored, or from running the solution.

use anyhow::{Context, Result, anyhow, bail, ensure};
use transformer_steps::Matrix;

use super::build::Build;
use super::case::{Case, Draw};
use super::fault::Fault;
use super::numpy::{self, Modules, NumPy};
use super::output::Output;
use super::runners::Runners;
use super::{example, run};
use crate::classroom::answer::Answer;
use crate::classroom::catalogue::Exercise;
use crate::classroom::own::{Input, Own, Source};
use crate::classroom::own_files::matrix;
use crate::classroom::work::Sources;
use crate::locale::t;

/// Each case with random matrices is drawn this often for students, and once more for grading.
const DRAWS: u64 = 3;

/// Students can read their cases' answers. So with the solution and a seed, there are also draws that they cannot.
pub fn own_cases(exercise: &Exercise, own: &Own, runners: &Runners, seed: Option<u64>) -> Result<Vec<Case>> {
    match &own.source {
        Source::Stored(cases) => {
            let matrices = |all: &[Vec<Vec<f32>>]| all.iter().map(|rows| matrix(rows)).collect::<Result<_>>();
            cases.iter().map(|case| Ok(Case::new(matrices(&case.inputs)?, matrices(&case.expected)?))).collect()
        }
        Source::Teacher { solution, secret, cases } => {
            let secret = seed.map(|seed| seed.wrapping_add(*secret));
            let mut all = Vec::new();
            for mut draw in (0..DRAWS).chain(secret).map(Draw::new) {
                for case in cases {
                    let drawn = case.iter().map(|input| match input {
                        Input::Given(x) => Ok(x.clone()),
                        Input::Random(rows, columns) => draw.matrix(*rows, *columns),
                    });
                    let inputs = drawn.collect::<Result<Vec<_>>>()?;
                    all.extend(Some(inputs).filter(|inputs| !all.contains(inputs)));
                }
            }
            let ending = if solution.rust().is_some() { "rs" } else { "py" };
            solve(runners, exercise, solution, all)
                .with_context(|| format!("exercises/{}/solution.{ending}", exercise.name))
        }
    }
}

/// What a teacher's solution gives on these inputs.
fn solve(runners: &Runners, exercise: &Exercise, solution: &Answer, inputs: Vec<Vec<Matrix>>) -> Result<Vec<Case>> {
    let cases = inputs.iter().map(Vec::as_slice);
    let run = if let Answer::Python(script) = solution {
        let numpy = NumPy { python: runners.python()?, modules: &Modules::new() };
        numpy.run("run", &[(exercise, script)], cases.collect(), numpy::SECONDS)?
    } else {
        let toolchain = runners.rust().context(t!("without Rust, put a solution.py in its place"))?;
        let build = Build::new(toolchain, [exercise].into_iter(), &Sources::of(exercise, solution.clone()))?;
        let program = build.programs[&exercise.name].as_ref().map_err(|refusal| {
            let errors = refusal.text().replace(&format!("src/{}.rs", exercise.name), "solution.rs");
            anyhow!(t!("it does not compile:\n{errors}", errors))
        })?;
        run::exercise(toolchain, program, &exercise.name, cases, run::SECONDS)?
    };
    if let Some(Fault { name, detail, .. }) = run.cut_off {
        bail!(t!("{name}. {detail}", name, detail));
    }
    let case = |(inputs, output): (Vec<Matrix>, Output)| {
        let case = Case::new(inputs, output.clone().unwrap_or_default());
        let shown = || example::inputs(exercise, &case).join("\n");
        let expected = output
            .map_err(|stop| anyhow!(stop.fault().detail))
            .with_context(|| t!("it fails on\n{inputs}", inputs = shown()) + "\n")?;
        ensure!(
            expected.iter().flatten().all(|x| x.is_finite()),
            t!("it gives NaN or infinity on\n{inputs}", inputs = shown())
        );
        Ok(case)
    };
    inputs.into_iter().zip(run.outputs).map(case).collect()
}
