//! Runs students' programs, and cuts off those that do not behave.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use transformer_steps::Matrix;

use super::fault::Fault;
use super::output::{self, Output, Run};
use super::toolchain::Toolchain;
use crate::classroom::wording::{Phrase, excerpt};
use crate::locale::t;
use crate::process::Process;

pub const SECONDS: u64 = 2;
/// A new program may be scanned before it first runs, as on macOS. That time is not the student's.
const SECONDS_TO_START: u64 = 60;
pub const MOST_OUTPUT: u64 = 1 << 20;

#[derive(PartialEq)]
pub enum Ending {
    Exited { success: bool },
    TooSlow,
    Flooded,
}

/// A program that never reached the student's function. That says nothing of their work, so it gets no mark.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NotStarted(pub Phrase);

/// Returns how the command ended, and what it printed. A file takes the output, since a pipe could
/// be held open by a grandchild. The seconds count afresh whenever `lap` rises, and it is 0 until the
/// program has begun.
pub fn bounded(
    command: &mut Command,
    folder: &Path,
    lap: impl Fn() -> usize,
    seconds: u64,
    most_output: u64,
) -> Result<(Ending, String)> {
    let (writer, printed) = new_file(&folder.join("printed"))?;
    command.current_dir(folder).stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let flooded = || length(&printed) > most_output;
    let (mut last, mut began) = (0, Duration::ZERO);
    let status = Process::start(command)?.wait_until(|waited| {
        if std::mem::replace(&mut last, lap()) != last {
            began = waited;
        }
        flooded() || (waited - began).as_secs() >= if last == 0 { SECONDS_TO_START } else { seconds }
    })?;
    let ending = match status {
        _ if flooded() => Ending::Flooded,
        Some(status) => Ending::Exited { success: status.success() },
        None => Ending::TooSlow,
    };
    let printed = beginning_of(&printed, most_output)?;
    let not_started = || match status {
        Some(_) => t!(
            "its program could not start: {printed}",
            printed = excerpt(printed.trim_end().lines().last().unwrap_or_default(), 1)
        ),
        None => {
            t!("its program did not start in {seconds} seconds; is a scanner holding it?", seconds = SECONDS_TO_START)
        }
    };
    ensure!(lap() > 0, NotStarted(Phrase::of(not_started)));
    Ok((ending, printed))
}

/// An end to write to, and one to read from. Opened after the run, the name might be a link to a file of the teacher's.
pub fn new_file(path: &Path) -> Result<(File, File)> {
    Ok((File::create(path)?, File::open(path)?))
}

pub fn length(file: &File) -> u64 {
    file.metadata().map_or(0, |file| file.len())
}

pub fn beginning_of(file: &File, bytes: u64) -> Result<String> {
    let mut content = Vec::new();
    file.take(bytes).read_to_end(&mut content)?;
    Ok(String::from_utf8_lossy(&content).into_owned())
}

pub fn exercise<'a>(
    toolchain: &Toolchain,
    program: &Path,
    name: &str,
    cases: impl Iterator<Item = &'a [Matrix]>,
    seconds: u64,
) -> Result<Run> {
    let folder = tempfile::tempdir()?;
    let lines = Vec::from_iter(cases.map(output::line));
    fs::write(folder.path().join("inputs"), lines.join("\n"))?;
    let (_, outputs) = new_file(&folder.path().join("outputs"))?;
    let mut command = toolchain.program(program, folder.path())?;
    // The harness writes an empty line just before it calls the student's function.
    let (ending, printed) =
        bounded(command.arg(name), folder.path(), || (length(&outputs) > 0).into(), seconds, MOST_OUTPUT)?;

    let outputs: Vec<Output> =
        beginning_of(&outputs, 4 * MOST_OUTPUT)?.lines().skip(1).take(lines.len()).map(output::parse).collect();
    let cut_off = match ending {
        Ending::TooSlow => Some(Fault::too_slow(seconds)),
        Ending::Flooded => Some(Fault::too_much_output()),
        _ if outputs.len() == lines.len() => None,
        _ if printed.contains("memory allocation of") => Some(Fault::too_much_memory(256)),
        _ if printed.contains("overflowed its stack") => Some(Fault::stack_overflow()),
        _ => Some(Fault::stopped_early()),
    };
    Ok(Run { outputs, cut_off, printed: vec![printed] })
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_clock_runs_from_when_the_program_has_begun() {
        let ending = |script: &str| {
            let folder = tempfile::tempdir().unwrap();
            let has_begun = || folder.path().join("begun").exists().into();
            bounded(Command::new("sh").args(["-c", script]), folder.path(), has_begun, SECONDS, 100).unwrap().0
        };
        assert!(ending("sleep 3; : > begun") == Ending::Exited { success: true });
        assert!(ending(": > begun; sleep 30") == Ending::TooSlow);
    }
}
