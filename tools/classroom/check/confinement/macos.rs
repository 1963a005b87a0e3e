//! Confinement by macOS's sandbox. This is compiled on every system, so that every build checks it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::Stage;
use crate::locale::t;

/// `deny default` leaves out looking at other processes, which would show the teacher's environment. So would the
/// sysctl `kern.procargs2`.
const PROFILE: &str = r#"(version 1)
(deny default)
(import "system.sb")
(deny process-info* network*)
(allow process-info* signal (target self))
(deny sysctl-read (sysctl-name-prefix "kern.proc"))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os"))
(allow process-exec file-read-metadata)
(allow file-read* (subpath "/private/var/select"))
(allow file-read* file-write* (subpath (param "SCRATCH")))
"#;

/// A path that Xcode's tools know.
pub fn xcrun(arguments: &[&str]) -> Result<PathBuf> {
    let output = Command::new("/usr/bin/xcrun").args(arguments).output().ok().filter(|output| output.status.success());
    let output = output.context(t!("Xcode's tools were not found; run xcode-select --install"))?;
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

/// The program to confine, and its arguments, go after this. Paths go in as parameters, so none needs quoting.
pub fn wrapper(stage: Stage, scratch: &Path, readable: &BTreeSet<PathBuf>) -> Command {
    let (mut command, mut profile) = (Command::new("/usr/bin/sandbox-exec"), PROFILE.to_owned());
    let mut define = |name: &str, path: &Path| {
        command.arg("-D").arg(OsString::from_iter([format!("{name}=").as_ref(), path.as_os_str()]));
    };
    define("SCRATCH", scratch);
    for (number, path) in readable.iter().enumerate() {
        define(&format!("READ{number}"), path);
        profile += &format!("(allow file-read* (subpath (param \"READ{number}\")))\n");
    }
    if stage == Stage::Compiling {
        profile += "(allow process-fork)\n";
    }
    command.args(["-p", &profile]);
    command
}
