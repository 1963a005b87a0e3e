//! Tries the confinement on an answer of our own. One that is too tight would fail every student, and one that is too
//! loose would protect nobody.

use anyhow::{Result, anyhow, ensure};
use transformer_steps::prelude::array;

use super::build::Build;
use super::run;
use super::toolchain::Toolchain;
use crate::classroom::catalogue;
use crate::classroom::work::Sources;
use crate::locale::t;

pub fn confined_toolchain() -> Result<Toolchain> {
    let (toolchain, exercise, outside) =
        (Toolchain::prepare()?, catalogue::find("project")?, tempfile::NamedTempFile::new()?);
    let refusal = |cause: anyhow::Error| {
        anyhow!(t!(
            "submissions run as code, and cannot be confined here: {cause}. Nothing was graded. If you are already in a \
             container or a throw-away account, pass --unconfined",
            cause = format!("{cause:#}").trim_end()
        ))
    };
    let probe = || {
        let toolchain = toolchain.confined()?;
        let answer = format!(
            "use crate::Matrix; pub fn project(w: &Matrix, x: &Matrix) -> Matrix {{
                assert!(std::fs::read({0:?}).is_err() && std::fs::write({0:?}, []).is_err()); w.dot(x) }}",
            outside.path()
        );
        let sources = Sources { exercises: [(exercise.name.clone(), answer)].into(), ..Sources::default() };
        let build = Build::new(&toolchain, [exercise].into_iter(), &sources)?;
        let program = build.programs[&exercise.name].as_ref().map_err(|refusal| anyhow!(refusal.text()))?;
        let inputs = [array![[2.0]], array![[3.0]]];
        let run = run::exercise(&toolchain, program, &exercise.name, [&inputs[..]].into_iter(), run::SECONDS)?;
        ensure!(
            run.outputs == [Ok(vec![array![[6.0]]])],
            t!("a trial answer gave {outputs}", outputs = format!("{:?} {}", run.outputs, run.printed))
        );
        Ok(toolchain)
    };
    probe().map_err(refusal)
}
