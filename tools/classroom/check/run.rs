//! Runs students' programs, and cuts off those that do not behave.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use transformer_steps::Matrix;

use super::fault::Fault;
use super::toolchain::Toolchain;
use crate::classroom::wording::{Phrase, excerpt};
use crate::locale::t;
use crate::process::Process;

pub const SECONDS: u64 = 2;
/// A new program may be scanned before it first runs, as on macOS. That time is not the student's.
const SECONDS_TO_START: u64 = 60;
const MOST_OUTPUT: u64 = 1 << 20;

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
/// be held open by a grandchild. The seconds count from when it `has_begun`.
pub fn bounded(
    command: &mut Command,
    folder: &Path,
    has_begun: impl Fn() -> bool,
    seconds: u64,
    most_output: u64,
) -> Result<(Ending, String)> {
    let (writer, printed) = new_file(&folder.join("printed"))?;
    command.current_dir(folder).stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let flooded = || length(&printed) > most_output;
    let mut began = None;
    let status = Process::start(command)?.wait_until(|waited| {
        began = began.or_else(|| has_begun().then_some(waited));
        flooded() || began.map_or(waited.as_secs() >= SECONDS_TO_START, |began| (waited - began).as_secs() >= seconds)
    })?;
    let ending = match status {
        _ if flooded() => Ending::Flooded,
        Some(status) => Ending::Exited { success: status.success() },
        None => Ending::TooSlow,
    };
    let printed = beginning_of(&printed, most_output)?;
    let not_started = || match status {
        Some(_) => t!("its program could not start: {printed}", printed = excerpt(&printed, 1)),
        None => {
            t!("its program did not start in {seconds} seconds; is a scanner holding it?", seconds = SECONDS_TO_START)
        }
    };
    ensure!(began.is_some() || has_begun(), NotStarted(Phrase::of(not_started)));
    Ok((ending, printed))
}

/// An end to write to, and one to read from. Opened after the run, the name might be a link to a file of the teacher's.
fn new_file(path: &Path) -> Result<(File, File)> {
    Ok((File::create(path)?, File::open(path)?))
}

fn length(file: &File) -> u64 {
    file.metadata().map_or(0, |file| file.len())
}

fn beginning_of(file: &File, bytes: u64) -> Result<String> {
    let mut content = Vec::new();
    file.take(bytes).read_to_end(&mut content)?;
    Ok(String::from_utf8_lossy(&content).into_owned())
}

/// A case's matrices, or the message of its panic.
pub type Output = Result<Vec<Matrix>, String>;

pub struct Run {
    /// One for each case that was reached.
    pub outputs: Vec<Output>,
    /// Whatever stopped it before the last case.
    pub cut_off: Option<Fault>,
    pub printed: String,
}

pub fn exercise<'a>(
    toolchain: &Toolchain,
    program: &Path,
    name: &str,
    cases: impl Iterator<Item = &'a [Matrix]>,
    seconds: u64,
) -> Result<Run> {
    let folder = tempfile::tempdir()?;
    let text = |x: &Matrix| {
        format!("{} {} {}", x.nrows(), x.ncols(), x.iter().map(f32::to_string).collect::<Vec<_>>().join(" "))
    };
    let lines: Vec<String> = cases.map(|inputs| inputs.iter().map(text).collect::<Vec<_>>().join(";")).collect();
    fs::write(folder.path().join("inputs"), lines.join("\n"))?;
    let (_, outputs) = new_file(&folder.path().join("outputs"))?;
    let mut command = toolchain.program(program, folder.path())?;
    // The harness writes an empty line just before it calls the student's function.
    let (ending, printed) = bounded(command.arg(name), folder.path(), || length(&outputs) > 0, seconds, MOST_OUTPUT)?;

    let outputs: Vec<Output> =
        beginning_of(&outputs, 4 * MOST_OUTPUT)?.lines().skip(1).take(lines.len()).map(parse).collect();
    let cut_off = match ending {
        Ending::TooSlow => Some(Fault::new(|| {
            (t!("too slow"), t!("It was stopped after {seconds} seconds. Is there a loop that never ends?", seconds))
        })),
        Ending::Flooded => Some(Fault::new(|| (t!("too much output"), t!("It was stopped after printing 1 MB.")))),
        _ if outputs.len() == lines.len() => None,
        _ if printed.contains("memory allocation of") => {
            Some(Fault::new(|| (t!("too much memory"), t!("It asked for more than 256 MB."))))
        }
        _ if printed.contains("overflowed its stack") => {
            Some(Fault::new(|| (t!("stack overflow"), t!("Does the function call itself for ever?"))))
        }
        _ => Some(Fault::new(|| (t!("stopped early"), t!("The program ended before the function had returned.")))),
    };
    Ok(Run { outputs, cut_off, printed })
}

fn parse(line: &str) -> Output {
    if let Some(message) = line.strip_prefix('!') {
        return Err(message.to_owned());
    }
    let matrix = |text: &str| {
        let mut words = text.split(' ');
        let shape: (u16, u16) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        Matrix::from_shape_vec(
            (shape.0.into(), shape.1.into()),
            words.map(|word| word.parse().ok()).collect::<Option<_>>()?,
        )
        .ok()
    };
    line.split(';').map(matrix).collect::<Option<_>>().ok_or_else(|| "its result could not be read".into())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_clock_runs_from_when_the_program_has_begun() {
        let ending = |script: &str| {
            let folder = tempfile::tempdir().unwrap();
            let has_begun = || folder.path().join("begun").exists();
            bounded(Command::new("sh").args(["-c", script]), folder.path(), has_begun, SECONDS, 100).unwrap().0
        };
        assert!(ending("sleep 3; : > begun") == Ending::Exited { success: true });
        assert!(ending(": > begun; sleep 30") == Ending::TooSlow);
    }
}
