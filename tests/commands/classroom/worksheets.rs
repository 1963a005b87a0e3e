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
        let set = index % 5 + 1;
        let is_fair = match set {
            1 => ["X", "K", "V"]
                .iter()
                .all(|name| matches!(&columns(section, name)[..], [a, b, c] if a != b && b != c && a != c)),
            2 => columns(section, "W<sub>U</sub>C").iter().all(|z| z[0] * z[1] < 0.0),
            3 => columns(section, "α")[1][0] != 0.5,
            4 => columns(section, "ds")[0].iter().all(|&d| d != 0.0),
            _ => {
                let cut = columns(section, "top-p")[0].iter().filter(|&&p| p == 0.0).count();
                (1..=2).contains(&cut) && columns(section, "new ids").len() <= 7
            }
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
    assert_eq!(asked.len(), 5 * 8);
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
