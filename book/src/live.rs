//! The folder `live/`, which the editions share: the WebAssembly, its scripts, and the files that it asks for.

use std::path::Path;

use anyhow::Result;

use crate::locale::{EDITIONS, with_words};
use crate::{copy, list, packages, read, toolchain, write};

/// The explorer's views, which the figures share.
const VIEWS: [&str; 5] = ["types", "dom", "guide", "arithmetic", "picture"];

pub fn build(out: &Path) -> Result<()> {
    write(&out.join("live.wasm"), toolchain::webassembly("live")?)?;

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
        let path = out.join(format!("figures-{}.js", language.code()));
        write(&path, language.during(|| with_words(&script)))?;
        packages::minify(&path)?;
    }
    copy("book/scripts/worker.js", &out.join("worker.js"))?;

    for path in [list("models/zh-en", "")?, list("models/en-zh", "")?, list("book/data", "")?].concat() {
        copy(&path, &out.join(path.trim_start_matches("book/")))?;
    }
    Ok(())
}
