//! Set 6 is given and marked only when it is named, so homework that was stored with set 5 keeps its marks too.

use super::set_five::{numbers, stored_homework};
use super::*;

const NOTICE: &str = "answers to set 6 (From a pretrained model to an assistant) were found and not marked";
const FIVE_SETS: &str = "--set 1,2,3,4,5";

#[test]
fn a_stored_helper_may_have_one_of_its_names() {
    let desk = Desk::new();
    desk.hand_in("class/one", &stored_homework());
    desk.assignment("new class/one --set 5").ends(0, &[]);
    desk.hand_in("class/one", &work(&[])[17..22]);
    // If ours were in sight, `mixture` would be ambiguous, and `lora.rs` would be an answer and no helper.
    desk.hand_in("class/one", &work(&[("project", "use crate::*; use crate::lora::*; mixture(w, x)")])[..1]);
    let helper = "use crate::Matrix; pub fn mixture(a: &Matrix, b: &Matrix) -> Matrix { a.dot(b) }";
    desk.write("class/one/src/lora.rs", helper);
    for (out, flags, marks) in [("a", "", "40"), ("b", FIVE_SETS, "55"), ("c", "--assignment class/one", "55")] {
        let ran = desk.assignment(format!("grade class --out {out} {flags}").trim()).ends(0, &[]);
        assert_eq!(desk.table(&format!("{out}/gradebook.csv"))[1][2..5], ["graded", marks, marks]);
        assert!(!ran.err.contains("set 6"), "{}", ran.err);
    }

    // Answers to set 6 change no cell, and the teacher and the student hear of them.
    desk.hand_in("class/one", &work(&[])[22..24]);
    desk.assignment(&format!("grade class --out d {FIVE_SETS}")).ends(0, &[NOTICE]);
    assert_eq!(desk.read("d/gradebook.csv"), desk.read("b/gradebook.csv"));
    assert!(desk.assignment("check class/one").ends(0, &[NOTICE]).out.contains("score: 55 of 55"));
}

#[test]
fn once_added_to_a_stored_folder_it_counts_without_set_5() {
    let desk = Desk::new();
    desk.hand_in("a", &stored_homework());
    desk.assignment("new a --set 6").ends(0, &[]);
    assert!(desk.read("a/set-6.md").contains("| [mixture](src/mixture.rs) | 25 |"));
    let ran = desk.assignment("check a").ends(1, &[]);
    assert!(ran.out.contains("score: 40 of 60") && ran.out.contains("The finale"), "{}", ran.out);
    desk.hand_in("a", &work(&[])[22..]);
    assert!(desk.assignment("check a").ends(0, &[]).out.contains("score: 60 of 60"));
}

#[test]
fn a_teachers_exercises_keep_their_names_and_the_number_6() {
    let desk = Desk::new();
    let points = "format = 1\n[points]\ngpt_block = 1\nlora = 3\nquantise = 2\nbefore = 1\n";
    desk.write("a/assignment.toml", points);
    let (own, body) = (["before", "lora", "quantise"], "let x = table.select(ndarray::Axis(1), ids) * times as f32;");
    for name in own {
        let stored = include_str!("../../fixtures/own-exercise-1.json").replace("fn dense", &format!("fn {name}"));
        desk.write(&format!("a/exercises/{name}.json"), stored);
    }
    desk.assignment("new b --assignment a").ends(0, &[]);
    assert!(desk.folder.join("b/src/rotary.rs").exists() && !desk.folder.join("b/src/mixture.rs").exists());
    for name in own {
        let head = format!("pub fn {name}(table: &Matrix, ids: &[usize], times: usize) -> (Matrix, Matrix)");
        desk.write(&format!("b/src/{name}.rs"), format!("use crate::*; {head} {{ {body} (softmax(&x), x) }}"));
    }
    let results = desk.assignment("check b --json").json();
    assert_eq!(numbers(&results), ["5.1 gpt_block", "6.1 before", "6.2 lora", "6.3 quantise"]);
    assert_eq!(results["score"], 6.0);

    // Beside set 6 they move on by one, and are still the teacher's.
    desk.write("b/assignment.toml", format!("{points}mixture = 1"));
    desk.hand_in("b", &work(&[])[29..]);
    let results = desk.assignment("check b --json").json();
    assert_eq!(numbers(&results), ["5.1 gpt_block", "6.1 mixture", "7.1 before", "7.2 lora", "7.3 quantise"]);
    assert_eq!(results["score"], 7.0);
}
