//! `train --language-model`, `generate`, `fill`, and `explain` for their models.

use serde_json::{Value, json};

use super::*;

const TINY: &str = "--language-model --width 32 --heads 2 --blocks 1 --context 12 --learning-rate 0.01";
const VERSE: &str = "床前明月光，疑是地上霜。\n";

/// A desk with the tiny random models in it, and what transformers computes with them.
fn desk_with_models() -> (Desk, Value) {
    let (desk, fixtures) = (Desk::new(), repository("tests/fixtures/language-models"));
    for model in ["gpt2", "llama", "bert-cased"] {
        for file in fixtures.join(model).read_dir().unwrap().map(Result::unwrap) {
            desk.write(&format!("{model}/{}", file.file_name().display()), std::fs::read(file.path()).unwrap());
        }
    }
    (desk, serde_json::from_slice(&std::fs::read(fixtures.join("expected.json")).unwrap()).unwrap())
}

#[test]
fn a_book_however_saved_trains_one_model_which_writes_and_resumes() {
    let (desk, book) = (Desk::new(), VERSE.repeat(100));
    desk.write("book.txt", &book);
    desk.write("windows.txt", encoding_rs::GB18030.encode(&book.replace('\n', "\r\n")).0);
    let result =
        desk.run(&format!("train book.txt {TINY} --epochs 15 --out a --json")).ends(0, &["held-out loss"]).json();
    assert!(result["dev_bits_per_byte"].as_f64().unwrap() < 0.05, "{result}");
    desk.run(&format!("train windows.txt {TINY} --epochs 15 --out b")).ends(0, &["GB18030"]);
    assert!(desk.weights("a") == desk.weights("b") && desk.read("a/loss.svg").contains("held out"));

    for prompt in ["床前", "霜霜霜霜霜霜霜霜明月光，疑是地上霜。\n床前"] {
        let ran = desk.run(&format!("generate --model a {prompt} --max-tokens 10 --temperature 0"));
        assert_eq!(ran.ends(0, &[]).out, "明月光，疑是地上霜。\n");
    }
    assert_eq!(desk.run("generate --model a --max-tokens 2 --temperature 0").ends(0, &[]).out, "床前\n");
    desk.run("generate --model a 床X").ends(0, &["not in the model's vocabulary: X"]);
    desk.run("generate --model a 床 --chat").ends(1, &["no chat template"]);
    desk.run("translate --model a 床").ends(1, &["`generate`"]);

    desk.run(&format!("train book.txt {TINY} --out a")).ends(1, &["already holds a model"]);
    desk.run("train book.txt --out a --resume --subwords 300").ends(1, &["subwords was not set"]);
    assert_eq!(desk.run("train book.txt --out a --resume --epochs 16 --json").ends(0, &[]).json()["epochs"], 16.0);
}

#[test]
fn wrong_training_input_is_named_and_leaves_no_folder() {
    let desk = Desk::new();
    desk.write("book.txt", VERSE);
    desk.write("blank.txt", " \n\n");
    desk.run("train blank.txt --language-model --out a").ends(1, &["no text"]);
    desk.run("train book.txt --language-model --out a --dev blank.txt").ends(1, &["blank.txt"]);
    desk.run("train book.txt book.txt --language-model --out a").ends(2, &["one file"]);
    desk.run("train book.txt --out a --context 8").ends(2, &["--language-model"]);
    desk.run("train book.txt --language-model --out a --subwords 100").ends(2, &["258"]);
    desk.run("train book.txt --language-model --out a --context 1025").ends(2, &["1024"]);
    desk.write("prose.txt", "It was a dark night.\nNobody came.\n");
    desk.run("train prose.txt --out a").ends(1, &["--language-model"]);
    assert!(!desk.folder.join("a").exists());
}

#[test]
fn a_book_that_is_cut_inside_a_character_keeps_its_encoding_and_names_the_damage() {
    let (desk, book) = (Desk::new(), format!("{}霜", VERSE.repeat(100)));
    let bytes = encoding_rs::GB18030.encode(&book).0;
    desk.write("cut.txt", &bytes[..bytes.len() - 1]);
    let says = ["GB18030", "it begins \"床前明月光", "damaged characters: 1, the first on line 101"];
    desk.run(&format!("train cut.txt {TINY} --epochs 1 --out a")).ends(0, &says);
}

#[test]
fn generate_takes_standard_input_untouched_and_samples_by_its_seed() {
    let (desk, expected) = desk_with_models();
    for (flags, case) in
        [("gpt2", "/gpt2/plain/7"), ("llama --no-cache", "/llama/plain/7"), ("llama --chat", "/llama/chat/7")]
    {
        let mut command = desk.command(&format!("generate --max-tokens 12 --temperature 0 --json --model {flags}"));
        let (result, case) =
            (finish(&mut command, b"First line\nSecond line\n").json(), expected.pointer(case).unwrap());
        assert_eq!(
            [&result["prompt_ids"], &result["ids"], &result["text"]],
            [&case["prompt"], &case["ids"], &case["text"]]
        );
        assert!(["prompt_tokens_per_second", "tokens_per_second"].iter().all(|key| result[key].as_f64() > Some(0.0)));
    }
    let ids = |flags: &str| {
        desk.run(&format!("generate --model gpt2 A --max-tokens 12 --json {flags}")).json()["ids"].clone()
    };
    let greedy = &expected["gpt2"]["plain"][2]["ids"];
    assert!(["--top-k 1", "--top-p 1e-9", "--temperature 0"].iter().all(|flags| ids(flags) == *greedy));
    assert_eq!(ids("--top-p 0.9 --seed 1"), ids("--top-p 0.9 --seed 1 --threads 1"));
    assert_ne!(ids("--top-p 0.9 --seed 1"), ids("--top-p 0.9 --seed 2"));
    for flags in ["--temperature -1", "--temperature nan", "--top-p 0", "--top-p 1.5", "--top-k 0", "--max-tokens 0"] {
        desk.run(&format!("generate --model gpt2 A {flags}")).ends(2, &[flags.split(' ').next().unwrap()]);
    }
    finish(&mut desk.command("generate --model gpt2"), b"\xff\xfeA\0").ends(1, &["UTF-8"]);
    desk.run("generate --model gpt2 A --temperature 0").ends(0, &["at most 64 tokens"]);
}

#[test]
fn generate_samples_by_a_fresh_seed_that_it_prints_and_hints_at_chat() {
    let (desk, _) = desk_with_models();
    let [first, second] = [0; 2].map(|_| desk.run("generate --model gpt2 A --max-tokens 30").ends(0, &["--seed "]));
    let seeds = [&first, &second].map(|ran| ran.err.split(' ').nth(1).unwrap());
    let with_seed = |seed| desk.run(&format!("generate --model gpt2 A --max-tokens 30 --seed {seed}")).out;
    assert!(seeds[0] != seeds[1] && with_seed(seeds[0]) == first.out && with_seed("1") != with_seed("2"));
    assert!(!first.err.contains("--chat"));
    desk.run("generate --model llama Why? --max-tokens 1").ends(0, &["add --chat"]);
    desk.run("generate --model llama a<|im_end|>b --chat --max-tokens 1").ends(0, &["<|im_end|> in the question"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_shows_the_prompt_before_its_continuation() {
    let ((desk, _), line) = (desk_with_models(), "generate --model gpt2 Once --max-tokens 3 --temperature 0");
    let mut script = Command::new("script");
    let shown = script.args(["-qc", &format!("'{PROGRAM}' {line}"), "/dev/null"]).current_dir(&desk.folder).output();
    assert_eq!(
        String::from_utf8(shown.unwrap().stdout).unwrap().replace('\r', ""),
        format!("Once{}", desk.run(line).out)
    );
}

#[test]
fn subwords_write_only_whole_characters_of_the_text() {
    let desk = Desk::new();
    let text: String = (0..3000_u32).filter_map(|n| char::from_u32(0x4e00 + n * n % 397 * 23)).collect();
    desk.write("text.txt", text.clone() + "\u{fffd}。\n" + &text);
    desk.run(&format!("train text.txt {TINY} --subwords 300 --epochs 1 --out a")).ends(0, &[]);
    for seed in 0..4 {
        let ran = desk.run(&format!("generate --model a 一 --temperature 3 --seed {seed} --max-tokens 40{seed}"));
        let written = ran.ends(0, &[]).out.replace(['\n', '。'], "");
        assert!(written.chars().count() > 100 && written.chars().all(|c| text.contains(c)), "{written}");
    }
    let characters: Vec<char> = text.chars().collect();
    desk.write(
        "a.tsv",
        characters.chunks(5).map(|row| format!("a b\t{}\n", String::from_iter(row))).collect::<String>(),
    );
    desk.run("train a.tsv --width 16 --heads 2 --blocks 1 --subwords 300 --epochs 1 --out b").ends(0, &[]);
    for flags in ["--max-tokens 7", "--max-tokens 8 --beam 3"] {
        let written = desk.run(&format!("translate --model b a {flags}")).ends(0, &[]).out;
        assert!(written.trim_end().chars().all(|c| text.contains(c)), "{written}");
    }
}

#[test]
fn fill_and_explain_give_the_same_guesses() {
    let (desk, expected) = desk_with_models();
    let (masks, right) = (
        desk.run("fill --model bert-cased A[MASK] --top 3 --json").json()["masks"].clone(),
        &expected["bert-cased"]["plain"][2],
    );
    assert_eq!(masks[0].as_array().unwrap().len(), 3);
    assert!((masks[0][2]["probability"].as_f64().unwrap() - right["probabilities"][2].as_f64().unwrap()).abs() < 1e-5);
    desk.run("fill --model bert-cased A").ends(1, &["no [MASK]"]);

    desk.run("explain --model bert-cased A[MASK] --out a.json").ends(0, &[]);
    let seen: Value = serde_json::from_str(&desk.read("a.json")).unwrap();
    assert_eq!((&seen["source_tokens"], &seen["decoder"]), (&json!(["[CLS]", "A", "[MASK]", "[SEP]"]), &Value::Null));
    assert_eq!(seen["likeliest"][2][0]["token"], masks[0][0]["token"]);

    desk.run("explain --model gpt2 <&> --out a.json").ends(0, &[]);
    let seen: Value = serde_json::from_str(&desk.read("a.json")).unwrap();
    assert_eq!((&seen["target_tokens"], &seen["encoder"]), (&json!(["<", "&", ">"]), &Value::Null));
    assert_eq!([&seen["decoder"][1][3][0][0], &seen["decoder"][1][3][1][0]], [1.0, 0.0]);
    desk.run("explain --model llama <&> --chat --out a.svg --head decoder:1:2").ends(0, &[]);
    assert!(
        roxmltree::Document::parse(&desk.read("a.svg"))
            .unwrap()
            .descendants()
            .any(|node| node.text().is_some_and(|text| text.trim() == "Input: <&>"))
    );
    desk.run("explain --model gpt2 A --out a.html --target B").ends(2, &["--target"]);
    desk.run("explain A --out a.html --chat").ends(2, &["--chat"]);
}
