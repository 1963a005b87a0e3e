//! Which of a student's files is the answer.

use super::*;

type Files<'a> = &'a [(&'a str, &'a [u8])];

#[test]
fn a_projects_own_src_is_marked_or_else_nothing_is() {
    let helped = b"use crate::Matrix; pub fn project(w: &Matrix, x: &Matrix) -> Matrix { crate::util::project(w, x) }";
    let own = b"use crate::Matrix; pub fn project(a: &Matrix, b: &Matrix) -> Matrix { a.dot(b) }";
    // The later of a submission's files is the newer.
    let cases: [(Files, &str); 22] = [
        (&[("src/project.rs", RIGHT), ("backup/project.rs", WRONG)], "1"),
        (&[("hw/src/project.rs", WRONG), ("hw/backup/src/project.rs", RIGHT)], "0"),
        (&[("src/project.rs", RIGHT), ("project.rs", WRONG), ("src/project (1).rs", WRONG)], "1"),
        (&[("src/project.rs", RIGHT), ("src/project.rs.txt", WRONG), ("src/old/project.rs", WRONG)], "1"),
        (&[("src/project/mod.rs", RIGHT)], "1"),
        (&[("src/project.rs", helped), ("src/util.rs", RIGHT), ("backup/src/util.rs", WRONG)], "1"),
        (&[("a/src/project.rs", RIGHT), ("b/src/project.rs", RIGHT)], "1"),
        (&[("project.rs", RIGHT), ("backup/project.rs", WRONG)], "1"),
        (
            &[
                ("hw/src/project.rs", STARTER),
                ("assignments/solutions/project.rs", RIGHT),
                ("src/steps/project.rs", own),
            ],
            "0",
        ),
        (
            &[
                ("answers/project.rs", WRONG),
                ("assignments/solutions/project.rs", RIGHT),
                ("src/steps/project.rs", own),
            ],
            "0",
        ),
        (&[("src/answers/project.rs", own)], "1"),
        (&[("project_old.rs", WRONG), ("project.rs", RIGHT)], "1"),
        (&[("project.rs", RIGHT), ("project - Copy.rs", WRONG)], ""),
        (&[("project.rs", RIGHT), ("project_old.rs", WRONG)], ""),
        (&[("scratch.rs", WRONG), ("answers/project.rs", RIGHT)], ""),
        (&[("src/project.rs", STARTER), ("from-friend/src/project.rs", RIGHT)], ""),
        (&[("hw/src/project.rs", STARTER), ("from-friend/src/project.rs", RIGHT)], ""),
        (&[("project.rs", STARTER), ("from-friend/project.rs", RIGHT)], ""),
        (&[("src/softmax.rs", b""), ("mine/project.rs", RIGHT)], ""),
        (&[("src/project.rs", STARTER), ("solutions/project.rs", own)], ""),
        (&[("a/src/project.rs", RIGHT), ("b/src/project.rs", WRONG)], ""),
        (&[("a/project.rs", WRONG), ("b/project.rs", RIGHT)], ""),
    ];
    let zips = Vec::from_iter((1001..).zip(cases).map(|(id, (files, _))| {
        let dated = files.iter().zip(1..).map(|(&(name, code), day)| (name, day, code));
        (format!("{id}.zip"), zip_of(&Vec::from_iter(dated)))
    }));
    let (desk, roster) = (Desk::new(), String::from_iter((1001..).take(cases.len()).map(|id| format!("Pupil,{id}\n"))));
    desk.grade(&roster, &Vec::from_iter(zips.iter().map(|(name, zip)| (&**name, 9, &zip[..]))), &[]).ends(0, &[]);
    let (gradebook, import) = (desk.table("out/gradebook.csv"), desk.table("out/import.csv"));
    for (((files, mark), row), imported) in cases.iter().zip(&gradebook[1..]).zip(&import[1..]) {
        assert_eq!([&row[3], &imported[2]], [mark; 2], "{row:?}");
        let gives_reason = row[2] == "in doubt" && row[6].contains(files[files.len() - 1].0);
        assert_eq!(gives_reason, mark.is_empty(), "{row:?}");
    }
    assert_eq!(gradebook[1][6], "used src/project.rs, and not backup/project.rs");
}

#[test]
fn neither_the_course_nor_a_backup_in_the_same_attempt_is_the_answer() {
    let (desk, attempt) = (Desk::new(), "HW_bo_attempt_2026-03-01-10-00-00");
    let [answer, backup] = ["project.rs", "project_old.rs"].map(|name| format!("{attempt}_{name}"));
    let course = zip_of(&[("assignments/solutions/project.rs", 1, RIGHT), ("src/steps/project.rs", 1, RIGHT)]);
    desk.grade("", &[("al.zip", 1, &course), (&answer, 1, RIGHT), (&backup, 1, WRONG)], &[]).ends(0, &[]);
    assert_eq!(desk.marks(), ["al=", "bo=1"]);
}

#[test]
fn check_marks_what_cargo_builds() {
    let desk = Desk::new();
    desk.write("assignment.toml", "format = 1\n[points]\nproject = 1");
    for (built, other, score) in [(RIGHT, WRONG, 1.0), (STARTER, RIGHT, 0.0)] {
        desk.write("a.zip", zip_of(&[("src/project.rs", 1, built), ("backup/project.rs", 5, other)]));
        let results = desk.assignment("check a.zip --assignment . --json").json();
        assert!(results["score"] == score && results.to_string().contains("and not backup/project.rs"), "{results}");
    }
}

#[test]
fn a_classmates_folder_beside_ones_own_work_is_left_out() {
    let (desk, roster) = (Desk::new(), "张三,20260001\n李四,20260002");
    for label in ["20260002-李四.zip", "李四_7_assignsubmission_file/a.zip"] {
        for (place, own, mark) in [("src", WRONG, "0"), ("hw/src", RIGHT, "1"), ("src", STARTER, "")] {
            let theirs = if own == RIGHT { WRONG } else { RIGHT };
            let both = zip_of(&[(&format!("{place}/project.rs"), 1, own), ("20260001-张三/src/project.rs", 5, theirs)]);
            desk.grade(roster, &[(label, 9, &both)], &[]).ends(0, &[]);
            assert_eq!(import_marks(&desk), ["", mark], "{label} {place}");
            assert!(desk.read("out/gradebook.csv").contains("labelled for 张三 (20260001)"));
            assert!(!desk.read("out/feedback/002-李四.txt").contains("张三"));
        }
    }
}

fn import_marks(desk: &Desk) -> Vec<String> {
    desk.table("out/import.csv").into_iter().skip(1).filter_map(|mut row| row.pop()).collect()
}
