//! Compiles for a browser.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::source;

const TARGET: &str = "wasm32-unknown-unknown";
/// conda-forge has no WebAssembly library for 1.95.
const CONDA_RUST: &str = "1.96.0";
const EXPORTS: [&str; 4] = ["memory", "message", "answer", "give"];
/// Every draw comes from a seed, so the system's randomness is never asked for.
const FLAGS: &str = "-Ctarget-feature=+simd128\x1f--cfg=getrandom_backend=\"unsupported\"";

/// Of one of the book's crates.
pub fn webassembly(package: &str) -> Result<Vec<u8>> {
    let mut cargo = cargo()?;
    cargo.args(["build", "--locked", "--package", package, "--lib", "--profile", "browser", "--target", TARGET]);
    cargo.args(["--target-dir", "target"]).env("CARGO_ENCODED_RUSTFLAGS", FLAGS).current_dir(source("book"));
    ensure!(cargo.status().context("cannot run cargo")?.success(), "book/{package} did not compile");
    trimmed(&source(format!("book/target/{TARGET}/browser/{package}.wasm")))
}

/// plotters brings in bindings to the whole browser, a megabyte that nothing here calls.
fn trimmed(wasm: &Path) -> Result<Vec<u8>> {
    let mut module = walrus::Module::from_file(wasm)?;
    let unused = module.exports.iter().filter(|export| !EXPORTS.contains(&export.name.as_str()));
    for export in unused.map(walrus::Export::id).collect::<Vec<_>>() {
        module.exports.delete(export);
    }
    let unused = module.imports.iter().filter(|import| import.module != "host");
    for import in unused.map(|import| import.kind.clone()).collect::<Vec<_>>() {
        if let walrus::ImportKind::Function(function) = import {
            module.replace_imported_func(function, |(body, _)| _ = body.unreachable())?;
        }
    }
    module.customs = Default::default();
    walrus::passes::gc::run(&mut module);
    Ok(module.emit_wasm())
}

fn has_target(rustc: &Path) -> bool {
    let output = Command::new(rustc).args(["--print", "target-libdir", "--target", TARGET]).output();
    output.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
}

fn succeeds(command: &mut Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}

/// The user's own, once rustup has given it the target. Where rustup's server is out of reach, conda-forge's.
fn cargo() -> Result<Command> {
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
