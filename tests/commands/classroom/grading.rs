//! `grade`: exports as the platforms and the students make them.

use super::*;

fn zipped(folder: &str, files: &[(String, String)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let clutter = [("__MACOSX/src/softmax.rs".into(), "\0".into()), ("target/src/softmax.rs".into(), String::new())];
    for (name, code) in files.iter().chain(&clutter) {
        zip.start_file(format!("{folder}/{name}"), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(code.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_mock_class_is_graded_correctly() {
    let desk = Desk::new();
    let solution = repository("assignments/solutions/softmax.rs");
    let borrowed = format!("#[path = {solution:?}] mod theirs; theirs::softmax(scores)");
    // 320 MB, asked for and not written: on a busy machine, writing it would reach the time limit first.
    let hog = "std::hint::black_box([1 << 24; 20].map(Vec::<u8>::with_capacity)); scores.to_owned()";
    // Each loses the 3 points of softmax, of set 1's 10, and nothing else.
    let misbehaving = [
        ("typo", "let = ;", "does not compile"),
        ("brace", "if true {", "does not compile"),
        ("hang", "loop {}", "too slow"),
        ("panic", "panic!(\"oh no\")", "oh no"),
        ("hog", hog, "too much memory"),
        ("flood", "loop { println!(\"{:9999}\", 1) }", "too much output"),
        ("deep", "softmax(scores)", "stack overflow"),
        ("library", "transformer_steps::steps::softmax(scores).unwrap()", "does not compile"),
        ("harness", "crate::softmax(scores)", "only earlier exercises"),
        ("borrower", &borrowed, "another file"),
        ("faker", "println!(\"score: 10 of 10\"); std::process::exit(0)", "stopped early"),
    ];
    for (name, body, _) in misbehaving {
        desk.hand_in(&format!("class/{name}"), &work(&[("softmax", body)]));
    }
    desk.write("class/faker/assignment.toml", "format = 1\n[points]\nproject = 100");
    desk.write("class/faker/build.rs", "fn main() { panic!() }");
    desk.write("class/faker/src/lib.rs", "compile_error!(\"never read\");");
    desk.write("class/张三_1001_assignsubmission_file/作业.zip", zipped("a/b", &work(&[])));
    desk.write("class/again.zip", zipped("a", &work(&[])));
    desk.write("class/again (2).zip", zipped("a", &work(&[("alpha", "k.t().dot(q)")])));
    desk.write("class/=1+1.zip", zipped("a", &work(&[("alpha", "k.t().dot(q)")])));
    desk.write("class/broken.zip", "PK");
    desk.write("class/essay.pdf", "%PDF");
    // A zip made on Chinese Windows: 李四 in GBK, where the placeholder was.
    let mut export = zipped("NAME", &work(&[]));
    while let Some(at) = export.windows(4).position(|bytes| bytes == b"NAME") {
        export[at..at + 4].copy_from_slice(b"\xc0\xee\xcb\xc4");
    }
    desk.write("export.zip", export);
    assert!(desk.assignment("grade export.zip --set 1 --out gbk").out.starts_with("1 of 1 graded"));
    assert!(desk.read("gbk/gradebook.csv").contains("\r\n李四,,graded,10,10,"));

    let names = misbehaving.map(|(name, ..)| format!("{name},\n")).concat();
    desk.write("roster.csv", format!("name,id\n{names}张三,1001\nagain,\nbroken,\nessay,\nabsent,007\n"));
    let grade = |out: &str| desk.assignment(&format!("grade class --roster roster.csv --set 1 --out {out}"));
    assert!(grade("one").ends(0, &[]).out.contains("absent: missing"));
    let gradebook = desk.read("one/gradebook.csv");
    let rows = [
        "\u{feff}name,id,status,score,out of,project,softmax,alpha,context,attention,notes\r\n",
        "张三,1001,graded,10,10,1,3,2,1,3,\r\n",
        "again,,\"graded, see notes\",8,10,1,3,0,1,3,",
        "graded again (2).zip, and not again.zip\"\r\nbroken",
        "broken,,unreadable,,10,,,,,,broken.zip cannot be read",
        "essay,,unreadable,,10,",
        "absent,'007,missing,,10,",
        "\n'=1+1,,\"graded, see notes\",8,10,1,3,0,1,3,\"matches no single student",
    ];
    rows.iter().for_each(|row| assert!(gradebook.contains(row), "{row} is not in:\n{gradebook}"));
    for (number, (name, _, reason)) in (1..).zip(misbehaving) {
        assert_eq!(desk.table("one/gradebook.csv")[number][3..10], ["7", "10", "1", "0", "2", "1", "3"], "{name}");
        let feedback = desk.read(&format!("one/feedback/{number:03}-{name}.txt"));
        assert!(feedback.contains(reason), "{feedback}");
    }
    assert!(desk.read("one/mistakes.csv").contains("2,alpha,softmax missing"));
    grade("one").ends(1, &["--overwrite"]);
    grade("two").ends(0, &[]);
    assert_eq!(desk.read("two/gradebook.csv"), gradebook);
}

#[test]
fn a_label_is_credited_only_if_it_fits_one_student_alone() {
    let roster = "Class list\n学号/工号,姓名,username\n20260001,张三,zs\n20260002,李四,\n1001,王伟,\n1002,王伟,\n1003,王伟明,\n\
                  2001,Ann Lee,alee\n2002,Maria Garcia Lopez,mgl\n2003,Jiang An,\n2004,Bo Li,li\n2005,José Peña,a_pena\n";
    let labels = [
        ("20260001-张三", "20260001"),
        ("计算机学院-1班-20260001-张三", "20260001"),
        ("1班张三的第2次作业（1）", "20260001"),
        ("zhangsan20260001", "20260001"),
        ("三 张_8801_assignsubmission_file", "20260001"),
        ("王伟_1002", "1002"),
        ("王伟明作业1", "1003"),
        ("LEE, ann_my own thing_v2", "2001"),
        ("Ann Lee_2002_assignsubmission_file", "2001"),
        ("leeann_2002_990001_homework", "2001"),
        ("garcialopezmaria_77_990001_2001", "2002"),
        ("HW1_mgl_attempt_2026-03-01-10-00-00_Ann Lee", "2002"),
        ("作业_1_a_pena_尝试_2026-03-01-10-00-00_a", "2005"),
        ("jose\u{301} pen\u{303}a", "2005"),
        ("20260001-深度学习", "20260001"),
        ("20260001hw1", "20260001"),
        ("AnnLeeHW1", "2001"),
        ("Bo_Li_20260301", "2004"),
        ("2005-Jose Pena", "2005"),
        ("Mary_Ann-Lee", ""),
        ("20269999-张三丰", ""),
        ("20260001-张三丰", ""),
        ("20269999-张三", ""),
        ("20260002-张三", ""),
        ("20260001-20260002", ""),
        ("20260001-赵六", ""),
        ("张三_20269999_20260301_homework", ""),
        ("王伟", ""),
        ("王伟_1002_assignsubmission_file", ""),
        ("Mary Ann Lee", ""),
        ("Ann Lee-Smith", ""),
        ("Ann Lee and Bo Li", ""),
        ("2001 Tom Stone", ""),
        ("Jian Gan", ""),
        ("Wei Li", ""),
        ("alee2-Ann Lee", ""),
        ("nobody_2001_990001_Ann Lee", ""),
        ("HW1_alee2_attempt_2026-03-01-10-00-00_Ann Lee", ""),
    ];
    let desk = Desk::new();
    for (label, id) in labels {
        // Nothing needs compiling to see whose it is.
        desk.grade(roster, &[(&format!("{label}.zip"), 1, &zip_of(&[("a.pdf", 1, b"")]))], &[]).ends(0, &[]);
        assert_eq!(desk.table("out/received.csv")[1][2], id, "{label}");
        assert_eq!(desk.read("out/gradebook.csv").contains("nobody is credited"), id.is_empty(), "{label}");
    }
}

#[test]
fn a_name_that_other_work_disputes_credits_nobody() {
    let (desk, work) = (Desk::new(), homework(1, RIGHT));
    let export = [
        ("Ann Lee_11_assignsubmission_file/a.zip", 1, &work[..]),
        ("Ann Lee_12_assignsubmission_file/a.zip", 1, &work),
        ("张三.zip", 1, &work),
        ("20269999-张三.zip", 1, &work),
        ("李四/王五_project.rs", 1, RIGHT),
        ("1班/赵六.zip", 1, &work),
        ("2班/赵六.zip", 1, &work),
    ];
    desk.grade("Ann Lee,\n张三,20260001\n李四,\n王五,\n赵六,", &export, &[]).ends(0, &[]);
    assert_eq!(desk.marks()[..5], ["Ann Lee=", "张三=", "李四=", "王五=", "赵六="]);
    assert!(desk.notes("王五").contains("李四 may be theirs"));
    assert_eq!(desk.marks().len(), 5 + 7);
}

#[test]
fn uploads_are_read_as_a_teacher_would_read_them() {
    let (desk, right, wrong) = (Desk::new(), homework(5, RIGHT), homework(1, WRONG));
    let beside = zip_of(&[("src/project.rs", 9, STARTER), ("homework/src/project.rs", 5, RIGHT)]);
    let solutions = zip_of(&[("src/project.rs", 1, STARTER), ("course/solutions/project.rs", 5, RIGHT)]);
    let helped = b"use crate::Matrix; pub fn project(w: &Matrix, x: &Matrix) -> Matrix { crate::util::project(w, x) }";
    let export = [
        ("all/1班/loose_1_901_project-1.rs", 1, &helped[..]),
        ("all/1班/loose_1_902_util.rs", 1, RIGHT),
        ("all/1班/loose_1_903_report.pdf", 1, b"%PDF"),
        ("all/1班/again_2_904_homework (2).zip", 1, &wrong),
        ("all/1班/again_2_905_homework-1.zip", 1, &right),
        ("all/night/beside.zip", 1, &beside),
        ("all/night/starter.zip", 1, &solutions),
        ("all/night/typed_project.rs", 1, RIGHT),
        ("all/night/newer (2).zip", 1, &wrong),
        ("all/night/newer.zip", 1, &right),
        ("all/night/rar.zip", 1, &zip_of(&[("homework.rar", 1, b"Rar!")])),
        ("all/night/renamed.zip", 1, b"Rar!\x1a\x07\x01\x00"),
        ("all/small/HW 1_x9_attempt_2026-03-02-09-00-00.txt", 9, b"Name: Re Ceipt (x9)\r\nAssignment: HW 1"),
        ("all/small/HW 1_x9_attempt_2026-03-02-09-00-00_my answer.rs", 9, RIGHT),
    ];
    let names = ["loose", "again", "beside", "starter", "typed", "newer", "rar", "renamed", "Re Ceipt"];
    desk.grade(&names.join("\n"), &export, &[]).ends(0, &[]);
    let marks = ["loose=1", "again=1", "beside=", "starter=0", "typed=1", "newer=1", "rar=", "renamed=", "Re Ceipt=1"];
    assert_eq!(desk.marks(), marks);
    assert_eq!(["loose", "typed", "Re Ceipt"].map(|name| desk.notes(name)), [""; 3]);
    assert!(desk.notes("again").contains("and not all/1班/again_2_904_homework (2).zip"));
    assert!(
        ["rar", "renamed"]
            .iter()
            .all(|name| desk.notes(name).contains("RAR archive, and only zips are opened; unpack"))
    );

    let numbered =
        ["1班/a (10).zip", "1班/a (2).zip", "1班/b-1.zip", "1班/b.zip", "2班/student-1.zip", "2班/student-2.zip"];
    let (right, wrong) = (homework(1, RIGHT), homework(1, WRONG));
    let export =
        Vec::from_iter(numbered.into_iter().zip([&right, &wrong].repeat(3)).map(|(name, zip)| (name, 1, &zip[..])));
    desk.grade("", &export, &[]).ends(0, &[]);
    assert_eq!(desk.marks(), ["a=1", "b=0", "b-1=1", "student-1=1", "student-2=0"]);
}

#[test]
fn the_newest_answer_counts_under_whatever_name() {
    let (desk, old, new) = (Desk::new(), homework(1, WRONG), homework(5, RIGHT));
    let beside = |old: &[u8], name: &str| zip_of(&[("hw/src/project.rs", 1, old), (name, 5, RIGHT)]);
    let helped = b"use crate::Matrix; pub fn project(w: &Matrix, x: &Matrix) -> Matrix { crate::util::project(w, x) }";
    let export = [
        ("a_1_901_project.rs", 9, WRONG),
        ("a_1_902_my_answer.rs", 9, RIGHT),
        ("b.zip", 9, &beside(STARTER, "hw/src/project(1).rs")),
        ("c.zip", 9, &beside(WRONG, "修改后/project.rs")),
        ("d.zip", 9, &old),
        ("late/d.zip", 9, &new),
        ("e_v2.zip", 9, &old),
        ("e_最终版.zip", 9, &new),
        ("f.zip", 9, &homework(5, WRONG)),
        ("f_v2.zip", 9, &homework(1, RIGHT)),
        ("20260001-张三_project.rs", 9, helped),
        ("20260001-张三_util.rs", 9, RIGHT),
        ("李四/作业/第一题.rs", 9, RIGHT),
    ];
    desk.grade("学号 姓名\na\nb\nc\nd\ne\nf\n20260001 张三\n李四", &export, &[]).ends(0, &[]);
    assert_eq!(desk.marks(), ["a=1", "b=", "c=", "d=1", "e=1", "f=1", "张三=1", "李四=1"]);
    assert!(["a", "d", "e", "f"].iter().all(|name| desk.notes(name).contains(", and not ")));
}

#[test]
fn late_work_is_flagged_and_loses_nothing() {
    let (desk, early, late) = (Desk::new(), homework(1, RIGHT), homework(5, RIGHT));
    // Every file has the date of the download, the 9th.
    let export = [
        ("early_1_901_a.zip", 9, &early[..]),
        ("loose_2_902_project.rs", 9, RIGHT),
        ("marked_LATE_3_903_a.zip", 9, &early),
        ("edited.zip", 9, &late),
        ("HW_stamped_attempt_2026-03-04-00-00-01_a.zip", 9, &early),
        ("HW_just_attempt_2026-03-03-23-59-30_a.zip", 9, &early),
        ("undated/project.rs", 9, RIGHT),
    ];
    desk.grade("", &export, &["--due", "2026-03-03 23:59"]).ends(0, &[]);
    assert!(desk.marks().iter().all(|mark| mark.ends_with("=1")));
    assert_eq!(
        ["early_1", "loose_2", "just", "marked_3", "edited", "stamped", "undated"].map(|name| desk.notes(name)),
        [
            "",
            "",
            "",
            "late, by the platform's own marker",
            "late: 2026-03-05 10:00, by its last edit",
            "late: 2026-03-04 00:00, by the platform's label",
            "may be late: its only date is the export's own, 2026-03-09 10:00",
        ]
    );
    assert_eq!(
        desk.table("out/received.csv")[1],
        ["early_1_901_a.zip", "early_1", "", "2026-03-01 10:00", "its last edit", "", "yes"]
    );
    desk.grade("", &export, &["--due", "03/04/2026"]).ends(2, &["the year comes first"]);
}

#[test]
fn identical_answers_get_a_note_that_only_the_teacher_sees() {
    let long = "use crate::Matrix; pub fn project(w: &Matrix, x: &Matrix) -> Matrix {
        let mut k = Matrix::zeros((w.nrows(), x.ncols()));
        for ((i, j), entry) in k.indexed_iter_mut() { for r in 0..x.nrows() { *entry += w[[i, r]] * x[[r, j]]; } } k }";
    let (relaid, other) = (long.replace(" { ", " { // mine\n"), long.replace("k", "keys"));
    let answers = [long.as_bytes(), relaid.as_bytes(), other.as_bytes(), RIGHT, RIGHT, STARTER, STARTER];
    let names = ["Ann", "Bo", "c", "d", "e", "f", "g"];
    let paths = names.map(|name| format!("{name}/src/project.rs"));
    let desk = Desk::new();
    desk.grade("", &Vec::from_iter(paths.iter().zip(answers).map(|(path, code)| (&**path, 1, code))), &[]).ends(0, &[]);
    let notes =
        ["project: identical to the answer of Bo", "project: identical to the answer of Ann", "", "", "", "", ""];
    assert_eq!(names.map(|name| desk.notes(name)), notes);
    assert_eq!(desk.marks()[..2], ["Ann=1", "Bo=1"]);
    assert!(!desk.read("out/feedback/001-Ann.txt").contains("Bo"));
}

#[test]
fn the_natural_short_answer_gets_no_note() {
    let desk = Desk::new();
    let natural = "let q = project(&head.w_q, x_prime);\nlet k = project(&head.w_k, x);\nlet v = project(&head.w_v, x);
        let weights = alpha(&k, &q);\ncontext(&v, &weights)";
    ["a", "b", "c"].iter().for_each(|name| desk.hand_in(&format!("class/{name}"), &work(&[("attention", natural)])));
    desk.assignment("grade class --set 1 --out out").ends(0, &[]);
    assert_eq!(desk.marks(), ["a=10", "b=10", "c=10"]);
    assert_eq!(["a", "b", "c"].map(|name| desk.notes(name)), [""; 3]);
}

#[test]
fn grading_again_needs_a_flag_and_leaves_only_its_own_files() {
    let (desk, work) = (Desk::new(), homework(1, RIGHT));
    let export = [("Bo.zip", 1, &work[..]), ("Cy.zip", 1, &work)];
    let files = |folder: &str| {
        let names = desk.folder.join(folder).read_dir().unwrap().map(|file| file.unwrap().file_name());
        Vec::from_iter(std::collections::BTreeSet::from_iter(names.map(|name| name.into_string().unwrap())))
    };
    desk.grade("Bo\nCy", &export, &[]).ends(0, &[]);
    let own =
        ["001-Bo - Copy.txt", "2026-03-01-notes.txt", "001-Bo_edited.txt"].map(|name| format!("out/feedback/{name}"));
    own.iter().for_each(|path| desk.write(path, "mine"));
    desk.grade("Al\nBo\nCy", &export, &[]).ends(0, &[]);
    own.iter().for_each(|path| std::fs::remove_file(desk.folder.join(path)).unwrap());
    assert_eq!(files("out/feedback"), ["001-Al.txt", "002-Bo.txt", "003-Cy.txt"]);
    desk.assignment("grade export.zip --roster out/import.csv --out out --overwrite").ends(1, &["is the roster"]);
    desk.grade("Al\nBo\nCy", &export, &["--column", "none"]).ends(1, &[]);
    assert_eq!(files("out"), ["feedback", "gradebook.csv", "import.csv", "mistakes.csv", "received.csv"]);
    desk.grade("", &export, &[]).ends(0, &[]);
    assert_eq!(files("out"), ["feedback", "gradebook.csv", "mistakes.csv", "received.csv"]);
    assert_eq!(files("out/feedback"), ["001-Bo.txt", "002-Cy.txt"]);

    for table in &files("out")[1..] {
        std::fs::remove_file(desk.folder.join("out").join(table)).unwrap();
    }
    desk.write("out/feedback/001-Bo.txt", "Well done.");
    desk.assignment("grade export.zip --out out").ends(1, &["feedback", "--overwrite"]);
    assert_eq!(desk.read("out/feedback/001-Bo.txt"), "Well done.");
}
