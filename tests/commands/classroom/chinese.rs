//! `--language zh`: the same marks and numbers, in other words.

use regex::Regex;

use super::*;

/// Three English words in a row, outside the code that a text quotes.
#[track_caller]
fn assert_chinese(text: &str) {
    let code = Regex::new("`[^`\n]*`|transformer-steps assignment [a-z]+|(?m)^ +[0-9]* \\|.*").unwrap();
    let prose = code.replace_all(text, "…");
    let english = Regex::new("[A-Za-z]{2,} [a-z]{2,},? [a-z]{2,}").unwrap().find(&prose);
    assert!(english.is_none() && !text.is_ascii(), "{english:?} in: {text}");
}

fn all(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().find_iter(text).map(|found| found.as_str().to_owned()).collect()
}

#[test]
fn a_chinese_folder_has_the_same_code_and_no_english_sentence() {
    let desk = Desk::new();
    desk.assignment(&format!("new en {EVERY_SET}")).ends(0, &[]);
    assert_chinese(&desk.assignment("new zh --language zh").ends(0, &[]).out);
    assert_chinese(&desk.assignment("new zh --set 5,6").ends(0, &[]).out);
    assert!(!desk.read("en/assignment.toml").contains("language"));
    (1..=6).for_each(|set| assert_chinese(&desk.read(&format!("zh/set-{set}.md"))));
    assert_chinese(&desk.read("zh/README.md"));
    for name in ["assignment.toml", "Cargo.toml", ".github/workflows/check.yml"] {
        assert_chinese(&all("#.*|name: .*|:\\?.*}", &desk.read(&format!("zh/{name}"))).join("\n"));
    }
    for name in exercises().iter().map(|exercise| &*exercise.name).chain(["lib"]) {
        let [english, chinese] = ["en", "zh"].map(|folder| desk.read(&format!("{folder}/src/{name}.rs")));
        assert_eq!(all("(?m)^[^/\n].*", &english), all("(?m)^[^/\n].*", &chinese));
        assert_chinese(&all("//.*", &chinese).join("\n"));
    }
    for Exercise { name, .. } in exercises() {
        assert_chinese(&desk.assignment(&format!("hint {name} --stage 9 --assignment zh")).ends(0, &[]).out);
    }
    assert_chinese(&desk.assignment("hint nothing --assignment zh").ends(1, &[]).err);
}

#[test]
fn a_folder_keeps_its_language_until_new_is_given_another() {
    let desk = Desk::new();
    let hint = |options: &str| desk.assignment(&format!("hint softmax --assignment {options}")).ends(0, &[]).out;
    desk.assignment("new a --set 1").ends(0, &[]);
    let (settings, starter) = (desk.read("a/assignment.toml"), desk.read("a/src/softmax.rs"));
    assert_chinese(&hint("a --language zh"));
    assert!(hint("a").starts_with("Hint 1"));

    desk.assignment("new a --set 1 --language zh").ends(0, &["改用中文"]);
    assert_eq!(desk.read("a/src/softmax.rs"), starter);
    assert_chinese(&hint("a/src"));
    desk.assignment("new handout --assignment a").ends(0, &[]);
    assert_chinese(&hint("handout"));
    desk.assignment("gradescope --assignment a").ends(0, &[]);
    let mut zip = zip::ZipArchive::new(std::fs::File::open(desk.folder.join("autograder.zip")).unwrap()).unwrap();
    let mut packed = |name: &str| std::io::read_to_string(zip.by_name(name).unwrap()).unwrap();
    assert!(packed("assignment.toml").contains("language = \"zh\"") && packed("run_autograder").contains("请告诉老师"));

    desk.assignment("new a --set 1 --language en").ends(0, &["now in English"]);
    assert_eq!(desk.read("a/assignment.toml"), settings);
    desk.write("a/assignment.toml", format!("language = \"fr\"\n{settings}"));
    desk.assignment("check a").ends(1, &["expected \"en\" or \"zh\""]);
    desk.write("a/assignment.toml", "language = \"zh\"\nformat = 1\n");
    desk.assignment("check a").ends(1, &["缺少 [points]"]);
}

#[test]
fn a_chinese_folder_is_checked_in_chinese_with_the_same_marks() {
    let desk = Desk::new();
    desk.assignment("new a --set 1,2 --language zh").ends(0, &[]);
    let mut files = work(&[
        ("project", "w.t().dot(&Matrix::zeros((30, 1)))"),
        ("alpha", "k.t().dot(q)"),
        ("context", "v.dot(alpha)；"),
        ("attention", "println!(\"7\"); x * 7.0"),
        ("dense", "crate::positions(1, 1)"),
        ("multi_head", "x.clone();"),
    ]);
    files.retain(|(name, _)| !name.contains("block"));
    desk.hand_in("a", &files);
    std::fs::remove_file(desk.folder.join("a/src/decoder_block.rs")).unwrap();

    let ran = desk.assignment("check a --seed 0").ends(1, &["还有练习没做对"]);
    let told = [
        "通过 softmax ",
        "不能乘以",
        "漏了 softmax",
        "英文半角标点",
        "建议：去掉末尾的分号",
        "程序打印了",
        "只能调用",
        "还没开始做",
        "缺少文件",
    ];
    told.iter().for_each(|part| assert!(ran.out.contains(part), "{part} is not in: {}", ran.out));
    // The compiler's own words stay, with their meaning beneath.
    assert_chinese(&Regex::new("(?: 行|建议)：.*").unwrap().replace_all(&ran.out, ""));

    let keys = |options: &str| {
        let mut results = desk.assignment(&format!("check a --seed 0 --json{options}")).json();
        for test in results["tests"].as_array_mut().unwrap() {
            assert_eq!(test["output"].as_str().unwrap().contains(|c| ('一'..='龥').contains(&c)), options.is_empty());
            test["output"] = test["output"].as_str().unwrap().lines().next().into();
        }
        (results["score"].take(), results["tests"].take())
    };
    assert_eq!(keys(""), keys(" --language en"));
}

#[test]
fn the_finale_speaks_chinese() {
    let desk = Desk::new();
    desk.hand_in("a", &work(&[]));
    let ran = desk.assignment("check a --language zh --translate 她每天喝茶。").ends(0, &[]);
    assert_chinese(&ran.out.replace("She drinks tea every day.", ""));
    assert!(ran.out.contains("40 分，满分 40 分") && desk.read("a/finale.svg").contains("用你的函数算出的交叉注意力"));
}

#[test]
fn each_student_gets_feedback_in_their_folders_language_or_else_the_teachers() {
    let desk = Desk::new();
    let long = "let mut out = scores.clone();
        for j in 0..out.ncols() { for i in 0..out.nrows() {
            out[[i, j]] = (1.0 / scores.column(j).iter().map(|&s| f64::from(s - scores[[i, j]]).exp()).sum::<f64>()) as f32;
        } } assert_eq!(out.nrows(), scores.nrows()); out";
    let answers = work(&[("alpha", "k.t().dot(q)"), ("softmax", long)]);
    let answers =
        Vec::from_iter(answers.into_iter().filter(|(name, _)| name.contains("softmax.") || name.contains("alpha")));
    for (folder, language) in [("teacher", "zh"), ("class/Ann", "en"), ("class/张三", "zh"), ("class/张三_v2", "zh")]
    {
        desk.assignment(&format!("new {folder} --set 1 --language {language}")).ends(0, &[]);
    }
    desk.hand_in("class/Ann", &answers);
    desk.hand_in("class/李四", &answers);
    // Other comments hide no copy, and the starters of the second attempt replace no work.
    for (name, code) in &answers {
        let head = desk.read(&format!("class/张三/{name}")).split("pub fn").next().unwrap().to_owned();
        desk.write(&format!("class/张三/{name}"), head + &code[code.find("pub fn").unwrap()..]);
    }
    desk.write("class/张三/报告.rar", "");
    desk.write("roster.txt", "Ann\n张三\n李四\n王五\n");

    let grade = "grade class --assignment teacher --roster roster.txt --due 2020-01-01";
    let ran = desk.assignment(&format!("{grade} --out zh")).ends(0, &[]);
    desk.assignment(&format!("{grade} --out en --language en")).ends(0, &[]);
    assert_chinese(&(ran.out + &ran.err));
    for (name, kept) in [("gradebook", 10), ("mistakes", 3), ("received", 7), ("import", 2)] {
        let [english, chinese] = ["en", "zh"].map(|out| {
            Vec::from_iter(desk.table(&format!("{out}/{name}.csv")).into_iter().map(|row| row[..kept].to_vec()))
        });
        assert_eq!(english, chinese);
    }
    let [english, chinese] = ["en", "zh"].map(|out| desk.table(&format!("{out}/gradebook.csv")).swap_remove(2));
    assert_eq!(chinese[2..4], ["graded, see notes", "3"]);
    assert!(english[10].contains("identical to the answer of Ann") && english[10].contains("RAR archive"));
    assert!(chinese[10].contains("完全相同") && desk.read("zh/mistakes.csv").contains("softmax missing,漏了 softmax"));

    for name in ["001-Ann", "002-张三"] {
        assert_eq!(desk.read(&format!("en/feedback/{name}.txt")), desk.read(&format!("zh/feedback/{name}.txt")));
    }
    assert!(
        desk.read("zh/feedback/001-Ann.txt").is_ascii() && desk.read("en/feedback/003-李四.txt").contains("score: 3")
    );
    ["002-张三", "003-李四", "004-王五"]
        .iter()
        .for_each(|name| assert_chinese(&desk.read(&format!("zh/feedback/{name}.txt"))));
}

#[test]
fn a_chinese_worksheet_has_the_english_ones_numbers_and_bugs() {
    let desk = Desk::new();
    desk.write("roster.txt", (0..20).map(|n| format!("张三,{}\n", 1000 + n)).collect::<String>());
    for language in ["en", "zh"] {
        let options = format!("--roster roster.txt {EVERY_SET} --secret s --out {language} --language {language}");
        desk.assignment(&format!("worksheet {options}")).ends(0, &[]);
    }
    for name in ["print-all.html", "key/key.html"] {
        let [english, chinese] = ["en", "zh"].map(|out| desk.read(&format!("{out}/{name}")));
        let (numbers, code) = ("<table>.*?</table>", "(?s)pub fn.*?</pre>|<pre>[^\n]*?</pre>");
        assert_eq!(all(numbers, &english), all(numbers, &chinese));
        assert_eq!(all(code, &english), all(code, &chinese));
        assert!(chinese.contains("<html lang=\"zh-CN\">"));
        assert_chinese(&Regex::new(&format!("{code}|<style>.*</style>")).unwrap().replace_all(&chinese, ""));
    }
}
