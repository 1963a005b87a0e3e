//! `worksheet`

use super::*;

/// Of the matrix with this name in a section of the key.
fn columns(section: &str, name: &str) -> Vec<Vec<f32>> {
    let table = section.split_once(&format!(">{name} = <table>")).unwrap().1.split("</table>").next().unwrap();
    let number = |cell: &str| cell.split('<').next().unwrap().replace('−', "-").parse::<f32>().unwrap();
    let rows =
        Vec::from_iter(table.split("<tr>").skip(1).map(|row| Vec::from_iter(row.split("<td>").skip(1).map(number))));
    (0..rows[0].len()).map(|j| rows.iter().map(|row| row[j]).collect()).collect()
}

/// Whether set 1's matrices all have rows that differ.
fn no_swap_hides(section: &str) -> bool {
    let names = ["X", "W<sub>Q</sub>", "W<sub>K</sub>", "W<sub>V</sub>", "K", "V", "q", "c"];
    names.iter().all(|name| columns(section, name).iter().any(|column| column[0] != column[1]))
}

#[test]
fn equal_rows_are_drawn_again() {
    let desk = Desk::new();
    desk.write("roster.txt", "张伟,2023010001");
    let mut command = desk.assignment_command("worksheet --roster roster.txt --set 1 --out a");
    finish(command.args(["--secret", "a few private words"]), b"").ends(0, &[]);
    assert!(no_swap_hides(&desk.read("a/key/key.html")));
}

#[test]
fn a_late_student_changes_no_other_sheet_and_no_key() {
    let desk = Desk::new();
    let draw = |roster: &str, flags: &str| {
        desk.write("roster.txt", roster);
        desk.assignment(&format!("worksheet --roster roster.txt --set 1,2 {flags}"))
    };
    let articles = |file: &str| {
        Vec::from_iter(
            desk.read(file).split("<article>").skip(1).map(|rest| rest.split("</article>").next().unwrap().to_owned()),
        )
    };
    for (out, secret) in [("a", ""), ("b", " --secret red")] {
        draw("Bo\nCy", &format!("--out {out}{secret}")).ends(0, &[]);
        let pages = ["print-all.html", "key/key.html"].map(|page| format!("{out}/{page}"));
        // As if another version had drawn other numbers.
        pages.iter().for_each(|page| desk.write(page, desk.read(page).replace("<td>1<", "<td>9<")));
        let (before, saved) =
            (pages.each_ref().map(|page| articles(page)), desk.read(&format!("{out}/key/secret.txt")));
        draw("Al\nBo\nCy", &format!("--out {out}")).ends(1, &["--overwrite"]);
        draw("Al\nBo\nCy", &format!("--out {out} --overwrite --secret blue")).ends(1, &["another secret"]);
        draw("Al\nBo\nCy", &format!("--out {out} --overwrite")).ends(0, &[]);
        assert_eq!(pages.each_ref().map(|page| articles(page).split_off(1)), before);
        assert_eq!(desk.read(&format!("{out}/key/secret.txt")), saved);
        assert_eq!(desk.folder.join(out).join("sheets").read_dir().unwrap().count(), 3);
    }
    let keys = articles("a/key/key.html");
    assert!(!desk.folder.join("a/key/earlier.html").exists());
    for roster in ["Al", "Di"] {
        draw(roster, "--out a --overwrite").ends(0, &["key/earlier.html"]);
    }
    assert_eq!(articles("a/key/earlier.html"), [&keys[1..], &keys[..1]].concat());
    draw("Al", "--out c --secret red").ends(0, &[]);
    assert_eq!(desk.read("b/sheets/001-Al.html"), desk.read("c/sheets/001-Al.html"));
    std::fs::remove_file(desk.folder.join("c/key/secret.txt")).unwrap();
    draw("Al\nBo", "--out c --overwrite").ends(1, &["is not saved", "--secret"]);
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
        sheets.contains("&lt;b&gt;One") && !sheets.contains(">1 point") && sheets.matches("Find the bug").count() == 8
    );

    // The key's first problem lists X, x', W_Q, W_K and W_V, and then K.
    let key: Vec<f32> =
        numbers("a/key/key.html")[..26].iter().map(|cell| cell.replace('−', "-").parse().unwrap()).collect();
    assert_eq!(key[20..23], [0, 1, 2].map(|i| key[12] * key[i] + key[13] * key[3 + i]));
}

#[test]
fn no_student_draws_an_empty_problem_or_a_question_from_the_handout() {
    let desk = Desk::new();
    desk.write("roster.txt", (0..100).map(|n| format!("Pupil,{}\n", 1000 + n)).collect::<String>());
    desk.assignment(&format!("worksheet --roster roster.txt {EVERY_SET} --secret s --out a")).ends(0, &[]);
    desk.assignment(&format!("new homework {EVERY_SET}")).ends(0, &[]);
    let (key, mut asked) = (desk.read("a/key/key.html"), std::collections::BTreeSet::new());
    for (index, section) in key.split("<section>").skip(1).enumerate() {
        let set = index % 6 + 1;
        let is_fair = match set {
            1 => {
                let varied =
                    |name: &str| matches!(&columns(section, name)[..], [a, b, c] if a != b && b != c && a != c);
                ["X", "K", "V"].into_iter().all(varied) && no_swap_hides(section)
            }
            2 => columns(section, "W<sub>U</sub>C").iter().all(|z| z[0] * z[1] < 0.0),
            3 => columns(section, "α")[1][0] != 0.5,
            4 => columns(section, "ds")[0].iter().all(|&d| d != 0.0),
            5 => {
                let cut = columns(section, "top-p")[0].iter().filter(|&&p| p == 0.0).count();
                (1..=2).contains(&cut) && columns(section, "new ids").len() <= 7
            }
            _ => ["dA", "dB", "margin"].iter().all(|name| !columns(section, name).concat().contains(&0.0)),
        };
        assert!(is_fair, "{section}");
        let code: Vec<&str> = section.split("<pre>").map(|rest| rest.split("</pre>").next().unwrap()).collect();
        let [_, with_bug, mended] = code[..] else { panic!("{section}") };
        assert!(!with_bug.lines().any(|line| line.trim() == mended), "{section}");
        let handout = desk.read(&format!("homework/set-{set}.md"));
        for problem in section.split("points). ").skip(2).take(2) {
            let question = problem.split("<div").next().unwrap();
            assert!(handout.contains("**Explain.**") && !handout.contains(question), "{question}");
            asked.insert(question);
        }
    }
    assert_eq!(asked.len(), 6 * 8);
    let sheet = desk.read("a/sheets/001-Pupil.html");
    assert!(sheet.contains("Set 1: Attention, 12 points") && sheet.contains("<b>Compute</b> (6 points)"));
}

#[test]
fn set_5s_key_is_what_a_student_works_out_from_the_sheet() {
    let desk = Desk::new();
    desk.write("roster.txt", (0..50).map(|n| format!("Pupil,{}\n", 1000 + n)).collect::<String>());
    desk.assignment("worksheet --roster roster.txt --set 5 --secret s --out a").ends(0, &[]);
    let key = desk.read("a/key/key.html");
    assert_eq!(key.matches("Set 5: Language models, 11 points (see notebook 17, 18, 19, 20)").count(), 50);
    for section in key.split("<section>").skip(1) {
        let all = |name: &str| columns(section, name).concat();
        let text = |name: &str| all(name).iter().map(f32::to_string).collect::<String>();
        let ids = text("ids");
        let pairs = Vec::from_iter((0..ids.len() - 1).map(|at| &ids[at..at + 2]));
        let count = |pair: &str| pairs.iter().filter(|other| **other == pair).count();
        let best = text("pair");
        assert!(pairs.iter().all(|pair| (count(pair), &*best) <= (count(&best), *pair)), "{section}");
        assert_eq!(text("new ids"), ids.replace(&best, "4"));

        let powers = Vec::from_iter(all("z").iter().map(|z| (z / all("T")[0]).exp()));
        let total: f32 = powers.iter().sum();
        let above = |least: f32| powers.iter().filter(|&&power| power >= least).sum::<f32>();
        let least = powers.iter().copied().filter(|&power| above(power) / total >= all("p")[0]).fold(0.0, f32::max);
        for (at, &power) in powers.iter().enumerate() {
            let kept = if power >= least { power / above(least) } else { 0.0 };
            assert!((all("softmax(z/T)")[at] - power / total).abs() <= 0.005, "{section}");
            assert!((all("top-p")[at] - kept).abs() <= 0.005, "{section}");
        }

        let k = all("k");
        assert_eq!(all("turned k"), [-k[0], -k[3], -k[2], k[1]]);
    }
}

#[test]
fn set_6s_key_is_what_a_student_works_out_from_the_sheet() {
    let desk = Desk::new();
    desk.write("roster.txt", (0..50).map(|n| format!("Pupil,{}\n", 1000 + n)).collect::<String>());
    desk.assignment("worksheet --roster roster.txt --set 6 --secret s --out a").ends(0, &[]);
    let key = desk.read("a/key/key.html");
    assert_eq!(key.matches("to an assistant, 12 points (see notebook 22, 23, 24, 25)").count(), 50);
    for section in key.split("<section>").skip(1) {
        let all = |name: &str| columns(section, name).concat();
        let [w, a, b, x, d_y] = ["W", "A", "B", "x", "dy"].map(all);
        let y = |a: &[f32], b: &[f32]| {
            [0, 1].map(|i| w[i] * x[0] + w[2 + i] * x[1] + 2.0 * b[i] * (a[0] * x[0] + a[1] * x[1]))
        };
        assert_eq!(all("y"), y(&a, &b));
        // y is linear in each weight, so adding 1 to it changes dy · y by exactly its gradient.
        let gain = |moved: [f32; 2]| (0..2).map(|i| d_y[i] * (moved[i] - y(&a, &b)[i])).sum::<f32>();
        let raised = |of: &[f32]| [[of[0] + 1.0, of[1]], [of[0], of[1] + 1.0]];
        assert_eq!(all("dA"), raised(&a).map(|a| gain(y(&a, &b))));
        assert_eq!(all("dB"), raised(&b).map(|b| gain(y(&a, &b))));

        let [ours, reference] = ["ln p", "ln p<sub>ref</sub>"].map(all);
        assert_eq!(all("margin"), [((ours[0] - ours[1]) - (reference[0] - reference[1])) / 2.0]);

        let [row, step, rounded] = ["w", "step size", "rounded w"]
            .map(|name| Vec::from_iter(all(name).iter().map(|x| (x * 10.0).round() as i32)));
        assert_eq!(row.iter().map(|x| x.abs()).max(), Some(3 * step[0]));
        let is_nearest = |(x, near): (&i32, &i32)| near % step[0] == 0 && 2 * (x - near).abs() < step[0];
        assert!(row != rounded && row.iter().zip(&rounded).all(is_nearest), "{section}");
    }
}
