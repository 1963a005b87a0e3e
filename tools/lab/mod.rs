//! The course folder, Jupyter and the Rust kernel.

mod command;
mod course;
mod install;
mod logged;
mod manifest;
mod preflight;
mod server;
mod tools;

use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Result, ensure};
pub use command::{Arguments, run};
use tools::Tools;

use crate::locale::t;
use crate::process::{self, Process};

struct Lab {
    course: PathBuf,
    tools: Tools,
}

impl Lab {
    pub fn new(course: &Path) -> Result<Self> {
        process::catch_interrupts()?;
        Ok(Self { course: std::path::absolute(course)?, tools: Tools::locate()? })
    }

    fn check_and_write(&self) -> Result<()> {
        preflight::check(&self.tools)?;
        course::write(&self.course)?;
        ensure!(
            self.course.join(course::notebooks()).exists(),
            t!(
                "{folder} stays at a release that lacks this edition; name a new folder",
                folder = self.course.display()
            )
        );
        Ok(())
    }

    /// Opens Jupyter as soon as it is installed. The kernel goes on building behind it.
    pub fn serve(&self, port: Option<u16>, open_browser: bool) -> Result<()> {
        preflight::free_port(port)?;
        self.check_and_write()?;
        let lock = self.tools.lock()?;
        // Another lab may have taken a port while this one waited.
        let port = preflight::free_port(port)?;
        self.tools.forget_stale_build(&self.course)?;
        std::thread::scope(|scope| {
            let kernel = scope.spawn(|| self.tools.install_kernel(&self.course));
            let server = self
                .tools
                .install_jupyter()
                .and_then(|()| server::start(&self.tools, &self.course, port, open_browser));
            let server = server.inspect_err(|_| process::interrupt())?;
            let finishing = scope.spawn(|| {
                let built = joined(kernel).and_then(|()| self.tools.build_library(&self.course));
                drop(lock);
                // A set-up cut short by the user's own Ctrl-C is no failure: the next run goes on with it.
                built
                    .or_else(|error| if process::interrupted() { Ok(()) } else { Err(error) })
                    .inspect_err(|_| process::interrupt())
            });
            let served = server.wait();
            process::interrupt();
            joined(finishing).and(served)
        })
    }

    fn set_up(&self) -> Result<()> {
        self.check_and_write()?;
        let _lock = self.tools.lock()?;
        self.tools.forget_stale_build(&self.course)?;
        self.tools.install_jupyter()?;
        self.tools.install_kernel(&self.course)?;
        self.tools.build_library(&self.course)
    }

    pub fn check(&self, only: &[String], save: bool) -> Result<()> {
        self.set_up()?;
        let mut command = self.tools.notebook_runner(&self.course, course::notebooks());
        command.args(save.then_some("--save")).arg("--").args(only).stdin(Stdio::null());
        ensure!(logged::wait(Process::start(&mut command)?)?.success(), t!("not every notebook ran cleanly"));
        Ok(())
    }

    /// These notebooks need more crates or a download, which otherwise wait for their first use.
    pub fn prepare(&self) -> Result<()> {
        self.check(&["14", "15", "17", "19", "20", "21"].map(String::from), false)?;
        tell!("{}", t!("Every notebook now runs without a network, but for any cell that was skipped above."));
        Ok(())
    }
}

fn joined<T>(thread: std::thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
