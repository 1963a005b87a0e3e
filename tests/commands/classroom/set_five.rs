//! Set 5 is given and marked only when it is named, so stored homework keeps its marks.

use super::*;

const NOTICE: &str = "answers to set 5 (Language models) were found and not marked. Pass --set 5";

pub fn stored_homework() -> Vec<(String, String)> {
    let stored: BTreeMap<String, String> =
        serde_json::from_str(include_str!("../../fixtures/assignment-1.json")).unwrap();
    Vec::from_iter(stored)
}

fn answers_to_set_5() -> Vec<(String, String)> {
    work(&[])[17..22].to_vec()
}

pub fn numbers(results: &Value) -> Vec<String> {
    let line = |test: &Value| format!("{} {}", test["number"].as_str().unwrap(), test["name"].as_str().unwrap());
    results["tests"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn grading_that_names_no_set_marks_as_the_release_did() {
    let desk = Desk::new();
    desk.hand_in("class/stored", &stored_homework());
    // Its helper module and the function in it have the names of set 5's exercises.
    desk.hand_in("class/stored", &work(&[("project", "use crate::*; use crate::rotary::*; top_p(w, x)")])[..1]);
    let helper = "use crate::Matrix; pub fn top_p(a: &Matrix, b: &Matrix) -> Matrix { a.dot(b) }";
    desk.write("class/stored/src/rotary.rs", helper);
    desk.write("class/stray/src/top_p.rs", "a scratch file");
    let gradebook = "\u{feff}name,id,status,score,out of,project,softmax,alpha,context,attention,multi_head,dense,\
        encoder_block,decoder_block,scaled_scores,positions,causal_weights,layer_norm,residual,softmax_backward,\
        attention_backward,greedy,notes\r\n\
        stored,,graded,40,40,1,3,2,1,3,3,1,2,3,1,2,3,3,2,3,4,3,\r\n\
        stray,,unreadable,,40,,,,,,,,,,,,,,,,,,it holds no exercise file; expected a folder or a zip with files such \
        as src/softmax.rs or answers.py\r\n";
    let before = desk.assignment("grade class --out before").ends(0, &[]);
    assert_eq!(desk.read("before/gradebook.csv"), gradebook);
    assert!(!before.err.contains("set 5"), "{}", before.err);

    // Answers to set 5 change no cell, and the teacher hears of them.
    desk.hand_in("class/stored", &answers_to_set_5()[..2]);
    for (out, flags) in [("after", ""), ("listed", " --assignment class/stored")] {
        desk.assignment(&format!("grade class --out {out}{flags}")).ends(0, &[NOTICE]);
        assert_eq!(desk.read(&format!("{out}/gradebook.csv")), gradebook);
    }
    let ran = desk.assignment("check class/stored").ends(0, &[NOTICE]);
    assert!(ran.out.contains("score: 40 of 40") && ran.out.contains("The finale"), "{}", ran.out);
}

#[test]
fn no_command_includes_it_unasked() {
    let desk = Desk::new();
    desk.assignment("new a").ends(0, &[]);
    let stored = BTreeMap::from_iter(stored_homework());
    assert_eq!(desk.read("a/assignment.toml"), stored["assignment.toml"]);
    assert_eq!(desk.folder.join("a/src").read_dir().unwrap().count(), 17 + 1);
    assert!(desk.assignment("check a").out.contains("score: 0 of 40"));

    desk.assignment("worksheet --out sheets").ends(0, &[]);
    assert_eq!(["Set 4", "Set 5"].map(|set| desk.read("sheets/print-all.html").contains(set)), [true, false]);
    let settings = |line: &str, file: &str| {
        desk.assignment(&format!("{line} --out {file}")).ends(0, &[]);
        let mut zip = zip::ZipArchive::new(std::fs::File::open(desk.folder.join(file)).unwrap()).unwrap();
        std::io::read_to_string(zip.by_name("assignment.toml").unwrap()).unwrap()
    };
    assert_eq!(settings("gradescope", "four.zip"), stored["assignment.toml"]);
    let points = "[points]\nmerge_step = 3\ntop_p = 3\nrotary = 3\ncached_step = 2\ngpt_block = 4\n";
    assert!(settings("gradescope --set 5", "five.zip").ends_with(points));

    for command in ["", "new ", "check ", "grade ", "worksheet ", "gradescope "] {
        assert!(desk.assignment(&format!("{command}--help")).out.contains("5 language models"), "{command}");
    }
    desk.assignment("check a --set 7").ends(2, &["1..=6"]);
}

#[test]
fn once_added_to_a_stored_folder_it_counts_and_does_not_hold_up_the_finale() {
    let desk = Desk::new();
    desk.hand_in("class/one", &stored_homework());
    desk.assignment("new class/one --set 5").ends(0, &[]);
    assert!(desk.read("class/one/set-5.md").contains("| [gpt_block](src/gpt_block.rs) | 18 |"));
    let ran = desk.assignment("check class/one").ends(1, &[]);
    assert!(ran.out.contains("score: 40 of 55") && ran.out.contains("The finale"), "{}", ran.out);
    assert!(!desk.assignment("grade class --out starters").ends(0, &[]).err.contains("set 5"));

    desk.hand_in("class/one", &answers_to_set_5());
    for (out, flags, marks) in
        [("a", "--set 5", "15"), ("b", "--set 1,2,3,4,5", "55"), ("c", "--assignment class/one", "55"), ("d", "", "40")]
    {
        let ran = desk.assignment(format!("grade class --out {out} {flags}").trim()).ends(0, &[]);
        assert_eq!(desk.table(&format!("{out}/gradebook.csv"))[1][2..5], ["graded", marks, marks]);
        assert_eq!(ran.err.contains(NOTICE), flags.is_empty());
    }
}

#[test]
fn a_teachers_exercises_keep_their_names_order_and_numbers() {
    let desk = Desk::new();
    desk.write("a/assignment.toml", "format = 1\n[points]\nproject = 1\nrotary = 3\nscaled = 2");
    for name in ["rotary", "scaled"] {
        let stored = include_str!("../../fixtures/own-exercise-1.json").replace("fn dense", &format!("fn {name}"));
        desk.write(&format!("a/exercises/{name}.json"), stored.replace("times: usize", "top_p: usize"));
    }
    desk.assignment("new b --assignment a").ends(0, &[]);
    assert_eq!(["cached_step", "top_p"].map(|name| desk.folder.join(format!("b/src/{name}.rs")).exists()), [false; 2]);
    let head = "use crate::Matrix; pub fn rotary(table: &Matrix, ids: &[usize], times: usize) -> (Matrix, Matrix)";
    let body = "let x = table.select(ndarray::Axis(1), ids) * times as f32; (crate::softmax(&x), x)";
    desk.write("b/src/rotary.rs", format!("{head} {{ {body} }}"));
    let results = desk.assignment("check b --json").json();
    assert_eq!(numbers(&results), ["1.1 project", "5.1 rotary", "5.2 scaled"]);
    assert_eq!(results["score"], 3.0);

    desk.write("b/assignment.toml", "format = 1\n[points]\ngpt_block = 1\nscaled = 2");
    assert_eq!(numbers(&desk.assignment("check b --json").json()), ["5.1 gpt_block", "6.1 scaled"]);

    // A starter that imports from set 5 needs that set's files beside it.
    let importing =
        desk.read("a/exercises/scaled.json").replacen("use crate::", "use crate::gpt_block; use crate::", 1);
    desk.write("a/exercises/scaled.json", importing);
    desk.assignment("new c --assignment a").ends(0, &[]);
    assert_eq!(feedback(&desk.assignment("check c --json").json(), "scaled"), "not started");
    assert!(desk.read("c/src/lib.rs").contains("mod gpt_block;") && !desk.read("c/assignment.toml").contains("gpt"));
}
