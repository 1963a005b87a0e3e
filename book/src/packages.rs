//! What other programs make for the book. `book/packages/` pins CodeMirror, Pyodide and NumPy by their hashes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{copy, list, read, source, write};

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
const MODULES: &str = "book/packages/node_modules";
/// What Pyodide calls itself to pip.
const PLATFORM: [&str; 4] = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"];
const NOTICE: &str = "Pyodide, unchanged, is under the Mozilla Public License 2.0; its source is at \
    https://github.com/pyodide/pyodide.\nIt holds Python, under the Python Software Foundation License.\n\
    NumPy's licences are inside its .whl file, which is a zip.\neditor.js is made of the packages below.\n";

fn run(program: &str, arguments: &[&str], mend: &str) -> Result<()> {
    let done = Command::new(program).args(arguments).current_dir(source("book/packages")).output();
    let done = done.with_context(|| format!("cannot run {program}. {mend}"))?;
    ensure!(done.status.success(), "{program} failed. {mend}\n{}", String::from_utf8_lossy(&done.stderr));
    Ok(())
}

fn numpy() -> Result<PathBuf> {
    let pinned = read("book/packages/numpy.txt")?;
    let folder = format!("book/target/numpy-{}", pinned.rsplit(':').next().unwrap_or_default().trim());
    if list(&folder, ".whl").unwrap_or_default().is_empty() {
        let download =
            ["-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--require-hashes", "-r", "numpy.txt"];
        run(
            if cfg!(windows) { "python" } else { "python3" },
            &[&download[..], &PLATFORM, &["--dest", &format!("../../{folder}")]].concat(),
            "The exercises' NumPy is fetched with Python's pip. Behind a mirror, set PIP_INDEX_URL.",
        )?;
    }
    Ok(list(&folder, ".whl")?.pop().context("pip left no NumPy")?.into())
}

/// Shortens a script, with the esbuild that [`fetch`] installs.
pub fn minify(script: &Path) -> Result<()> {
    let (path, out) = (script.to_string_lossy(), format!("--outfile={}", script.display()));
    let esbuild = ["exec", "--no", "--", "esbuild", "--minify", "--charset=utf8", "--allow-overwrite"];
    run(NPM, &[&esbuild[..], &[&path, &out]].concat(), "The scripts are shortened with Node.js's npm.")
}

/// The repository's last commit as a zip, for a reader who cannot reach the repository.
pub fn archive(zip: &Path) -> Result<()> {
    let archive = ["-C", "../..", "archive", "--prefix=transformer-steps/", "--output", &zip.to_string_lossy(), "HEAD"];
    run("git", &archive, "The book offers the course as a zip, which git makes. Build the book in a clone.")
}

/// Returns the names of the files that Python is loaded from.
pub fn fetch(out: &Path) -> Result<Vec<String>> {
    let mend =
        "The exercises' editor and Python are fetched with Node.js's npm. Behind a mirror, set npm_config_registry.";
    run(NPM, &["ci", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"], mend)?;
    let bundle =
        ["exec", "--no", "--", "esbuild", "editor.js", "--bundle", "--minify", "--format=esm", "--target=es2020"];
    run(NPM, &[&bundle[..], &["--outfile=../target/editor.js"]].concat(), mend)?;
    copy("book/target/editor.js", &out.join("editor.js"))?;

    let mut notice = NOTICE.to_owned();
    let lock: serde_json::Value = serde_json::from_str(&read("book/packages/package-lock.json")?)?;
    for package in lock["packages"].as_object().into_iter().flat_map(|packages| packages.keys()) {
        if let Ok(licence) = fs::read_to_string(source(format!("book/packages/{package}/LICENSE"))) {
            notice += &format!("\n== {}\n\n{licence}", package.trim_start_matches("node_modules/"));
        }
    }
    write(&out.join("licences.txt"), notice)?;

    // Many servers do not know that `.mjs` is JavaScript, and a browser then refuses it.
    for script in ["pyodide", "pyodide.asm"] {
        copy(&format!("{MODULES}/pyodide/{script}.mjs"), &out.join(format!("{script}.js")))?;
    }
    let data = ["pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json"];
    let data = data.map(|name| PathBuf::from(format!("{MODULES}/pyodide/{name}")));
    let serve = |path: PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        copy(&path.to_string_lossy(), &out.join(&name)).map(|()| name)
    };
    data.into_iter().chain([numpy()?]).map(serve).collect()
}
