//! `new`, `check` and `hint`: starters, solutions, every known mistake, and near misses.

use super::*;

#[test]
fn every_starter_scores_0_and_so_does_nan() {
    let desk = Desk::new();
    desk.assignment(&format!("new a {EVERY_SET}")).ends(0, &[]);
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
        ["scores (3 × 5)", "expected", "yours", "NaN"].iter().all(|part| feedback(&results, "softmax").contains(part))
    );
    assert!(feedback(&results, "alpha").starts_with("stopped early"));
}

#[test]
fn the_solutions_score_full_marks_and_translate_in_the_finale() {
    let desk = Desk::new();
    desk.hand_in("a", &work(&[]));
    let ran = desk.assignment(&format!("check a {EVERY_SET} --translate 她每天喝茶。")).ends(0, &[]);
    assert!(ran.out.contains("score: 75 of 75") && ran.out.contains("She drinks tea every day."), "{}", ran.out);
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
            let results = desk.assignment(&format!("check a {EVERY_SET} --json --seed {seed}")).json();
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
fn the_mistakes_of_someone_who_knows_the_papers_rows_are_named() {
    let projected = "let (q, k, v) = (head.w_q.dot(x_prime), head.w_k.dot(x), head.w_v.dot(x));
        crate::softmax(&q.dot(&k.t())).dot(&v)";
    let replaced = "let mut c = Matrix::zeros((v.nrows(), alpha.ncols()));
        for ((r, j), entry) in c.indexed_iter_mut() { for i in 0..v.ncols() { *entry = alpha[[i, j]] * v[[r, i]]; } } c";
    let rounds: [&[(&str, &str, &str)]; 3] = [
        &[
            ("softmax", "let e = scores.exp(); &e / e.sum_axis(Axis(1))", "totals of the rows"),
            ("alpha", "softmax(&q.dot(&k.t()))", "tokens as rows"),
            ("context", "alpha.dot(v)", "tokens as rows"),
            ("attention", projected, "tokens as rows"),
        ],
        &[
            (
                "softmax",
                "let e = (scores - scores.fold(f32::MIN, |a, b| a.max(*b))).exp(); &e / e.sum_axis(Axis(1))",
                "totals of the rows",
            ),
            ("context", "v * alpha", "entry by entry"),
        ],
        &[("context", replaced, "only the last value kept"), ("alpha", "q.t().dot(k) + 1.0", "wrong shape\nk (2 × 3)")],
    ];
    let desk = Desk::new();
    for round in rounds {
        desk.hand_in("a", &work(&Vec::from_iter(round.iter().map(|&(name, body, _)| (name, body)))));
        let results = desk.assignment("check a --set 1 --json").json();
        for (name, body, verdict) in round {
            assert!(feedback(&results, name).starts_with(verdict), "{body}: {}", feedback(&results, name));
        }
    }
}

#[test]
fn no_suggestion_is_passed_on_that_leads_to_more_errors() {
    let cases = [
        ("softmax", "let largest = scores.max(); scores - largest", "a.fold_axis("),
        ("layer_norm", "x / x.sum(axis=0)", "a.sum_axis("),
        // The compiler offers `.into_iter()` here too, and the course has no advice of its own.
        ("context", "v.zip(alpha)", ""),
        ("alpha", "softmax(k.t().dot(q))", "consider borrowing here"),
    ];
    let desk = Desk::new();
    desk.hand_in("a", &work(&cases.map(|(name, body, _)| (name, body))));
    let results = desk.assignment("check a --json").json();
    for (name, _, help) in cases {
        let said = feedback(&results, name);
        let helps = said.matches("help: ").count();
        assert!(
            said.starts_with("does not compile") && said.contains(help) && helps == usize::from(!help.is_empty()),
            "{said}"
        );
    }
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
        ("greedy", ["start = 1\nend = 4\nlimit = 5\nexpected: [", "yours: [7, 8]"]),
        ("attention_backward", ["expected, result 1 (2 × 3)", "yours, result 3 (2 × 5)"]),
        ("softmax", ["does not compile", "as it was given: pub fn softmax(scores: &Matrix)"]),
    ] {
        let said = feedback(&results, exercise);
        assert!(parts.iter().all(|part| said.contains(part)), "{said}");
    }
}

#[test]
fn a_folder_of_format_1_is_checked_and_graded() {
    let desk = Desk::new();
    let stored: BTreeMap<String, String> =
        serde_json::from_str(include_str!("../../fixtures/assignment-1.json")).unwrap();
    desk.hand_in("class/one", &Vec::from_iter(stored));
    for copy in ["backup/src/softmax.rs", "softmax.rs"] {
        desk.write(&format!("class/one/{copy}"), "an old try, copied along with the rest");
    }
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

/// A miss is tried on the inputs that every seed shares, and a right answer on more besides.
#[test]
fn near_misses_fail_and_other_right_answers_pass() {
    #[derive(serde::Deserialize)]
    struct Answers {
        wrong: Vec<(String, String)>,
        right: Vec<String>,
    }
    let all: BTreeMap<String, Answers> = toml::from_str(include_str!("../../fixtures/near-misses.toml")).unwrap();
    let desk = Desk::new();
    for index in 0..all.values().map(|answers| answers.wrong.len()).max().unwrap() {
        let mut tried = Vec::new();
        for Exercise { name, solution, .. } in exercises() {
            let Some((from, to)) = all[&name].wrong.get(index) else { continue };
            let (top, body) = solution.split_at(solution.find(" {\n").unwrap());
            desk.write(&format!("wrong-{index}/src/{name}.rs"), top.to_owned() + &body.replacen(from, to, 1));
            tried.push((name, to));
        }
        let results = desk.assignment(&format!("check wrong-{index} {EVERY_SET} --json --seed 0")).json();
        for (name, to) in tried {
            let said = feedback(&results, &name);
            assert!(said != "right" && !said.starts_with("does not compile"), "{name} with {to}: {said}");
        }
    }
    for index in 0..all.values().map(|answers| answers.right.len()).max().unwrap() {
        let bodies = all.iter().filter_map(|(name, answers)| Some((&**name, &**answers.right.get(index)?)));
        desk.hand_in("right", &work(&bodies.collect::<Vec<_>>()));
        desk.assignment(&format!("check right {EVERY_SET} --json --seed {}", 7 + index)).ends(0, &[]);
    }
}

#[test]
fn compiler_messages_speak_of_the_students_file_and_of_floats() {
    let cases = [
        (
            "alpha",
            "softmax(k.t().dot(q))",
            "src/alpha.rs, line 7: mismatched|expected `&Matrix`, found `Matrix`|softmax(&k.t()",
        ),
        ("softmax", "let e = scores.exp(); e / e.sum_axis(Axis(0))", "has type `Matrix`|e.clone()"),
        ("project", "w.dot(x).t()", "expected `Matrix`, found `ArrayView2`"),
        ("context", "v.sum_axis(ndarray::Axis(0))", "expected `Matrix`, which has 2 axes, found one with 1"),
        ("dense", "project(w_u, c).mapv(|z| max(z, 0))", "a.max(b)"),
        ("scaled_scores", "k.t().dot(q) / k.nrows().sqrt()", "(n as f32).sqrt()"),
        ("positions", "Matrix::from_elem((d, m), 10000.0_f32 ^ 0.5)", "powf"),
        ("causal_weights", "if true { scores.clone()", "unclosed delimiter"),
        ("residual", "x.dot(&gain)", "leave out the `&`"),
        ("softmax_backward", "alpha * alpha[0][0]", "a[[i, j]]"),
        ("multi_head", "x.T", "a.t()"),
        ("attention", "x @ x_prime", "a.dot(&b)"),
        ("encoder_block", "Array2::zeros((1, 1))", "Matrix::zeros"),
        ("layer_norm", "x / x.nrows()", "as f32"),
        ("greedy", "vec![model(&[start]).iter().max().unwrap()]", "total_cmp"),
    ];
    let desk = Desk::new();
    desk.hand_in("a", &work(&cases.map(|(name, body, _)| (name, body))));
    let results = desk.assignment("check a --json").json();
    for (name, _, parts) in cases {
        let said = feedback(&results, name);
        assert!(said.starts_with("does not compile") && parts.split('|').all(|part| said.contains(part)), "{said}");
        for foreign in ["lib.rs", "ArrayBase", "std::cmp", "isqrt", ".cargo", "checked", "Keep this line"] {
            assert!(!said.contains(foreign), "{said}");
        }
    }
}

#[test]
fn helper_modules_are_compiled_when_an_exercise_uses_them() {
    let desk = Desk::new();
    let bodies = [
        ("project", "crate::util::product(w, x)"),
        ("context", "use crate::tools::{self}; tools::inner::product(v, alpha)"),
        ("alpha", "crate::broken::f(k, q)"),
        ("attention", "crate::in_lib(head, x, x_prime)"),
    ];
    desk.hand_in("class/a", &work(&bodies));
    desk.write(
        "class/a/src/util.rs",
        "use crate::Matrix; pub fn product(a: &Matrix, b: &Matrix) -> Matrix { a.dot(b) }",
    );
    desk.write("class/a/src/tools/mod.rs", "pub mod inner;");
    desk.write("class/a/src/tools/inner.rs", "pub use crate::util::product;");
    desk.write("class/a/src/broken.rs", "\npub fn f(k: &crate::Matrix, q: &crate::Matrix) -> crate::Matrix { 1 }");
    desk.write("class/a/src/e.rs", "a scratch file, with the name of a variable");
    let results = desk.assignment("check class/a --set 1 --json").json();
    assert_eq!(["project", "softmax", "context"].map(|name| feedback(&results, name)), ["right"; 3]);
    assert!(feedback(&results, "alpha").contains("src/broken.rs, line 2"), "{results}");
    desk.assignment("grade class --set 1 --out out").ends(0, &[]);
    let row = &desk.table("out/gradebook.csv")[1];
    assert!(row[2] == "graded, see notes" && row[10].contains("attention.rs needs another file: a helper"), "{row:?}");
}
