//! Runs other programs so that Ctrl-C stops them all, and a failure shows its log.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn catch_interrupts() -> Result<()> {
    Ok(ctrlc::set_handler(interrupt)?)
}

pub fn interrupt() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

pub fn pause() {
    std::thread::sleep(Duration::from_millis(50));
}

pub fn wait(mut child: Child) -> Result<ExitStatus> {
    loop {
        let status = child.try_wait()?;
        if interrupted() {
            stop(&mut child)?;
            bail!("interrupted; the same command goes on from here");
        }
        match status {
            Some(status) => return Ok(status),
            None => pause(),
        }
    }
}

/// Asks first, so that the child can stop its own children.
fn stop(child: &mut Child) -> Result<()> {
    if cfg!(unix) && child.try_wait()?.is_none() {
        output_of(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]));
    }
    let asked = Instant::now();
    while child.try_wait()?.is_none() && asked.elapsed().as_secs() < 10 {
        pause();
    }
    Ok(child.kill().and_then(|()| child.wait()).map(drop)?)
}

pub fn spawn_logged(command: &mut Command, log: &Path) -> Result<Child> {
    let file = File::options().create(true).append(true).open(log).with_context(|| log.display().to_string())?;
    let child = command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file).spawn();
    child.with_context(|| format!("cannot start {}", command.get_program().display()))
}

/// `mend` says what failed and what to do about it.
pub fn run_logged(command: &mut Command, log: &Path, mend: &str) -> Result<()> {
    ensure!(wait(spawn_logged(command, log)?)?.success(), "{mend}\n{}", end_of(log));
    Ok(())
}

pub fn end_of(log: &Path) -> String {
    let text = String::from_utf8_lossy(&fs::read(log).unwrap_or_default()).into_owned();
    let lines: Vec<&str> = text.lines().collect();
    format!("The end of {}:\n  {}", log.display(), lines[lines.len().saturating_sub(12)..].join("\n  "))
}

/// What a short command printed, if it ran and succeeded.
pub fn output_of(command: &mut Command) -> Option<String> {
    let output = command.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
