//! `assignment`: starters, solutions, every known mistake, and a mock class.

use std::collections::BTreeMap;

use serde_json::Value;

use super::*;

struct Exercise {
    name: String,
    solution: String,
    /// Each mistake's name, and the solution that makes it.
    mistakes: Vec<(String, String)>,
}

fn exercises() -> Vec<Exercise> {
    let table: toml::Table = toml::from_str(include_str!("../../assignments/exercises.toml")).unwrap();
    let read = |exercise: &toml::Value| {
        let name = exercise["name"].as_str().unwrap().to_owned();
        let solution = std::fs::read_to_string(repository(&format!("assignments/solutions/{name}.rs"))).unwrap();
        let (top, function) = solution.split_at(solution.find("pub fn").unwrap());
        let mistakes = exercise["mistakes"].as_array().unwrap().iter().map(|mistake| {
            let [name, right, wrong] = ["name", "right", "wrong"].map(|field| mistake[field].as_str().unwrap());
            (name.to_owned(), top.to_owned() + &function.replacen(right, wrong, 1))
        });
        Exercise { name, mistakes: mistakes.collect(), solution }
    };
    table["exercise"].as_array().unwrap().iter().map(read).collect()
}

/// Every solution as `src/NAME.rs`, with these functions' bodies replaced.
fn work(bodies: &[(&str, &str)]) -> Vec<(String, String)> {
    let file = |Exercise { name, solution, .. }: Exercise| {
        let opening = solution.find("pub fn").unwrap();
        let head = &solution[..opening + solution[opening..].find('\n').unwrap()];
        let body = bodies.iter().find(|(exercise, _)| *exercise == name || *exercise == "*");
        (format!("src/{name}.rs"), body.map_or(solution.clone(), |(_, body)| format!("{head}\n{body}\n}}\n")))
    };
    exercises().into_iter().map(file).collect()
}

impl Desk {
    fn hand_in(&self, folder: &str, files: &[(String, String)]) {
        files.iter().for_each(|(name, code)| self.write(&format!("{folder}/{name}"), code));
    }

    /// All tests share one built checker.
    fn assignment_command(&self, line: &str) -> Command {
        let mut command = self.command(&format!("assignment {line}"));
        command.env("TRANSFORMER_STEPS_HOME", env!("CARGO_TARGET_TMPDIR"));
        command
    }

    fn assignment(&self, line: &str) -> Ran {
        finish(&mut self.assignment_command(line), b"")
    }
}

fn feedback<'a>(results: &'a Value, exercise: &str) -> &'a str {
    results["tests"].as_array().unwrap().iter().find(|test| test["name"] == exercise).unwrap()["output"]
        .as_str()
        .unwrap()
}

#[test]
fn every_starter_scores_0_and_so_does_nan() {
    let desk = Desk::new();
    desk.assignment("new a").ends(0, &[]);
    let results = desk.assignment("check a --json").ends(1, &[]).json();
    assert_eq!((&results["score"], &results["tests"][5]["number"]), (&0.0.into(), &"2.1".into()));
    assert!(exercises().iter().all(|exercise| feedback(&results, &exercise.name).starts_with("not started")));

    desk.hand_in(
        "a",
        &work(&[("softmax", "scores * f32::NAN"), ("alpha", "std::process::exit(0)"), ("*", "Default::default()")]),
    );
    let results = desk.assignment("check a --json").json();
    assert_eq!(results["score"], 0.0);
    assert!(
        ["scores (2 × 2)", "expected", "yours", "NaN"].iter().all(|part| feedback(&results, "softmax").contains(part))
    );
    assert!(feedback(&results, "alpha").starts_with("stopped early"));
}

#[test]
fn the_solutions_score_full_marks_and_translate_in_the_finale() {
    let desk = Desk::new();
    desk.hand_in("a", &work(&[]));
    let ran = desk.assignment("check a --translate 她每天喝茶。").ends(0, &[]);
    assert!(ran.out.contains("score: 40 of 40") && ran.out.contains("She drinks tea every day."), "{}", ran.out);
    assert!(desk.read("a/finale.svg").contains("茶 tea"));
}

#[test]
fn every_wrong_solution_gets_its_own_diagnosis() {
    let (desk, exercises) = (Desk::new(), exercises());
    assert!(exercises.len() >= 14 && exercises.iter().map(|exercise| exercise.mistakes.len()).sum::<usize>() >= 20);
    for index in 0..exercises.iter().map(|exercise| exercise.mistakes.len()).max().unwrap() {
        let chosen = |exercise: &Exercise| {
            exercise.mistakes.get(index).cloned().unwrap_or(("right".into(), exercise.solution.clone()))
        };
        exercises.iter().for_each(|exercise| desk.write(&format!("a/src/{}.rs", exercise.name), chosen(exercise).1));
        for seed in 0..2 {
            let results = desk.assignment(&format!("check a --json --seed {seed}")).json();
            for exercise in &exercises {
                assert_eq!(
                    feedback(&results, &exercise.name).lines().next().unwrap(),
                    chosen(exercise).0,
                    "{} {seed}",
                    exercise.name
                );
            }
        }
    }
}

#[test]
fn answers_are_judged_by_their_values_however_they_are_written() {
    let softmax = "let mut out = scores.clone();
        for j in 0..out.ncols() { for i in 0..out.nrows() {
            out[[i, j]] = (1.0 / scores.column(j).iter().map(|&s| f64::from(s - scores[[i, j]]).exp()).sum::<f64>()) as f32;
        } } out";
    let mask = "let mut s = scores.clone(); for ((i, j), x) in s.indexed_iter_mut() { if j < i { *x -= 1e9 } } super::softmax(&s)";
    let as_hinted = "let mut c = Matrix::zeros((0, x_prime.ncols()));
        for head in heads { let next = attention(head, x, x_prime); c = concatenate![Axis(0), c, next]; } c";
    let cases = [
        ("softmax", softmax, "right"),
        ("causal_weights", mask, "right"),
        ("project", "x.t().dot(&w.t()).t().to_owned()", "right"),
        ("context", "alpha.t().dot(&v.t())", "a transposed result"),
        ("scaled_scores", "(k / k.nrows() as f32).t().dot(q)", "d for √d"),
        (
            "layer_norm",
            "(x - x.mean_axis(Axis(0)).unwrap()) / (x.std_axis(Axis(0), 1.0) + 1e-5) * gain + bias",
            "n − 1 in the variance",
        ),
        ("attention", "head.w_k.dot(x).dot(&alpha(&head.w_v.dot(x), &head.w_q.dot(x_prime)))", "K and V swapped"),
        ("dense", "println!(\"here\"); w_u.dot(c) + 1.0", "wrong values"),
        ("multi_head", as_hinted, "right"),
    ];
    let desk = Desk::new();
    desk.hand_in("a", &work(&cases.map(|(name, body, _)| (name, body))));
    let results = desk.assignment("check a --json --seed 5").json();
    for (name, _, verdict) in cases.into_iter().chain([("encoder_block", "", "right")]) {
        assert_eq!(feedback(&results, name).lines().next().unwrap(), verdict, "{name}");
    }
    assert!(feedback(&results, "dense").contains("It printed:\nhere"));
}

#[test]
fn an_unknown_fault_is_shown_so_that_a_student_can_find_it() {
    let desk = Desk::new();
    let wrong = [("project", "w[[9, 9]] * x"), ("greedy", "vec![7, 8]"), ("attention_backward", "(-k, -v, -q)")];
    desk.hand_in("a", &work(&wrong));
    desk.write("a/src/softmax.rs", desk.read("a/src/softmax.rs").replace(": &Matrix", ": &mut Matrix"));
    let results = desk.assignment("check a --json --seed 5").json();
    for (exercise, parts) in [
        ("project", ["panicked\nIt panicked: ", "(on line 7)"]),
        ("greedy", ["start = 1\nend = 4\nlimit = 4\nexpected: [", "yours: [7, 8]"]),
        ("attention_backward", ["expected, result 1 (2 × 2)", "yours, result 3 (2 × 2)"]),
        ("softmax", ["does not compile", "as it was given: pub fn softmax(scores: &Matrix)"]),
    ] {
        let said = feedback(&results, exercise);
        assert!(parts.iter().all(|part| said.contains(part)), "{said}");
    }
}

#[test]
fn a_folder_of_format_1_is_checked_and_graded() {
    let desk = Desk::new();
    let stored: BTreeMap<String, String> = serde_json::from_str(include_str!("../fixtures/assignment-1.json")).unwrap();
    desk.hand_in("class/one", &Vec::from_iter(stored));
    assert!(desk.assignment("check class/one").ends(0, &[]).out.contains("score: 40 of 40"));
    desk.assignment("grade class --assignment class/one --out grades").ends(0, &[]);
    assert!(desk.read("grades/gradebook.csv").lines().nth(1).unwrap().contains(",40,"));
}

#[test]
fn the_checker_works_wherever_cargo_puts_its_files() {
    let desk = Desk::new();
    desk.hand_in("class/one", &work(&[("alpha", "k.t().dot(q)")]));
    let run = |line: &str| {
        let mut command = desk.command(line);
        command.env("RUSTC_BOOTSTRAP", "1").env("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", "true");
        finish(command.env("CARGO_BUILD_BUILD_DIR", desk.folder.join("elsewhere")), b"")
    };
    let results = run("assignment check class/one --json").ends(1, &["Building the checker"]).json();
    assert!(results["score"] == 38.0 && feedback(&results, "alpha").starts_with("softmax missing"), "{results}");
    assert!(!desk.folder.join("elsewhere").exists());

    let checker = desk.folder.join("tools").read_dir().unwrap().next().unwrap().unwrap().path();
    std::fs::remove_file(checker.join(format!("target/debug/mistakes-0{}", std::env::consts::EXE_SUFFIX))).unwrap();
    run("assignment grade class --out grades").ends(0, &["Building the checker"]);
    assert!(desk.read("grades/mistakes.csv").contains("alpha,softmax missing"));
}

#[test]
fn sets_are_handed_out_one_at_a_time_and_nothing_is_replaced() {
    let desk = Desk::new();
    desk.assignment("new a --set 1").ends(0, &[]);
    desk.write("a/src/project.rs", &work(&[])[0].1);
    desk.write("a/assignment.toml", desk.read("a/assignment.toml").replace("project = 1", "project = 2.5"));
    assert!(desk.assignment("check a").out.contains("score: 2.5 of 11.5"));
    desk.assignment("new a --set 2").ends(0, &[]);
    assert!(desk.assignment("check a").out.contains("score: 2.5 of 20.5"));
    assert!(desk.read("a/src/lib.rs").contains("mod dense;") && !desk.folder.join("a/src/greedy.rs").exists());

    desk.write("a/assignment.toml", "format = 2");
    desk.assignment("check a").ends(1, &["format 2", "upgrade"]);
    desk.write("b/Cargo.toml", "");
    desk.assignment("new b").ends(1, &["another project"]);
    assert_eq!(
        [1, 2].map(|stage| desk.assignment(&format!("hint softmax --stage {stage}")).out.matches("Hint").count()),
        [1, 2]
    );
    desk.assignment("hint softmin").ends(1, &["softmax"]);
}

#[test]
fn watch_checks_again_after_a_save() {
    use std::io::BufRead;
    let desk = Desk::new();
    desk.assignment("new a --set 1").ends(0, &[]);
    let mut child = desk.assignment_command("check a --watch").spawn().unwrap();
    let lines = std::io::BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut scores = lines.filter(|line| line.starts_with("score"));
    let before = scores.next();
    desk.write("a/src/project.rs", &work(&[])[0].1);
    let after = scores.next();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(before.unwrap().starts_with("score: 0 of 10") && after.unwrap().starts_with("score: 1 of 10"));
}

/// The answer starts a program that would outlive it, and that holds a lock for as long as it runs.
#[cfg(unix)]
#[test]
fn nothing_that_an_answer_starts_outlives_the_check() {
    let soon = |condition: &dyn Fn() -> bool| {
        (0..3000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            condition()
        })
    };
    Desk::new().assignment("prepare").ends(0, &[]);
    for (ending, killed) in [("loop {}", false), ("scores.clone()", false), ("loop {}", true)] {
        let desk = Desk::new();
        let (lock, started) = (desk.folder.join("lock"), desk.folder.join("started"));
        let body = format!(
            "let file = std::fs::File::create({lock:?}).unwrap();
            if file.try_lock().is_ok() {{
                std::process::Command::new(\"/bin/sleep\").arg(\"300\").stdin(file).spawn().unwrap();
                std::fs::write({started:?}, []).unwrap();
            }}
            {ending}"
        );
        desk.hand_in("a", &work(&[("softmax", &body)]));
        let mut check = desk.assignment_command("check a --set 1").spawn().unwrap();
        assert!(soon(&|| started.exists()));
        if killed {
            check.kill().unwrap();
        }
        check.wait().unwrap();
        let lock = std::fs::File::open(lock).unwrap();
        assert!(soon(&|| lock.try_lock().is_ok()), "it still runs after `{ending}`; killed: {killed}");
    }
}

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
    // Each loses the 3 points of softmax, of set 1's 10, and nothing else.
    let misbehaving = [
        ("typo", "let = ;", "does not compile"),
        ("brace", "if true {", "does not compile"),
        ("hang", "loop {}", "too slow"),
        ("panic", "panic!(\"oh no\")", "oh no"),
        ("hog", "let mut all = vec![]; loop { all.push(vec![1_u8; 1 << 24]) }", "too much memory"),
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
    assert!(grade("one").ends(0, &["container"]).out.contains("absent: missing"));
    let gradebook = desk.read("one/gradebook.csv");
    let rows = [
        "\u{feff}name,id,status,score,out of,project,softmax,alpha,context,attention,notes\r\n",
        "张三,1001,graded,10,10,1,3,2,1,3,\r\n",
        "again,,\"graded, see notes\",8,10,1,3,0,1,3,\"graded again (2).zip, and not again.zip\"",
        "broken,,unreadable,,10,,,,,,broken.zip cannot be read",
        "essay,,unreadable,,10,",
        "absent,'007,missing,,10,",
        "\n'=1+1,,\"graded, see notes\",8,10,1,3,0,1,3,matches no single student",
    ];
    rows.iter().for_each(|row| assert!(gradebook.contains(row), "{row} is not in:\n{gradebook}"));
    for (number, (name, _, reason)) in (1..).zip(misbehaving) {
        assert!(gradebook.contains(&format!("\n{name},,graded,7,10,1,0,2,1,3,")), "{name} in:\n{gradebook}");
        let feedback = desk.read(&format!("one/feedback/{number:03}-{name}.txt"));
        assert!(feedback.contains(reason), "{feedback}");
    }
    assert!(desk.read("one/mistakes.csv").contains("2,alpha,softmax missing"));
    grade("one").ends(1, &["--overwrite"]);
    grade("two").ends(0, &[]);
    assert_eq!(desk.read("two/gradebook.csv"), gradebook);
}

#[test]
fn worksheets_differ_by_student_and_by_secret_and_keep_the_key_apart() {
    let desk = Desk::new();
    desk.write("roster.txt", "<b>One\nTwo\n");
    for (out, secret) in [("a", "red"), ("b", "red"), ("c", "blue")] {
        desk.assignment(&format!("worksheet --roster roster.txt --secret {secret} --out {out}")).ends(0, &[]);
    }
    let numbers = |file: &str| {
        desk.read(file).split("<td>").skip(1).map(|cell| cell.split('<').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(desk.read("a/key/key.html"), desk.read("b/key/key.html"));
    assert_ne!(numbers("a/sheets/002-Two.html"), numbers("a/sheets/001-_b_One.html"));
    assert_ne!(numbers("a/sheets/002-Two.html"), numbers("c/sheets/002-Two.html"));
    let sheets = desk.read("a/print-all.html");
    assert!(
        sheets.contains("&lt;b&gt;One") && !sheets.contains("1 point") && sheets.matches("Find the bug").count() == 8
    );

    // The key's first problem lists X, x', W_Q, W_K and W_V, and then K.
    let key: Vec<f32> =
        numbers("a/key/key.html")[..26].iter().map(|cell| cell.replace('−', "-").parse().unwrap()).collect();
    assert_eq!(key[20..23], [0, 1, 2].map(|i| key[12] * key[i] + key[13] * key[3 + i]));
}
