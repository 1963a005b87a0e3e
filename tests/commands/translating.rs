//! `translate`, `explain` and `score`.

use super::*;

#[test]
fn output_lines_stay_aligned_with_input_lines() {
    let input = [format!("\u{feff}我喝茶。\r\n\n{}\n", "茶".repeat(2000)).as_bytes(), b"\xff\n", "她喝鱻。".as_bytes()]
        .concat();
    for options in ["--batch 1", "--batch 3 --beam 2"] {
        let ran = finish(&mut Desk::new().command(&format!("translate --model zh-en {options}")), &input);
        let ran = ran.ends(
            1,
            &[
                "line 3: the number of tokens",
                "1024",
                "line 4: it is not UTF-8",
                "line 5: not in the model's vocabulary: 鱻",
            ],
        );
        let lines: Vec<&str> = ran.out.lines().collect();
        assert_eq!((&lines[..4], lines.len()), (&["I drink tea.", "", "", ""][..], 5));
    }
}

#[test]
fn files_stand_in_for_the_pipes_and_neither_input_nor_earlier_output_is_lost() {
    let (desk, text) = (Desk::new(), "\u{feff}我喝茶。\r\n\r\n她喝茶。\r\n");
    desk.write("utf-8.txt", text);
    // As PowerShell's `>` saves it.
    desk.write("utf-16.txt", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    for name in ["utf-8", "utf-16"] {
        assert_eq!(desk.run(&format!("translate --input {name}.txt --out {name}.en")).ends(0, &[]).out, "");
        assert_eq!(desk.read(&format!("{name}.en")), "I drink tea.\n\nShe drinks tea.\n");
    }
    desk.run("translate --input utf-8.txt --out ./utf-8.txt").ends(1, &["would destroy the input"]);
    desk.run("translate --input utf-8.txt --out nowhere/a.txt").ends(1, &["a folder that exists"]);
    desk.run("translate --input utf-8.txt --out utf-8.en --without-head cross:9:9").ends(1, &["no head"]);
    desk.run("translate --input utf-8.txt 茶").ends(2, &["--input"]);
    assert_eq!([desk.read("utf-8.txt"), desk.read("utf-8.en")], [text, "I drink tea.\n\nShe drinks tea.\n"]);

    desk.write("long.txt", format!("{}\n她喝茶。", "茶".repeat(2000)));
    desk.run("translate --input long.txt --out long.en").ends(1, &["1 of 2 lines were refused"]);
    assert_eq!(desk.read("long.en"), "\nShe drinks tea.\n");
}

#[test]
fn a_prefix_goes_before_each_line_and_heads_switch_off() {
    let desk = Desk::new();
    assert_eq!(finish(&mut desk.command("translate --prefix 她"), "喝茶。\n\n".as_bytes()).out, "She drinks tea.\n\n");
    let blind: Vec<String> = (0..8).map(|head| format!("cross:{}:{}", head / 4, head % 4)).collect();
    let without_source = |text: &str| {
        desk.run(&format!("translate --max-tokens 9 --without-head {} {text}", blind.join(","))).ends(0, &[]).out
    };
    assert_eq!(without_source("她喝茶。"), without_source("汤姆有两只猫。"));
    desk.run("translate --without-head cross:9:0 茶").ends(1, &["no head cross:9:0"]);
    desk.run("translate --beam 0 茶").ends(2, &[]);
    desk.run("translate --model nowhere 茶").ends(1, &["nowhere", "no such folder"]);
}

#[test]
fn explain_writes_block_head_key_query() {
    let desk = Desk::new();
    assert_eq!(desk.run("explain 我每天喝茶。 --target tea --out a.json").ends(0, &[]).out, "tea\n");
    let json: serde_json::Value = serde_json::from_str(&desk.read("a.json")).unwrap();
    assert_eq!(json["source_tokens"], serde_json::json!(["我", "每天", "喝", "茶", "。", "</s>"]));
    assert_eq!(json["target_tokens"], serde_json::json!(["<s>", "tea"]));
    let cross: Vec<[f32; 2]> = serde_json::from_value(json["cross"][1][3].clone()).unwrap();
    assert!(cross.len() == 6 && (cross.iter().map(|key| key[1]).sum::<f32>() - 1.0).abs() < 1e-5);
    assert_eq!((&json["decoder"][0][0][0][0], &json["decoder"][0][0][1][0]), (&1.0.into(), &0.0.into()));
    desk.run("explain 茶 --out a.png").ends(2, &[".html or .json"]);
}

#[test]
fn explain_draws_one_head_with_its_labels() {
    let desk = Desk::new();
    desk.run("explain 她喝茶。 --out a.SVG --head cross:1:3").ends(0, &[]);
    desk.run("explain 她喝茶。 --out a.json").ends(0, &[]);
    let json: serde_json::Value = serde_json::from_str(&desk.read("a.json")).unwrap();
    let weights: Vec<Vec<f32>> = serde_json::from_value(json["cross"][1][3].clone()).unwrap();
    let svg = desk.read("a.SVG");
    let document = roxmltree::Document::parse(&svg).unwrap();
    let texts: Vec<&str> =
        document.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).collect();
    let numbers: Vec<String> = weights.concat().iter().map(|weight| format!("{weight:.2}")).collect();
    for part in ["block 1, head 3", "Model: zh-en", "Input: 她喝茶。", "Output: She drinks tea.", &numbers.join(" ")]
    {
        assert!(texts.join(" ").contains(part), "{part}");
    }
    desk.run("explain 她喝茶。 --out a.svg --head cross:1:3 --without-head cross:1:3 --max-tokens 2").ends(0, &[]);
    assert!(["switched off", "cut off after 2 tokens"].iter().all(|part| desk.read("a.svg").contains(part)));
    desk.run("explain 茶 --out b.svg --head cross:2:0").ends(1, &["no head cross:2:0"]);
    desk.run("explain 茶 --out b.html --head cross:1:0").ends(2, &["FILE.svg"]);
    assert!(!desk.folder.join("b.svg").exists() && !desk.folder.join("b.html").exists());
}

#[test]
fn only_a_sentence_outside_the_phrasebook_gets_a_note() {
    let ran = finish(&mut Desk::new().command("translate"), "你好\n茶喝我。\n".as_bytes());
    let ran = ran.ends(0, &["note: line 2: outside", "try 你好"]);
    assert_eq!((ran.out.lines().next(), ran.out.lines().count(), ran.err.lines().count()), (Some("Hello."), 2, 1));
}

#[test]
fn score_warns_about_unsegmented_chinese_and_refuses_unequal_files() {
    let desk = Desk::new();
    [
        ("h", "请关闭灯光。\n"),
        ("r", "\u{feff}请关掉灯光。\r\n"),
        ("two", "a\nb\n"),
        ("upper", "A B C D"),
        ("lower", "a b c d"),
    ]
    .into_iter()
    .for_each(|(name, text)| desk.write(name, text));
    assert!(desk.run("score h r --tokenize zh").out.starts_with("BLEU 37.99\n"));
    assert_eq!(desk.run("score h r --json").ends(0, &["--tokenize zh"]).json()["bleu"], 0.0);
    assert_eq!(
        desk.run("score upper r lower --lowercase --json").json(),
        serde_json::json!({"bleu": 100.0, "chrf": 100.0})
    );
    desk.run("score h two").ends(1, &["h has 1 lines but two has 2"]);
}

#[test]
fn lines_may_end_with_cr_and_an_invisible_line_is_empty() {
    let desk = Desk::new();
    assert_eq!(finish(&mut desk.command("translate"), "我喝茶。\r她喝茶。\r".as_bytes()).out.lines().count(), 2);
    let mut t5 = desk.command("translate --prefix the --model");
    assert_eq!(finish(t5.arg(repository("tests/fixtures/t5")), "\u{200b}\n".as_bytes()).ends(0, &[]).out, "\n");
}

#[test]
fn score_warns_when_bleu_means_nothing() {
    let desk = Desk::new();
    let score = |text: &str, tokenize: &str| {
        desk.write("a.txt", text);
        desk.run(&format!("score a.txt a.txt --json --tokenize {tokenize}"))
    };
    score("いぬがにわをはしります。", "13a").ends(0, &["--tokenize char"]);
    score("วันนี้อากาศดีมาก", "zh").ends(0, &["--tokenize char"]);
    score("The dog runs in the yard.", "char").ends(0, &["far too high"]);
    score("Run.\nStop.", "13a").ends(0, &["4 tokens", "chrF"]);
    for (text, tokenize) in
        [("いぬがにわをはしります。", "char"), ("犬 が 庭 を 走る 。", "13a"), ("The dog runs.", "13a")]
    {
        let ran = score(text, tokenize).ends(0, &[]);
        assert_eq!(ran.err, "");
        assert!(ran.json()["bleu"].as_f64() > Some(99.99));
    }
}

#[test]
fn the_default_model_reads_the_texts_language_and_a_wrong_use_gets_its_hint() {
    let desk = Desk::new();
    assert_eq!(finish(desk.command("translate").arg("She drinks tea."), b"").ends(0, &[]).out, "她喝茶。\n");
    assert_eq!(finish(&mut desk.command("translate"), b"She drinks tea.\n").out, "她喝茶。\n");
    desk.run("translate --model zh-en tea").ends(0, &["--model en-zh"]);
    let t5 = |line| finish(desk.command(line).arg(repository("tests/fixtures/t5")), b"").ends(0, &[]).err;
    assert!(
        t5("translate cat --model").contains("--prefix")
            && !t5("translate cat --prefix a: --model").contains("--prefix")
    );
}
