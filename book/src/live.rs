//! The folder `live/`, which the editions share: the WebAssembly, its scripts, and the files that it asks for.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::locale::{EDITIONS, with_words};
use crate::toolchain::{self, TARGET};
use crate::{copy, list, read, source, write};

/// The explorer's views, which the figures share.
const VIEWS: [&str; 5] = ["types", "dom", "guide", "arithmetic", "picture"];
const EXPORTS: [&str; 4] = ["memory", "message", "answer", "give"];
/// Every draw comes from a seed, so the system's randomness is never asked for.
const FLAGS: &str = "-Ctarget-feature=+simd128\x1f--cfg=getrandom_backend=\"unsupported\"";

/// plotters brings in bindings to the whole browser, a megabyte that nothing here calls.
fn trimmed(wasm: &Path) -> Result<Vec<u8>> {
    let mut module = walrus::Module::from_file(wasm)?;
    let unused = module.exports.iter().filter(|export| !EXPORTS.contains(&export.name.as_str()));
    for export in unused.map(walrus::Export::id).collect::<Vec<_>>() {
        module.exports.delete(export);
    }
    for import in module.imports.iter().map(|import| import.kind.clone()).collect::<Vec<_>>() {
        if let walrus::ImportKind::Function(function) = import {
            module.replace_imported_func(function, |(body, _)| _ = body.unreachable())?;
        }
    }
    module.customs = Default::default();
    walrus::passes::gc::run(&mut module);
    Ok(module.emit_wasm())
}

pub fn build(out: &Path) -> Result<()> {
    let mut cargo = toolchain::cargo()?;
    cargo.args(["build", "--locked", "--package", "live", "--lib", "--profile", "browser", "--target", TARGET]);
    cargo.args(["--target-dir", "target"]).env("CARGO_ENCODED_RUSTFLAGS", FLAGS).current_dir(source("book"));
    ensure!(cargo.status().context("cannot run cargo")?.success(), "the live figures did not compile");
    write(&out.join("live.wasm"), trimmed(&source(format!("book/target/{TARGET}/browser/live.wasm")))?)?;

    let mut scripts = Vec::from(VIEWS.map(|name| format!("src/plot/explorer/{name}.js")));
    let mut figures = list("book/scripts/figures", ".js")?;
    // The others need their words as they load.
    figures.sort_by_key(|path| !path.ends_with("/words.js"));
    scripts.extend(figures);
    scripts.push("book/scripts/element.js".into());
    let script = scripts.iter().map(|path| read(path)).collect::<Result<String>>()?;
    let style = read("src/plot/explorer/style.css")? + &read("book/theme/figures.css")?;
    let script = format!("(() => {{\n{}}})();\n", script.replace("/* styles */", &style));
    for language in EDITIONS {
        write(&out.join(format!("figures-{}.js", language.code())), language.during(|| with_words(&script)))?;
    }
    copy("book/scripts/worker.js", &out.join("worker.js"))?;

    for path in [list("models/zh-en", "")?, list("models/en-zh", "")?, list("book/data", "")?].concat() {
        copy(&path, &out.join(path.trim_start_matches("book/")))?;
    }
    Ok(())
}
