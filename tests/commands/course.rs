//! The stored notebooks, and what `lab` checks before it starts. `tests/peers/test_lab.py` runs it for real.

use super::*;

fn text(source: &serde_json::Value) -> String {
    source.as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect()
}

#[test]
fn every_notebook_is_small_and_its_outputs_come_from_its_code() {
    let paths = std::fs::read_dir(repository("notebooks")).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<PathBuf> = paths.filter(|path| path.extension().is_some_and(|ending| ending == "ipynb")).collect();
    assert_eq!(paths.len(), 22);
    for path in paths {
        let (bytes, name) = (std::fs::read(&path).unwrap(), path.file_name().unwrap().to_str().unwrap());
        assert!(
            bytes.len() < if name.starts_with("15") { 2_000_000 } else { 500_000 },
            "{name} has {} bytes",
            bytes.len()
        );
        let notebook: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
        let cells = |kind: &'static str| {
            notebook["cells"].as_array().unwrap().iter().filter(move |cell| cell["cell_type"] == kind)
        };
        let code: Vec<String> = cells("code").map(|cell| text(&cell["source"])).collect();
        for line in code.iter().flat_map(|cell| cell.lines()) {
            assert!(line.chars().count() <= 120, "{name} has a line of over 120 characters: {line}");
        }
        let mend = "its code changed; run `cargo lab . --check --save`";
        assert_eq!(
            notebook["metadata"]["outputs_made_from"],
            crc32fast::hash(code.join("\n").as_bytes()),
            "{name}: {mend}"
        );
        assert!(
            !String::from_utf8_lossy(&bytes).contains("to see it, end the cell"),
            "{name} has a figure that did not show"
        );
        let prose: Vec<String> = cells("markdown").map(|cell| text(&cell["source"])).collect();
        assert!(prose[0].contains(&format!("images/map-{}.svg", &name[..2])), "{name} does not open with its map");
        if name.starts_with("16") {
            let twin = std::fs::read_to_string(repository("notebooks/transformer.py")).unwrap();
            assert!(prose.concat().contains(&twin), "{name} does not show transformer.py as it is");
        }
        for prose in prose {
            assert!(!prose.contains("operatorname"), "{name}: GitHub refuses \\operatorname; write \\mathrm");
            for link in prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
                assert!(
                    link.starts_with("https:") || repository("notebooks").join(link).exists(),
                    "{name} links to {link}"
                );
            }
        }
    }
}

#[test]
fn lab_names_what_is_missing_before_it_writes_anything() {
    let desk = Desk::new();
    finish(desk.command("lab --no-browser").env("PATH", &desk.folder), b"").ends(1, &["rustup.rs", "Python 3.11"]);
    let busy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    desk.run(&format!("lab --port {}", busy.local_addr().unwrap().port())).ends(1, &["in use", "--port"]);
    assert_eq!(std::fs::read_dir(&desk.folder).unwrap().count(), 0);
}
