//! The stored notebooks, and what `lab` checks before it starts. `tests/peers/test_lab.py` runs it for real.

use super::*;

fn text(source: &serde_json::Value) -> String {
    source.as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect()
}

fn notebooks(folder: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut paths = Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|ending| ending == "ipynb")));
    assert_eq!(paths.len(), 26);
    paths.sort();
    paths
}

#[test]
fn every_notebook_is_small_and_its_outputs_come_from_its_code() {
    for path in [notebooks("notebooks"), notebooks("notebooks/zh")].concat() {
        let is_chinese = path.parent().unwrap().ends_with("zh");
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
        let language = if is_chinese { "zh" } else { "en" };
        let mend = format!("its code changed; run `cargo lab . --language {language} --check --save`");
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
        assert!(prose[0].contains(&format!("/map-{}.svg", &name[..2])), "{name} does not open with its map");
        if name.starts_with("16") && !is_chinese {
            let twin = std::fs::read_to_string(repository("notebooks/transformer.py")).unwrap();
            assert!(prose.concat().contains(&twin), "{name} does not show transformer.py as it is");
        }
        for prose in prose {
            assert!(!prose.contains("operatorname"), "{name}: GitHub refuses \\operatorname; write \\mathrm");
            for link in prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
                assert!(link.starts_with("https:") || path.with_file_name(link).exists(), "{name} links to {link}");
            }
        }
    }
}

#[test]
fn lab_names_what_is_missing_in_chinese() {
    let desk = Desk::new();
    let run = finish(desk.command("lab --no-browser --language zh").env("PATH", &desk.folder), b"");
    run.ends(1, &["错误：实验环境还不能启动", "PATH 里没有 Python 3.11"]);
    desk.run("lab --language fr").ends(2, &["en (English) and zh (简体中文)"]);
}

#[test]
fn explain_draws_in_the_language_that_is_asked_for() {
    let desk = Desk::new();
    for (flag, label, other) in
        [("", "cross attention", "交叉注意力"), (" --language zh", "交叉注意力", "cross attention")]
    {
        desk.run(&format!("explain 她喝茶。 --out head.svg{flag}")).ends(0, &[]);
        let svg = std::fs::read_to_string(desk.folder.join("head.svg")).unwrap();
        assert!(svg.contains(label) && !svg.contains(other), "{svg}");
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
