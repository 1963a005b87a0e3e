//! What a submission may touch while it is graded: it reads the toolchain and its own work, and writes in one scratch
//! folder. The system enforces that. Nothing here knows which language an answer is in.

#[cfg(target_os = "linux")]
pub mod linux;
mod macos;

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::locale::t;

/// What any program needs in order to start, besides the installations under `/` and `/usr`.
const SYSTEM: [&str; 5] = ["/dev/urandom", "/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d", "/nix/store"];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Stage {
    /// Only the toolchain's programs run, and they start one another.
    Compiling,
    /// The student's code runs. It may have threads, and no other process.
    Running,
}

pub struct Confinement {
    readable: BTreeSet<PathBuf>,
    /// In place of the teacher's.
    environment: Vec<(&'static str, OsString)>,
}

impl Confinement {
    /// For answers that need the language installed under `prefix`. It fails if the system has no means.
    pub fn new(prefix: &Path) -> Result<Self> {
        ensure!(
            cfg!(any(target_os = "linux", target_os = "macos")),
            t!("only Linux and macOS can do that; on Windows, grade in WSL 2")
        );
        #[cfg(target_os = "linux")]
        linux::ruleset()?;
        let prefixes = [prefix, Path::new("/"), Path::new("/usr")];
        let readable = SYSTEM.map(PathBuf::from).into_iter().chain(prefixes.into_iter().flat_map(installed));
        Ok(Self { readable: readable.collect(), environment: Vec::new() })
    }

    /// For a compiler, which must find the system's linker.
    pub fn with_linker(mut self) -> Result<Self> {
        let mut search = ["/usr/bin", "/bin"].map(PathBuf::from).to_vec();
        let linker = if cfg!(target_os = "macos") {
            // The `cc` on the PATH only asks Xcode for these two.
            let sdk = macos::xcrun(&["--show-sdk-path"])?;
            self.environment.push(("SDKROOT", sdk.clone().into()));
            self.readable.insert(sdk);
            Some(macos::xcrun(&["--find", "cc"])?)
        } else {
            let path = env::var_os("PATH").unwrap_or_default();
            env::split_paths(&path).map(|folder| folder.join("cc")).find(|linker| linker.is_file())
        };
        let linker = linker.map(|linker| linker.parent().map(Path::to_owned).zip(linker.canonicalize().ok()));
        if let Some((folder, program)) = linker.flatten() {
            self.readable.extend(program.ancestors().nth(2).into_iter().flat_map(installed));
            search.insert(0, folder);
        }
        self.environment.push(("PATH", env::join_paths(search)?));
        Ok(self)
    }

    /// The same program and arguments, confined to `scratch`. It may also read `own`.
    pub fn wrap(&self, command: &Command, stage: Stage, scratch: &Path, own: &[&Path]) -> Result<Command> {
        let readable = self.readable.iter().map(PathBuf::as_path).chain(own.iter().copied());
        // Both systems judge a file by where it really lies.
        let readable: BTreeSet<PathBuf> = readable.filter_map(|path| path.canonicalize().ok()).collect();
        let scratch = scratch.canonicalize()?;
        let mut wrapped = match () {
            #[cfg(target_os = "linux")]
            () if cfg!(target_os = "linux") => linux::wrapper(stage, &scratch, &readable)?,
            () => macos::wrapper(stage, &scratch, &readable),
        };
        wrapped.arg(command.get_program()).args(command.get_args());
        wrapped.env_clear().envs(self.environment.iter().cloned()).env("HOME", &scratch).env("TMPDIR", &scratch);
        Ok(wrapped)
    }
}

/// A prefix's programs and libraries. The rest of it, such as `/usr/src` or a home folder, may hold anything.
fn installed(prefix: &Path) -> impl Iterator<Item = PathBuf> {
    let conda = format!("{}-conda-linux-gnu", env::consts::ARCH);
    ["bin", "lib", "lib64", "libexec", &conda].map(|name| prefix.join(name)).into_iter()
}
