//! A teacher's own exercise: the manual's example, from the teacher's folder to the marks.

use super::*;

/// The manual shows each file under a line that is its path.
fn teacher(desk: &Desk) {
    let manual = std::fs::read_to_string(repository("docs/own-exercises.md")).unwrap().replace('\r', "");
    let parts: Vec<&str> = manual.split("```").collect();
    for (before, block) in parts.iter().zip(&parts[1..]).step_by(2) {
        if let Some(path) = before.trim().lines().last().and_then(|line| line.strip_prefix("`homework/")) {
            desk.write(&format!("homework/{}", path.split('`').next().unwrap()), block.split_once('\n').unwrap().1);
        }
    }
}

#[test]
fn students_check_it_without_the_solution_and_the_teacher_grades_with_it() {
    let desk = Desk::new();
    teacher(&desk);
    let solution = desk.read("homework/exercises/rms_norm/solution.rs");
    for student in ["right", "near", "lookup"] {
        desk.assignment(&format!("new class/{student} --assignment homework")).ends(0, &[]);
    }
    let stored = desk.read("class/right/exercises/rms_norm.json");
    assert!(!desk.folder.join("class/right/exercises/rms_norm").exists() && !stored.contains("mean_square"));
    assert!(desk.read("class/right/src/lib.rs").contains("mod rms_norm;"));
    assert!(feedback(&desk.assignment("check class/right --json").json(), "rms_norm") == "not started");
    assert!(desk.assignment("hint rms_norm --assignment class/right").out.starts_with("Hint 1 of 2"));

    desk.write("class/right/src/rms_norm.rs", &solution);
    desk.write("class/near/src/rms_norm.rs", solution.replace("+ eps", ""));
    // This one knows only the answers that students can read.
    let stored: Value = serde_json::from_str(&stored).unwrap();
    let matrix = |rows: &Value| format!("ndarray::arr2(&{rows}).mapv(|z: f64| z as f32)");
    let known =
        |case: &Value| format!("if *x == {} {{ return {} }}", matrix(&case["inputs"][0]), matrix(&case["expected"][0]));
    let known: String = stored["cases"].as_array().unwrap().iter().map(known).collect();
    desk.write(
        "class/lookup/src/rms_norm.rs",
        desk.read("class/lookup/src/rms_norm.rs").replace("todo!()", &(known + "x.clone()")),
    );
    let said = |student: &str| {
        feedback(&desk.assignment(&format!("check class/{student} --json")).json(), "rms_norm").to_owned()
    };
    assert_eq!([said("right"), said("lookup")], ["right"; 2]);
    assert!(["wrong values", "eps = 0.00001", "For a hint, run"].iter().all(|part| said("near").contains(part)));

    desk.assignment("grade class --assignment homework --out out").ends(0, &[]);
    let column =
        Vec::from_iter(desk.table("out/gradebook.csv").into_iter().map(|row| format!("{} {}", row[0], row[6])));
    assert_eq!(column, ["name rms_norm", "lookup 0", "near 0", "right 2"]);

    desk.assignment("gradescope --assignment homework").ends(0, &[]);
    let mut zip = zip::ZipArchive::new(std::fs::File::open(desk.folder.join("autograder.zip")).unwrap()).unwrap();
    zip.extract(desk.folder.join("source")).unwrap();
    assert!(!desk.folder.join("source/exercises/rms_norm").exists());
    let score = |student: &str| {
        desk.assignment(&format!("check class/{student} --assignment source --json")).json()["score"].clone()
    };
    assert_eq!([score("right"), score("lookup")], [2.0, 0.0]);
}

#[test]
fn a_stored_exercise_of_format_1_is_checked_even_under_the_name_of_one_of_ours() {
    let desk = Desk::new();
    desk.write("a/assignment.toml", "format = 1\n[points]\ndense = 3");
    desk.write("a/exercises/dense.json", include_str!("../../fixtures/own-exercise-1.json"));
    let head = "use crate::Matrix; pub fn dense(table: &Matrix, ids: &[usize], times: usize) -> (Matrix, Matrix)";
    let body = "let x = table.select(ndarray::Axis(1), ids) * times as f32; (crate::softmax(&x), x)";
    desk.write("a/src/dense.rs", format!("{head} {{ {body} }}"));
    assert!(desk.assignment("check a").ends(0, &[]).out.contains("score: 3 of 3"));
    desk.write("a/src/dense.rs", format!("{head} {{ {} }}", body.replace("* times as f32", "")));
    assert!(desk.assignment("check a").ends(1, &[]).out.contains("ids: [2, 0]"));
}

#[test]
fn a_fault_in_the_teachers_files_is_named() {
    let faults = [
        ("exercise.toml", "eps = ", "epsilon = ", "case 1: it has no eps"),
        ("exercise.toml", "\"4 x 3\"", "\"4 by 3\"", "not a shape"),
        ("exercise.toml", "\"4 x 3\"", "\"4 x 300\"", "the limit is 32"),
        ("exercise.toml", "\"4 x 3\"", "\"5 x 3\"", "it fails on"),
        ("starter.rs", "eps: f32", "eps: bool", "takes `eps: bool`"),
        (
            "starter.rs",
            "todo!()",
            "x / (x.pow2().mean_axis(ndarray::Axis(0)).unwrap() + eps).sqrt() * gain",
            "passes as it is",
        ),
        ("solution.rs", "+ eps", "- eps", "NaN or infinity"),
        ("solution.rs", "+ eps", "+ epsilon", "solution.rs, line"),
    ];
    for (file, from, to, said) in faults {
        let (desk, file) = (Desk::new(), format!("homework/exercises/rms_norm/{file}"));
        teacher(&desk);
        desk.write(&file, desk.read(&file).replace(from, to));
        desk.assignment("new a --assignment homework").ends(1, &[said]);
        assert!(!desk.folder.join("a").exists());
    }
}
