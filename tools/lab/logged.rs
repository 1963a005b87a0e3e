//! Runs the set-up's commands so that a failure shows its log.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::locale::t;
use crate::process::{Process, interrupted};

pub fn wait(mut process: Process) -> Result<ExitStatus> {
    match process.wait_until(|_| interrupted())? {
        Some(status) if !interrupted() => Ok(status),
        _ => {
            // Jupyter's kernels leave the group, so only the program that started them can stop them.
            process.ask_to_stop()?;
            bail!(t!("interrupted; the same command goes on from here"))
        }
    }
}

pub fn spawn_logged(command: &mut Command, log: &Path) -> Result<Process> {
    let file = File::options().create(true).append(true).open(log).with_context(|| log.display().to_string())?;
    Process::start(command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file))
}

/// `mend` says what failed and what to do about it.
pub fn run_logged(command: &mut Command, log: &Path, mend: &str) -> Result<()> {
    ensure!(wait(spawn_logged(command, log)?)?.success(), "{mend}\n{}", end_of(log));
    Ok(())
}

pub fn end_of(log: &Path) -> String {
    let text = String::from_utf8_lossy(&fs::read(log).unwrap_or_default()).into_owned();
    let lines: Vec<&str> = text.lines().collect();
    let heading = t!("The end of {log}:", log = log.display());
    format!("{heading}\n  {}", lines[lines.len().saturating_sub(12)..].join("\n  "))
}

/// What a short command printed, if it ran and succeeded.
pub fn output_of(command: &mut Command) -> Option<String> {
    let output = command.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
