//! The course folder's `Cargo.toml`: this package's own, cut down to the library.

use anyhow::{Context, Result};
use toml::{Table, Value};

const HEADING: &str =
    "# The library alone, for the notebooks. Change a file in src/, and the next kernel builds your version.";

/// `cargo package` spells a manifest differently, and both spellings must give the same course.
pub fn of_the_library(manifest: &str) -> Result<String> {
    let whole: Table = manifest.parse()?;
    let section = |name| whole.get(name).and_then(Value::as_table).cloned().context("Cargo.toml lacks a section");
    let (mut package, mut features) = (section("package")?, section("features")?);
    package.retain(|key, _| ["name", "version", "edition"].contains(&key));
    features.retain(|name, _| !["default", "cli", "lab"].contains(&name));
    let wanted: Vec<&str> = features.values().filter_map(Value::as_array).flatten().filter_map(Value::as_str).collect();
    let mut lists = vec![("dependencies".to_owned(), section("dependencies")?)];
    for (system, own) in section("target").unwrap_or_default() {
        let list = own.get("dependencies").and_then(Value::as_table).cloned().unwrap_or_default();
        lists.push((format!("target.'{system}'.dependencies"), list));
    }

    let line = |(key, value): (&String, &Value)| match value.as_table() {
        Some(table) if table.len() == 1 && table.contains_key("version") => format!("{key} = {}\n", table["version"]),
        _ => format!("{key} = {value}\n"),
    };
    let lines = |table: &Table| table.iter().map(line).collect::<String>();
    let mut text =
        format!("{HEADING}\n[package]\n{}\n[workspace]\n\n[features]\n{}", lines(&package), lines(&features));
    for (heading, mut list) in lists {
        list.retain(|name, how| how.get("optional").is_none() || wanted.contains(&format!("dep:{name}").as_str()));
        if !list.is_empty() {
            text += &format!("\n[{heading}]\n{}", lines(&list));
        }
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_library_needs_is_left_however_it_is_spelt() {
        let top = "package = { name = 'a', version = '1.0.0', edition = '2024', readme = 'README.md' }
            bin = [{ name = 'a' }]
            features = { default = ['cli'], cli = ['corpus', 'dep:clap'], corpus = ['dep:csv'] }
            dev-dependencies.tempfile = '3'
            dependencies.clap = { version = '4', optional = true }
            dependencies.csv = { version = '1', optional = true }\n";
        let typed = of_the_library(&format!("{top}dependencies.ndarray = '0.17'")).unwrap();
        assert_eq!(typed, of_the_library(&format!("{top}dependencies.ndarray.version = '0.17'")).unwrap());
        let right = "package = { name = 'a', version = '1.0.0', edition = '2024' }
            workspace = {}
            features.corpus = ['dep:csv']
            dependencies = { csv = { version = '1', optional = true }, ndarray = '0.17' }";
        assert_eq!(typed.parse::<Table>().unwrap(), right.parse().unwrap());
    }

    #[test]
    fn cargo_accepts_the_course_s_manifest_with_each_system_s_own_crates() {
        let (folder, text) = (tempfile::tempdir().unwrap(), of_the_library(include_str!("../../Cargo.toml")).unwrap());
        assert!(text.contains("[target.'cfg(windows)'.dependencies]") && !text.contains("landlock"), "{text}");
        std::fs::write(folder.path().join("Cargo.toml"), text + "[lib]\npath = 'lib.rs'").unwrap();
        let mut cargo = std::process::Command::new(env!("CARGO"));
        let read = cargo.args(["metadata", "--no-deps", "--offline"]).current_dir(&folder).output().unwrap();
        assert!(read.status.success(), "{}", String::from_utf8_lossy(&read.stderr));
    }
}
