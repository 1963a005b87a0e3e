//! The order of imports in `docs/development.md`. Privacy cannot give sibling modules an order.

use super::*;

const FROM_THE_TOP: &str = "main cli lab classroom process home embedded \
    book plot train store generate translate text models api steps working parts engine config parameters whole_file limits error locale";

/// Each source file's layer and path, and its code without comments.
fn sources() -> Vec<(String, PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut waiting, mut sources) = (vec![root.clone()], Vec::new());
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            waiting.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            let within = path.strip_prefix(root.join("bin/transformer-steps")).or(path.strip_prefix(&root)).unwrap();
            let layer = within.iter().next().unwrap().to_str().unwrap().replace(".rs", "");
            let text = std::fs::read_to_string(&path).unwrap();
            let code: Vec<&str> = text.lines().filter(|line| !line.trim().starts_with("//")).collect();
            sources.push((layer, path, code.join("\n")));
        }
    }
    sources
}

#[test]
fn imports_point_down() {
    let depth = |layer: &str| FROM_THE_TOP.split(' ').position(|known| known == layer);
    // `lib.rs` only re-exports, and the classroom's `crate::` is that of the students' crates.
    for (layer, path, code) in sources().into_iter().filter(|(layer, ..)| layer != "lib" && layer != "classroom") {
        assert!(depth(&layer).is_some(), "give {layer} a place in the list");
        for rest in code.split("crate::").skip(1) {
            let imported: String = rest.chars().take_while(|&c| c.is_ascii_alphabetic() || c == '_').collect();
            // An exported macro is named from the crate's root, wherever it is defined.
            let imported = if code.contains(&format!("macro_rules! {imported} ")) { layer.clone() } else { imported };
            assert!(depth(&imported) >= depth(&layer), "{} imports {imported}", path.display());
        }
    }
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect()
}

/// What `code` takes from its folder: `a` of `super::a::b`, and both of `super::{C, d}`.
fn taken_from_the_folder(code: &str) -> Vec<&str> {
    let names = |rest| match str::strip_prefix(rest, '{') {
        Some(list) => words(list.split('}').next().unwrap()),
        None => words(rest.split([':', ';']).next().unwrap()).into_iter().take(1).collect(),
    };
    code.split("super::").skip(1).flat_map(names).collect()
}

/// A file's own name and those of its public items. Methods are indented, so they do not count.
fn offered<'a>(path: &'a Path, code: &'a str) -> Vec<&'a str> {
    let keywords = ["pub", "crate", "super", "struct", "enum", "trait", "type", "const", "static", "fn"];
    let items = code.lines().filter(|line| line.starts_with("pub"));
    let names = items.filter_map(|line| words(line).into_iter().find(|word| !keywords.contains(word)));
    names.chain(path.file_stem().unwrap().to_str()).collect()
}

#[test]
fn the_files_of_a_folder_import_in_no_circle() {
    let sources = sources();
    let mut imports = Vec::new();
    for (_, path, code) in &sources {
        let taken = taken_from_the_folder(code);
        for (_, other, code) in sources.iter().filter(|(_, other, _)| other != path && other.parent() == path.parent())
        {
            if offered(other, code).iter().any(|name| taken.contains(name)) {
                imports.push((path, other));
            }
        }
    }
    assert!(imports.iter().any(|(from, to)| from.ends_with("steps/encoder.rs") && to.ends_with("steps/dense.rs")));
    // An import of a file that imports nothing is in no circle.
    while let Some(free) = imports.iter().position(|(_, to)| imports.iter().all(|(from, _)| from != to)) {
        imports.swap_remove(free);
    }
    assert!(imports.is_empty(), "these imports lead into a circle: {imports:#?}");
}
