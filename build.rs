//! Lists the files that the binary embeds: the course that `lab` writes, the assignments, and its own
//! source for the Gradescope autograder.

use std::path::Path;
use std::{env, fs, io};

const FOLDERS: [&str; 8] =
    ["src", "tools", "locales/zh/messages", "models", "notebooks", "docs", "images", "assignments"];
const FILES: [&str; 5] = ["Cargo.toml", "Cargo.lock", "build.rs", "README.md", "README.zh.md"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_LAB").is_none() {
        return Ok(());
    }
    let mut files = Vec::from(FILES.map(String::from));
    // The autograder's copy of the source leaves out the course.
    for folder in FOLDERS.into_iter().filter(|folder| Path::new(folder).exists()) {
        println!("cargo::rerun-if-changed={folder}");
        list(folder, &mut files)?;
    }
    files.sort();
    let entry = |file: &String| {
        format!("({file:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {file:?}))),\n")
    };
    let table = format!("&[\n{}]", files.iter().map(entry).collect::<String>());
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("embedded.rs"), table)
}

fn list(folder: &str, files: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let path = format!("{folder}/{name}");
        match Path::new(&path).is_dir() {
            _ if name.starts_with('.') || name == "__pycache__" => {}
            // Folders that running the notebooks in place leaves behind.
            true if folder.starts_with("notebooks") && path != "notebooks/zh" => {}
            true => list(&path, files)?,
            false => files.push(path),
        }
    }
    Ok(())
}
