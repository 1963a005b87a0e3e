//! Runs other programs so that stopping one, or Ctrl-C, also stops whatever it started.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Call this before starting a [`Process`]: the terminal's Ctrl-C does not reach one.
pub fn catch_interrupts() -> Result<()> {
    Ok(ctrlc::set_handler(interrupt)?)
}

pub fn interrupt() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// A running program. Dropping it kills the program and its descendants.
pub struct Process(Child);

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        command.spawn().map(Self).with_context(|| format!("cannot start {}", command.get_program().display()))
    }

    /// Waits until the program ends, or until `enough` is true of the time waited. Then there is no status.
    pub fn wait_until(&mut self, mut enough: impl FnMut(Duration) -> bool) -> io::Result<Option<ExitStatus>> {
        let started = Instant::now();
        loop {
            let status = self.0.try_wait()?;
            if status.is_some() || enough(started.elapsed()) {
                return Ok(status);
            }
            // A student's program ends in milliseconds, and Jupyter runs for hours.
            std::thread::sleep((started.elapsed() / 50).clamp(Duration::from_millis(2), Duration::from_millis(50)));
        }
    }

    /// Passes on a Ctrl-C, and gives the program 10 seconds to tidy up.
    pub fn ask_to_stop(&mut self) -> io::Result<()> {
        #[cfg(unix)]
        self.signal(rustix::process::Signal::INT);
        self.wait_until(|waited| waited.as_secs() >= 10).map(drop)
    }

    /// To the program's whole group. That fails only if nobody is left in it.
    #[cfg(unix)]
    fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process_group(rustix::process::Pid::from_child(&self.0), signal).ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        #[cfg(unix)]
        self.signal(rustix::process::Signal::KILL);
        #[cfg(windows)]
        if matches!(self.0.try_wait(), Ok(None)) {
            Command::new("taskkill").args(["/T", "/F", "/PID", &self.0.id().to_string()]).output().ok();
        }
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}
