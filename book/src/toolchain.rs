//! A cargo that can compile for a browser.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::source;

pub const TARGET: &str = "wasm32-unknown-unknown";
/// conda-forge has no WebAssembly library for 1.95.
const CONDA_RUST: &str = "1.96.0";

fn has_target(rustc: &Path) -> bool {
    let output = Command::new(rustc).args(["--print", "target-libdir", "--target", TARGET]).output();
    output.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
}

fn succeeds(command: &mut Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}

/// The user's own, once rustup has given it the target. Where rustup's server is out of reach, conda-forge's.
pub fn cargo() -> Result<Command> {
    let prefix = source("book/target/conda-rust");
    let bin = prefix.join(if cfg!(windows) { "Library/bin" } else { "bin" });
    if has_target(Path::new("rustc")) {
        return Ok(Command::new("cargo"));
    }
    if !has_target(&bin.join("rustc")) {
        eprintln!("Asking rustup for the target {TARGET}.");
        if succeeds(Command::new("rustup").args(["target", "add", TARGET])) && has_target(Path::new("rustc")) {
            return Ok(Command::new("cargo"));
        }
        eprintln!("It could not be added. Asking micromamba for Rust {CONDA_RUST}, in {} (2 GB).", prefix.display());
        let mut micromamba = Command::new("micromamba");
        micromamba.args(["create", "--yes", "--channel", "conda-forge", "--prefix"]).arg(&prefix);
        ensure!(
            succeeds(micromamba.args([format!("rust={CONDA_RUST}"), format!("rust-std-{TARGET}={CONDA_RUST}")])),
            "the live figures need Rust's target {TARGET}. Run `rustup target add {TARGET}`, with RUSTUP_DIST_SERVER \
             set if you use a mirror; or install micromamba, and run this again"
        );
    }
    let mut cargo = Command::new(bin.join("cargo"));
    cargo.env("RUSTC", bin.join("rustc"));
    Ok(cargo)
}
