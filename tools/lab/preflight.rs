//! Finds what is missing before anything slow begins, and says how to mend it.

use std::net::{Ipv4Addr, TcpListener};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::logged::output_of;
use super::tools::Tools;
use crate::locale::t;

const RUST: (u32, u32) = (1, 95);
/// The oldest that the pinned JupyterLab runs on.
const PYTHON: (u32, u32) = (3, 11);
const SET_UP_BYTES: u64 = 3_000_000_000;

pub fn check(tools: &Tools) -> Result<()> {
    let mut problems = Vec::from_iter(rust().and_then(|()| linker()).err());
    if !tools.has_jupyter() {
        problems.extend(python().err());
    }
    if !(tools.has_jupyter() && tools.has_kernel()) {
        problems.extend(disk(tools).err());
    }
    let list: String = problems.iter().map(|problem| format!("\n- {problem:#}")).collect();
    ensure!(problems.is_empty(), t!("the lab cannot start yet:{list}", list));
    Ok(())
}

fn version_in(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.split_whitespace().nth(1)?.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

fn dotted((major, minor): (u32, u32)) -> String {
    format!("{major}.{minor}")
}

pub fn rust_version() -> Option<String> {
    output_of(Command::new("rustc").arg("--version"))
}

fn rust() -> Result<()> {
    let version = rust_version().filter(|_| output_of(Command::new("cargo").arg("--version")).is_some());
    let version = version.context(t!(
        "rustc and cargo are not on the PATH. Install Rust from https://rustup.rs, then open a new terminal"
    ))?;
    ensure!(
        version_in(&version) >= Some(RUST),
        t!(
            "this is {version}, and the kernel needs {least} or newer. Run `rustup update`",
            version,
            least = dotted(RUST)
        )
    );
    Ok(())
}

fn linker() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let source = folder.path().join("main.rs");
    std::fs::write(&source, "fn main() {}")?;
    let mend = match std::env::consts::OS {
        "macos" => t!("Run `xcode-select --install`"),
        "windows" => t!("Install the Visual Studio Build Tools with \"Desktop development with C++\""),
        _ => t!("Install a C compiler: `sudo apt install build-essential` on Debian and Ubuntu"),
    };
    let linked = output_of(Command::new("rustc").arg(&source).arg("--out-dir").arg(folder.path()));
    linked.map(drop).with_context(|| t!("Rust cannot link a program. {mend}", mend))
}

/// The command of a Python that can make the virtual environment.
pub fn python() -> Result<String> {
    let names = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
    let versions = names.into_iter().filter_map(|name| Some((name, output_of(Command::new(name).arg("--version"))?)));
    let mut problem = t!(
        "Python {least} or newer is not on the PATH. Install it from https://www.python.org",
        least = dotted(PYTHON)
    );
    for (name, version) in versions.filter(|(_, version)| version_in(version) >= Some(PYTHON)) {
        if output_of(Command::new(name).args(["-c", "import venv, ensurepip"])).is_some() {
            return Ok(name.to_owned());
        }
        problem = t!(
            "{version} lacks its venv module. Install it: `sudo apt install python3-venv` on Debian and Ubuntu",
            version
        );
    }
    Err(anyhow::anyhow!(problem))
}

fn disk(tools: &Tools) -> Result<()> {
    let existing = tools.folder.ancestors().find(|folder| folder.exists());
    let free = existing.and_then(|folder| fs4::available_space(folder).ok()).unwrap_or(u64::MAX);
    let [needed, found] = [SET_UP_BYTES, free].map(|bytes| bytes as f64 / 1e9);
    let folder = tools.folder.display();
    ensure!(
        free >= SET_UP_BYTES,
        t!(
            "the set-up needs {needed} GB at {folder}, and {found} GB is free. Make room, or set TRANSFORMER_STEPS_HOME to a folder on another disk",
            needed,
            folder,
            found = format!("{found:.1}")
        )
    );
    Ok(())
}

pub fn free_port(asked: Option<u16>) -> Result<u16> {
    let (first, last) = asked.map_or((8888, 8988), |port| (port, port));
    let free = (first..=last).find(|&port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok());
    free.with_context(|| t!("port {first} is in use, or closed to this user; choose another with --port", first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_as_numbers() {
        assert!(version_in("rustc 1.100.0-nightly (abc 2027-01-01)") > Some(RUST));
        assert!(version_in("Python 3.9.18") < Some(PYTHON));
        assert_eq!(version_in("Python"), None);
    }
}
