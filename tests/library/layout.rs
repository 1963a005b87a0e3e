//! The import rules of `docs/development.md`.

use super::*;

const FROM_THE_TOP: [&str; 18] = [
    "main",
    "cli",
    "lab",
    "classroom",
    "home",
    "embedded",
    "plot",
    "train",
    "store",
    "translate",
    "text",
    "steps",
    "parts",
    "config",
    "parameters",
    "math",
    "limits",
    "error",
];

/// Each source file's layer and path, and its code without comments.
fn sources() -> Vec<(String, PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut waiting, mut sources) = (vec![root.clone()], Vec::new());
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            waiting.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            let layer = path.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap().replace(".rs", "");
            let text = std::fs::read_to_string(&path).unwrap();
            sources.push((layer, path, text.lines().filter(|line| !line.trim().starts_with("//")).collect()));
        }
    }
    sources
}

#[test]
fn imports_point_down() {
    let depth = |layer: &str| FROM_THE_TOP.iter().position(|known| *known == layer);
    // `lib.rs` only re-exports, and the classroom's `crate::` is that of the students' crates.
    for (layer, path, code) in sources().into_iter().filter(|(layer, ..)| layer != "lib" && layer != "classroom") {
        assert!(depth(&layer).is_some(), "give {layer} a place in the list");
        for rest in code.split("crate::").skip(1) {
            let imported: String = rest.chars().take_while(char::is_ascii_alphabetic).collect();
            assert!(depth(&imported) >= depth(&layer), "{} imports {imported}", path.display());
        }
    }
}

#[test]
fn the_steps_know_nothing_of_files_threads_simd_or_t5() {
    for (_, path, code) in sources().into_iter().filter(|(layer, ..)| layer == "steps") {
        for word in ["std::fs", "std::path", "thread", "simd", "unsafe", "T5"] {
            assert!(!code.contains(word), "{} mentions {word}", path.display());
        }
    }
}
