//! Runs other programs so that stopping one also stops whatever it started.

use std::io::{self, Write};
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::locale::t;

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

/// A running program. It is killed, with its descendants, when this is dropped or when we die.
/// On Windows that holds only for a drop, and only while the program itself runs.
pub struct Process {
    child: Child,
    guard: Option<Child>,
}

/// Puts `command` into a new process group, whose leader passes on a Ctrl-C for each line that it reads. When its input
/// closes, which the system does for us however we end, it kills the group.
#[cfg(unix)]
fn guard(command: &mut Command) -> Result<Option<Child>> {
    use std::os::unix::process::CommandExt;
    let script = "trap '' INT TTIN TTOU; while read -r line; do kill -s INT 0; done; kill -s KILL 0";
    let guard =
        Command::new("/bin/sh").args(["-c", script]).stdin(std::process::Stdio::piped()).process_group(0).spawn();
    let guard = guard.context(t!("cannot start {program}", program = "/bin/sh"))?;
    command.process_group(guard.id().try_into()?);
    Ok(Some(guard))
}

#[cfg(not(unix))]
fn guard(_: &mut Command) -> Result<Option<Child>> {
    Ok(None)
}

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        let guard = guard(command)?;
        let child =
            command.spawn().with_context(|| t!("cannot start {program}", program = command.get_program().display()))?;
        Ok(Self { child, guard })
    }

    /// Waits until the program ends, or until `enough` is true of the time waited. Then there is no status.
    pub fn wait_until(&mut self, mut enough: impl FnMut(Duration) -> bool) -> io::Result<Option<ExitStatus>> {
        let started = Instant::now();
        loop {
            let status = self.child.try_wait()?;
            if status.is_some() || enough(started.elapsed()) {
                return Ok(status);
            }
            // A student's program ends in milliseconds, and Jupyter runs for hours.
            std::thread::sleep((started.elapsed() / 50).clamp(Duration::from_millis(2), Duration::from_millis(50)));
        }
    }

    /// Passes on a Ctrl-C, and gives the program 10 seconds to tidy up.
    pub fn ask_to_stop(&mut self) -> io::Result<()> {
        if let Some(input) = self.guard.as_mut().and_then(|guard| guard.stdin.as_mut()) {
            input.write_all(b"\n")?;
        }
        self.wait_until(|waited| waited.as_secs() >= 10).map(drop)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(guard) = &mut self.guard {
            // Waiting closes its input first.
            guard.wait().ok();
        } else if matches!(self.child.try_wait(), Ok(None)) {
            Command::new("taskkill").args(["/T", "/F", "/PID", &self.child.id().to_string()]).output().ok();
        }
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
