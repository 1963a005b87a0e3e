//! Tries the confinement on an answer of our own. One that is too tight would fail every student, and one that is too
//! loose would protect nobody.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use transformer_steps::Matrix;
use transformer_steps::prelude::array;

use super::build::Build;
use super::numpy::{self, Modules, NumPy};
use super::output::Run;
use super::python::Python;
use super::run;
use super::toolchain::Toolchain;
use crate::classroom::answer::Answer;
use crate::classroom::catalogue::{self, Exercise};
use crate::classroom::python::script::Script;
use crate::classroom::work::Sources;
use crate::locale::t;

pub fn confined_rust(toolchain: Toolchain) -> Result<Toolchain> {
    probe(|exercise, outside, inputs| {
        let toolchain = toolchain.confined()?;
        let answer = format!(
            "use crate::Matrix; pub fn project(w: &Matrix, x: &Matrix) -> Matrix {{
                assert!(std::fs::read({outside:?}).is_err() && std::fs::write({outside:?}, []).is_err()); w.dot(x) }}"
        );
        let build = Build::new(&toolchain, [exercise].into_iter(), &Sources::of(exercise, Answer::Rust(answer)))?;
        let program = build.programs[&exercise.name].as_ref().map_err(|refusal| anyhow!(refusal.text()))?;
        let run = run::exercise(&toolchain, program, &exercise.name, [inputs].into_iter(), run::SECONDS)?;
        Ok((toolchain, run))
    })
}

pub fn confined_python(python: Python) -> Result<Python> {
    probe(|exercise, outside, inputs| {
        let (python, outside) = (python.confined()?, serde_json::to_string(outside)?);
        let answer = format!(
            "def project(w, x):
    for mode in 'rw':
        try: open({outside}, mode)
        except OSError: continue
        raise AssertionError('a file outside could be opened')
    return w @ x"
        );
        let (script, numpy) =
            (Script::of_file("", &answer).into(), NumPy { python: &python, modules: &Modules::new() });
        let run = numpy.run("run", &[(exercise, &script)], vec![inputs], numpy::SECONDS)?;
        Ok((python, run))
    })
}

/// `trial` confines a language, and runs an answer to `project` that fails if it can touch the file.
fn probe<T>(trial: impl FnOnce(&Exercise, &Path, &[Matrix]) -> Result<(T, Run)>) -> Result<T> {
    let (exercise, outside) = (catalogue::find("project")?, tempfile::NamedTempFile::new()?);
    let judged = |(confined, Run { outputs, cut_off, printed }): (T, Run)| {
        let fault = cut_off.or_else(|| Some(outputs.first()?.as_ref().err()?.fault()));
        let gave = fault.map_or_else(|| format!("{outputs:?}"), |fault| fault.detail.to_string());
        ensure!(
            outputs == [Ok(vec![array![[6.0]]])],
            t!("a trial answer gave {outputs}", outputs = format!("{gave} {}", printed.concat()))
        );
        Ok(confined)
    };
    trial(exercise, outside.path(), &[array![[2.0]], array![[3.0]]]).and_then(judged).map_err(|cause| {
        anyhow!(t!(
            "submissions run as code, and cannot be confined here: {cause}. Nothing was graded. If you are already in a \
             container or a throw-away account, pass --unconfined",
            cause = format!("{cause:#}").trim_end()
        ))
    })
}
