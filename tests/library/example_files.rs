//! Labels and conversations, in files as people have them.

use transformer_steps::text::{Conversation, Labelled, Message, Reading};

use super::*;

const TEXTS: [&str; 6] = ["A fine film.", "好看", "Dull, and long", "I left", "Loved it!", "so so"];

fn read<T>(name: &str, content: &str, read: impl Fn(PathBuf) -> Result<T, Error>) -> Result<T, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    read(folder.path().join(name))
}

fn labelled(name: &str, content: &str, reading: &Reading) -> Result<(Vec<Labelled>, Vec<String>), Error> {
    read(name, content, |path| Labelled::read(path, reading))
}

#[test]
fn labels_are_found_first_or_last_with_any_heading_or_none() {
    let row_forms: [(&str, &[&str]); 6] = [
        ("TEXT\tLABEL", &["", "text\tlabel\n", "My reviews\n\nSentence\tSentiment\n", "评论\t好坏\n", "tweet\tmood\n"]),
        ("LABEL\tTEXT", &["", "标签\t文本\n", "v1\tv2\n", "Exported\t2024\nlabel\ttext\n"]),
        ("\"TEXT\",LABEL", &["", "review,stars\n", "0,1\n", "\u{feff}Text,Label\r\n"]),
        ("N;LABEL;\"TEXT\"", &["", "id;kind;body\n", ";label;text\n", ";0;1\n"]),
        ("{\"label\": \"LABEL\", \"text\": \"TEXT\"}", &[""]),
        ("{\"id\": N, \"user\": \"u N\", \"text\": \"TEXT\", \"label\": \"LABEL\"}", &[""]),
    ];
    for labels in [["good", "bad"], ["1", "0"], ["好评", "差评"]] {
        let right = Vec::from_iter((0..6).map(|n| Labelled::new(TEXTS[n], labels[n / 3])));
        for (form, top) in row_forms.iter().flat_map(|(form, tops)| tops.iter().map(move |top| (form, top))) {
            let line =
                |n: usize| form.replace('N', &n.to_string()).replace("TEXT", TEXTS[n]).replace("LABEL", labels[n / 3]);
            let content = format!("{top}{}\n\n", Vec::from_iter((0..6).map(line)).join("\n"));
            assert_eq!(labelled("rows.txt", &content, &Reading::default()).expect(&content).0, right, "{content}");
        }
    }
}

#[test]
fn a_label_that_comes_only_after_thousands_of_rows_is_found() {
    let content = String::from_iter((0..3000).map(|n| format!("{},0,text number {n}\n", n / 2900)));
    assert_error(labelled("a.csv", &content, &Reading::default()), &["columns 1, 2, 3", "--columns TEXT,LABEL"]);
    let (rows, _) = labelled("a.csv", &content.replace(",0,", ","), &Reading::default()).unwrap();
    assert_eq!((rows.len(), &rows[2999]), (3000, &Labelled::new("text number 2999", "1")));
    assert_eq!(labelled("a.csv", &content, &Reading::default().columns("3", "1")).unwrap().0, rows);
}

#[test]
fn rows_that_are_no_examples_are_skipped_and_named() {
    let content = "text,label\nfine,Good\ndull, and long,bad\nno label,\nnice,good\nawful,bad\n";
    let (rows, notes) = labelled("a.csv", content, &Reading::default()).unwrap();
    assert_eq!(rows, [("fine", "Good"), ("nice", "Good"), ("awful", "bad")].map(|(a, b)| Labelled::new(a, b)));
    for said in ["too many cells; a text with the separator in it needs quotes): line 3", "no label): line 4"] {
        assert!(notes.iter().any(|note| note.ends_with(said)), "{notes:?}");
    }
    assert_error(labelled("a.txt", "one line\nanother\n", &Reading::default()), &["both a text and one label"]);
    let mostly_cut = format!("label,text\n{}1,good\n1.0,fine\n0,bad\n", "1,well, it was good\n".repeat(9));
    let (rows, _) = labelled("a.csv", &mostly_cut, &Reading::default()).unwrap();
    assert_eq!(rows, [("good", "1"), ("fine", "1"), ("bad", "0")].map(|(a, b)| Labelled::new(a, b)));
    let unknown = "用户评论的内容,情感倾向\n好吃,正\n不错,正\n难吃,负\n";
    assert_error(labelled("a.csv", unknown, &Reading::default()), &["line 1", "--header or --no-header"]);
    let counts = [true, false].map(|has| labelled("a.csv", unknown, &Reading::default().header(has)).unwrap().0.len());
    assert_eq!(counts, [3, 4]);
    let odd = labelled("a.csv", "text,label\ncafe\u{301}\u{a0}noir,a\n", &Reading::default()).unwrap().0;
    assert_eq!(odd, [Labelled::new("café noir", "a")]);
    let truths = labelled("a.jsonl", "{\"text\": \"a\", \"label\": true}", &Reading::default()).unwrap().0;
    assert_eq!(truths, [Labelled::new("a", "true")]);
}

fn conversations(name: &str, content: &str) -> Result<(Vec<Conversation>, Vec<String>), Error> {
    read(name, content, |path| Conversation::read(path, &Reading::default()))
}

#[test]
fn every_form_of_questions_and_answers_gives_the_same_turns() {
    let right = [Conversation::new("Add these.\n\n1, 2", "3"), Conversation::new("你好", "Hi.\nWelcome.")];
    let turns = |list: &str, [role, text, user, model]: [&str; 4]| {
        let turn = |who: &str, said: &Message| serde_json::json!({role: who, text: said.content});
        let record = |all: &Conversation| serde_json::json!({list: [turn(user, &all.0[0]), turn(model, &all.0[1])]});
        format!("{}\n{}\n", record(&right[0]), record(&right[1]))
    };
    let alpaca = r#"[{"output": "3", "input": "1, 2", "instruction": "Add these."},
        {"instruction": "你好", "input": null, "output": "Hi.\nWelcome."}]"#;
    for (name, content) in [
        ("a.json", alpaca),
        ("a.csv", "Title\nInstruction,Input,Output\nAdd these.,\"1, 2\",3\n\n你好,,\"Hi.\nWelcome.\"\n"),
        ("a.jsonl", &turns("messages", ["role", "content", "user", "assistant"])),
        ("a.json", &turns("conversations", ["from", "value", "human", "gpt"])),
        ("a.csv", "\"Add these.\n\n1, 2\",3\n你好,\"Hi.\nWelcome.\"\n"),
        ("a.csv", "答案,问题\n3,\"Add these.\n\n1, 2\"\n\"Hi.\nWelcome.\",你好\n"),
    ] {
        assert_eq!(conversations(name, content).expect(content).0, right, "{content}");
    }
}

#[test]
fn turns_keep_their_roles_and_a_record_without_an_answer_is_named() {
    let turn = |(role, text): (&str, &str)| format!("{{\"role\": \"{role}\", \"content\": \"{text}\"}}");
    let record = |turns: &[(&str, &str)]| {
        format!("{{\"messages\": [{}]}}\n", Vec::from_iter(turns.iter().copied().map(turn)).join(","))
    };
    let all =
        [("system", "Be kind."), ("user", "a"), ("assistant", "b"), ("user", "c"), ("assistant", "d"), ("user", "e")];
    let content = [record(&all), record(&all[..2]), record(&[("user", "a"), ("tool", "b")])].concat();
    let (rows, notes) = conversations("a.jsonl", &content).unwrap();
    assert_eq!(rows, [Conversation(all[..5].iter().map(|(role, text)| Message::new(role, text)).collect())]);
    assert!(notes.concat().contains("is missing): line 2") && notes.concat().contains("gpt): line 3"), "{notes:?}");
    let earlier = r#"{"system": "Be kind.", "instruction": "c", "output": "d", "history": [["a", "b"]]}"#;
    assert_eq!(conversations("a.json", earlier).unwrap().0, rows);
    assert_eq!(conversations("a.json", &record(&all)).unwrap().0, rows);
    let told = conversations("a.csv", "system,question,answer\nBe kind.,a,b\n,c,Well, d\n").unwrap().0;
    assert_eq!(told, [Conversation(rows[0].0[..3].to_vec())]);
    assert_error(conversations("a.jsonl", &format!("[{}, {}]", turn(all[1]), turn(all[2]))), &["each row is one turn"]);
    let three = r#"{"prompt": "Say it.", "chosen": "It.", "rejected": "No."}"#;
    assert_error(conversations("a.json", three), &["--columns"]);
}
