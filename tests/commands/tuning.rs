//! `train --from`, `classify`, `chat` and `export`, on the tiny random models.

use serde_json::{Value, json};

use super::*;

const ROWS: [(&str, &str); 2] = [("the cat and the dog", "宠物"), ("rain falls on the sun", "sky")];

impl Desk {
    /// It has the models `gpt2`, `llama` and `bert`, 30 labelled rows, and four questions with answers.
    pub fn for_tuning() -> Self {
        let desk = Self::new();
        for (name, model) in [("gpt2", "gpt2"), ("llama", "llama"), ("bert", "bert-uncased")] {
            for file in repository("tests/fixtures/language-models").join(model).read_dir().unwrap().flatten() {
                desk.write(&format!("{name}/{}", file.file_name().display()), std::fs::read(file.path()).unwrap());
            }
        }
        let row = |n: usize| {
            format!("{}\t{} {}\n", ROWS[n / 20].1, ["a", "the", "to"][n % 3].repeat(1 + n / 3), ROWS[n / 20].0)
        };
        desk.write("rows.tsv", String::from_iter((0..30).map(row)));
        desk.write("chats.csv", "question,answer\nHi,Hello\ntea?,hot\nthe sun?,up\nwhy,so\n");
        desk
    }

    fn feed(&self, line: &str, input: &str) -> Ran {
        finish(&mut self.command(line), input.as_bytes())
    }

    fn description(&self, model: &str) -> Value {
        serde_json::from_str(&self.read(&format!("{model}/model.json"))).unwrap()
    }
}

fn json_lines(ran: &Ran) -> Vec<Value> {
    ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn every_family_learns_labels_from_a_file_that_is_sorted_by_them() {
    let desk = Desk::for_tuning();
    desk.run("train rows.tsv --language-model --out own --width 16 --heads 2 --blocks 1 --epochs 20").ends(0, &[]);
    for from in ["bert", "gpt2", "llama", "own"] {
        let line = format!("train rows.tsv --classifier --from {from} --out {from}-2 --learning-rate 0.01 --epochs 20");
        let result =
            desk.run(&format!("{line} --json")).ends(0, &["\"sky\" 9, \"宠物\" 18", "27 rows, with 3 held out"]).json();
        assert_eq!((&result["dev_accuracy"], &result["confusion"]), (&json!(1.0), &json!([[1, 0], [0, 2]])), "{from}");
        assert_eq!(result["dev_accuracy_of_guessing"], 2.0 / 3.0);
        assert_eq!(result["trained_parameters"] == result["parameters"], from == "own");

        let input = format!("a {}\r\n\n{} {}", ROWS[0].0, "a".repeat(8), ROWS[1].0);
        assert_eq!(desk.feed(&format!("classify --model {from}-2"), &input).ends(0, &[]).out, "宠物\n\nsky\n");
        desk.write("texts.txt", &input);
        assert_eq!(desk.run(&format!("classify --model {from}-2 --input texts.txt")).out, "宠物\n\nsky\n");
        let first = &json_lines(&desk.feed(&format!("classify --model {from}-2 --json"), &input))[0]["probabilities"];
        let [pet, sky] = ["宠物", "sky"].map(|label| first[label].as_f64().unwrap());
        assert!(pet > sky && (pet + sky - 1.0).abs() < 1e-6);
    }
    let said = desk.run("train rows.tsv --out bert-2 --resume").ends(0, &["already finished"]).out;
    assert!(said.contains("100.0% of 3 rows; always guessing \"宠物\" gives 66.7%"), "{said}");
    assert!(said.ends_with("   (1)     1     0  sky\n   (2)     0     2  宠物\n"), "{said}");
}

#[test]
fn rows_that_cannot_teach_are_named_and_those_that_are_cut_are_counted() {
    let desk = Desk::for_tuning();
    let train = |more: &str| desk.run(&format!("train {more} --out a --epochs 1 --overwrite"));
    desk.write("one.csv", "text,label\nthe cat,yes\nthe dog,yes\nthe sun,yes\n");
    train("one.csv --classifier --from bert").ends(1, &["only label of all 3 rows is \"yes\""]);
    desk.write("dev.csv", "text,label\nthe moon,SKY\ntea,drink\nmilk,drink\n");
    train("rows.tsv --dev dev.csv --classifier --from bert").ends(1, &["\"drink\" is on 2 held-out texts"]);
    assert!(!desk.folder.join("a").exists());
    train("rows.tsv --dev rows.tsv --classifier --from bert").ends(0, &["30 of --dev's 30 rows are not held out"]);
    train("rows.tsv --classifier --from bert --context 4")
        .ends(0, &["27 of 27 texts have over 4 tokens", "3 of 3 held-out"]);
    desk.write("odd.csv", "text,label\n鱻 one,a\n鱻 two,b\n");
    train("odd.csv --classifier --from bert").ends(0, &["does not know, such as 鱻"]);
    let long = "the cat ".repeat(100);
    desk.write("long.csv", format!("question,answer\nHi,Hello\n{long},no\nwhy,{long}\n"));
    train("long.csv --chat --from gpt2").ends(0, &["2 of 3 conversations have over 64 tokens", "1 are left out"]);
    desk.run(&format!("classify --model bert {}", "a".repeat(9))).ends(1, &["train --classifier"]);
    train("chats.csv --chat --from bert").ends(1, &["it is a BERT"]);
    train("rows.tsv --classifier").ends(2, &["--from"]);
    train("rows.tsv --from bert").ends(2, &["--classifier, --language-model or --chat"]);
    train("rows.tsv --classifier --from bert --width 8").ends(2, &["--width"]);
}

#[test]
fn a_lora_checkpoint_holds_only_what_was_trained_and_opens_only_beside_its_base() {
    let desk = Desk::for_tuning();
    let result = desk.run("train chats.csv --chat --from gpt2 --out a --lora 2 --json").ends(0, &[]).json();
    // In each of two blocks: four matrices of 16 × 16, and two of 16 × 64.
    assert_eq!(result["trained_parameters"], 2 * 2 * (4 * 32 + 2 * 80));
    let stored = transformer_steps::store::read_matrices(desk.folder.join("a/model.safetensors")).unwrap();
    assert_eq!(json!(stored.values().map(|matrix| matrix.len()).sum::<usize>()), result["trained_parameters"]);
    assert_eq!(desk.description("a")["format"], 3);
    let write = |model: &str| desk.run(&format!("generate --model {model} --chat Hi --temperature 0 --max-tokens 5"));
    let before = write("a").ends(0, &[]).out;

    desk.run("train chats.csv --chat --from gpt2 --out gpt2 --overwrite").ends(1, &["holds the base model"]);
    desk.run("train chats.csv --chat --from gpt2 --out gpt2 --overwrite --lora 0").ends(1, &["a pretrained one"]);
    desk.run("train chats.csv --chat --from ./gpt2/ --out a --resume").ends(0, &["already finished"]);
    desk.run("train chats.csv --chat --from a --out b --lora 4").ends(1, &["rank 2"]);
    desk.run("train chats.csv --from llama --out a --resume").ends(1, &["from was", "gpt2"]);
    desk.run("train chats.csv --chat --from gpt2 --out whole --lora 0 --epochs 1").ends(0, &[]);
    std::fs::create_dir(desk.folder.join("moved")).unwrap();
    std::fs::rename(desk.folder.join("gpt2"), desk.folder.join("moved/gpt2")).unwrap();
    write("a").ends(1, &["base model", "gpt2", "base.model"]);
    write("whole").ends(0, &[]);
    std::fs::rename(desk.folder.join("a"), desk.folder.join("moved/a")).unwrap();
    assert_eq!(write("moved/a").ends(0, &[]).out, before);
    let mut weights = desk.weights("moved/gpt2");
    *weights.iter_mut().nth_back(3).unwrap() ^= 1;
    desk.write("moved/gpt2/model.safetensors", weights);
    write("moved/a").ends(1, &["is now another"]);
}

#[test]
fn a_base_that_is_trained_further_is_kept_for_its_lora() {
    let desk = Desk::for_tuning();
    desk.run("train chats.csv --language-model --out own --width 16 --heads 2 --blocks 1 --epochs 100").ends(0, &[]);
    desk.run("train chats.csv --chat --from own --out a --lora 2 --epochs 5").ends(0, &[]);
    let write = || desk.run("generate --model a --chat Hi --temperature 0 --max-tokens 5");
    let before = write().ends(0, &[]).out;
    desk.run("train chats.csv --out own --resume --epochs 200 --keep-last").ends(0, &["base of a LoRA", "replaced-1"]);
    write().ends(1, &["is now another", "base.model"]);
    let mut description = desk.description("a");
    description["base"]["model"] = "own/replaced-1".into();
    desk.write("a/model.json", description.to_string());
    assert_eq!(write().ends(0, &[]).out, before);
}

#[test]
fn a_model_that_overfits_keeps_its_best_weights_and_one_that_is_ruined_is_not_saved() {
    let desk = Desk::for_tuning();
    desk.write("dev.csv", "question,answer\nHi,hot tea\nthe cat,so up\n");
    let train = |more: &str| desk.run(&format!("train chats.csv --dev dev.csv --chat --from gpt2 --json {more}"));
    let run = "--lora 0 --learning-rate 0.01 --epochs 200";
    let best = train(&format!("{run} --out a")).ends(0, &["the best, are kept"]).json();
    let last = train(&format!("{run} --out b --keep-last")).ends(0, &["higher than before"]).json();
    let loss = |result: &Value, name: &str| result[name].as_f64().unwrap();
    assert!(
        loss(&best, "dev_loss") < loss(&best, "dev_loss_before")
            && loss(&best, "dev_loss") + 0.5 < loss(&last, "dev_loss")
    );
    let again = desk.run("train chats.csv --dev dev.csv --chat --from a --out c --epochs 1 --json").ends(0, &[]).json();
    assert!((loss(&again, "dev_loss_before") - loss(&best, "dev_loss")).abs() < 1e-5);

    let kept = desk.weights("a");
    train("--lora 0 --learning-rate 30 --epochs 60 --out a --overwrite").ends(1, &["training failed", "too high"]);
    assert!(desk.weights("a") == kept);
}

#[test]
fn a_classifier_goes_back_to_earlier_weights_only_if_they_are_more_often_right() {
    let desk = Desk::for_tuning();
    let train = |dev: &[(usize, usize)], out: &str| {
        let row = |(n, &(text, label)): (usize, &(usize, usize))| {
            format!("{} {} sat\t{}\n", "a".repeat(n + 1), ROWS[text].0, ROWS[label].1)
        };
        desk.write("dev.tsv", format!("text\tlabel\n{}", String::from_iter(dev.iter().enumerate().map(row))));
        desk.run(&format!(
            "train rows.tsv --dev dev.tsv --classifier --from bert --learning-rate 0.003 --epochs 40 --json --out {out}"
        ))
    };
    // At first it guesses the commoner label for every text. These rows reward that, and later it is sure that they are wrong.
    let earlier = train(&[(1, 0); 6], "a").ends(0, &["the best, are kept"]).json();
    let last = train(&[(1, 0), (0, 0), (0, 0), (0, 0)], "b").ends(0, &["rose from", "the last are kept"]).json();
    assert_eq!((&earlier["dev_accuracy"], &last["dev_accuracy"]), (&json!(1.0), &json!(0.75)));
    assert!(desk.weights("a") != desk.weights("b"));
}

#[test]
fn a_gpt_of_ones_own_learns_new_characters_and_to_end_its_answers() {
    let desk = Desk::for_tuning();
    desk.run("train chats.csv --language-model --out own --width 32 --heads 2 --blocks 1 --epochs 20").ends(0, &[]);
    desk.run("chat --model own").ends(1, &["no chat template", "train --chat"]);
    desk.write(
        "zh.jsonl",
        "{\"instruction\": \"你好\", \"output\": \"喝茶\"}\n{\"instruction\": \"Hi\", \"output\": \"Hello\"}",
    );
    desk.run("train zh.jsonl --chat --from own --out chatty --learning-rate 0.01").ends(0, &[]);
    assert_eq!(desk.feed("chat --model chatty --temperature 0", "你好\n").ends(0, &[]).out, "喝茶\n");
    desk.write("more.txt", "一二三。".repeat(50));
    let result = desk.run("train more.txt --language-model --from own --out more --json").ends(0, &[]).json();
    assert!(result["dev_loss"].as_f64().unwrap() < 0.3 * result["dev_loss_before"].as_f64().unwrap(), "{result}");
    assert_eq!(desk.run("generate --model more 一二 --temperature 0 --max-tokens 6").out, "三。\n");
}

#[test]
fn a_chat_keeps_its_cache_and_says_when_it_forgets() {
    let desk = Desk::for_tuning();
    desk.run("train chats.csv --chat --from gpt2 --out a --lora 0 --learning-rate 0.01 --epochs 100").ends(0, &[]);
    let input = format!("Hi\n\ntea?\n{}\nwhy\nthe sun?\nHi\n", "cat ".repeat(70));
    let chat = |more: &str| desk.feed(&format!("chat --model a --temperature 0 --max-tokens 6 --json{more}"), &input);
    let turns = json_lines(&chat("").ends(1, &["line 4 is left out", "fallen out of the window of 64"]));
    let uncached = json_lines(&chat(" --no-cache"));
    let ids = |turn: &Value, name: &str| turn[name].as_array().unwrap().clone();
    assert_eq!((turns.len(), &turns[0]["text"], &turns[0]["cached"]), (5, &json!("Hello"), &json!(0)));
    let said = [ids(&turns[0], "prompt_ids"), ids(&turns[0], "ids")].concat();
    assert!(ids(&turns[1], "prompt_ids").starts_with(&said) && turns[1]["cached"] == said.len() - 1, "{turns:?}");
    assert!(turns.iter().any(|turn| turn["forgotten"] != 0));
    for (turn, plain) in turns.iter().zip(&uncached) {
        assert_eq!((&turn["ids"], &plain["cached"]), (&plain["ids"], &json!(0)));
        assert!(ids(turn, "prompt_ids").len() <= 58);
    }
    let told = json_lines(&chat(" --system tea"));
    assert!(told.iter().all(|turn| ids(turn, "prompt_ids")[..6] == ids(&told[0], "prompt_ids")[..6]));
    assert_ne!(ids(&told[0], "prompt_ids")[..6], ids(&turns[0], "prompt_ids")[..6]);
}

#[test]
fn an_export_opens_here_too_and_replaces_nothing() {
    let desk = Desk::for_tuning();
    desk.run("train chats.csv --chat --from llama --out a --learning-rate 0.01").ends(0, &[]);
    desk.run("export --model a --out b").ends(0, &[]);
    let write =
        |model: &str| desk.run(&format!("generate --model {model} --chat Hi --temperature 0 --max-tokens 9")).out;
    assert!(write("a") == write("b") && write("a") != write("llama"));
    desk.run("export --model a --out llama").ends(1, &["not an empty folder"]);
    desk.run("export --model b --out c --adapter").ends(1, &["no LoRA"]);
    desk.run("train chats.csv --language-model --out odd --width 8 --heads 2 --epochs 1 --without w-o").ends(0, &[]);
    desk.run("export --model odd --out c").ends(1, &["w_o = false"]);
    assert!(!desk.folder.join("c").exists());
}
