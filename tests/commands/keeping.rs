//! Which weights a folder holds after a run that replaces a model, overfits or fails.

use super::training::{SMALL, desk_with_pairs};
use super::*;

const TINY_GPT: &str = "--language-model --width 32 --heads 2 --blocks 1 --context 16 --threads 2";

impl Desk {
    pub fn weights(&self, folder: &str) -> Vec<u8> {
        std::fs::read(self.folder.join(folder).join("model.safetensors")).unwrap()
    }
}

fn desk_with_a_text() -> Desk {
    let desk = Desk::new();
    desk.write("text.txt", std::fs::read(repository("notebooks/my-text.txt")).unwrap());
    desk
}

#[test]
fn a_text_that_is_learned_by_heart_keeps_its_best_weights_unless_asked() {
    let desk = desk_with_a_text();
    let train = |more: &str| desk.run(&format!("train text.txt {TINY_GPT} --learning-rate 0.01 --json {more}"));
    let best = train("--epochs 100 --out a").ends(0, &["held-out loss rose from", "the best, are kept"]);
    let lowest: f64 = best.err.split("rose from ").nth(1).unwrap()[..5].parse().unwrap();
    let last = train("--epochs 100 --out b --keep-last").ends(0, &["last weights are kept"]);
    let [best, last] = [best, last].map(|ran| ran.json()["dev_loss"].as_f64().unwrap());
    assert!((best - lowest).abs() < 1e-3 && best + 0.5 < last, "{lowest} {best} {last}");

    let kept = desk.weights("a");
    train("--epochs 110 --out a --resume").ends(0, &["the best, are kept"]);
    assert!(desk.weights("a") == kept);
    train("--out a --resume --keep-last").ends(0, &["already finished"]);
    assert!(desk.weights("a") != kept);
}

#[test]
fn a_translator_keeps_its_last_weights_while_only_its_loss_has_risen() {
    let desk = desk_with_pairs();
    let train = |more: &str| desk.run(&format!("train pairs.tsv {SMALL} --epochs 200 --learning-rate 0.02 {more}"));
    desk.write("dev.tsv", "I see a cat.\tlivre livre livre rouge\n");
    train("--dev dev.tsv --out a").ends(0, &["held-out loss rose", "the last are kept"]);
    train("--dev dev.tsv --out b --keep-last").ends(0, &[]);
    assert!(desk.weights("a") == desk.weights("b"));
}

#[test]
fn a_run_that_ends_no_better_than_guessing_fails_and_costs_no_model() {
    let desk = desk_with_a_text();
    let train = |more: &str| desk.run(&format!("train text.txt {TINY_GPT} --out a {more}"));
    train("--epochs 10 --learning-rate 30").ends(1, &["training failed", "guessing gives", "too high"]);
    train("--epochs 10 --learning-rate 1e-7").ends(1, &["training failed", "for longer"]);
    desk.run("generate --model a A").ends(1, &["no such folder"]);
    train("--epochs 10").ends(0, &[]);
    let good = desk.weights("a");
    for flag in ["--overwrite", "--resume"] {
        train(&format!("--epochs 20 --learning-rate 30 {flag}")).ends(1, &["training failed"]);
        assert!(desk.weights("a") == good && !desk.folder.join("a/unfinished").exists(), "{flag}");
    }
}

#[test]
fn a_trial_of_one_step_sets_the_model_that_it_replaces_aside() {
    let desk = desk_with_pairs();
    desk.run(&format!("train pairs.tsv {SMALL} --out a --epochs 80")).ends(0, &[]);
    let good = desk.weights("a");
    let says = ["no better than guessing", "replaced-1"];
    desk.run(&format!("train pairs.tsv {SMALL} --out a --epochs 1 --overwrite")).ends(0, &says);
    assert!(desk.weights("a/replaced-1") == good && desk.weights("a") != good);
    desk.run("translate --model a/replaced-1 cat").ends(0, &[]);
}

#[test]
fn a_finished_model_that_is_trained_further_and_gets_worse_is_set_aside() {
    let desk = desk_with_pairs();
    let train = |more: &str| desk.run(&format!("train pairs.tsv --dev pairs.tsv {SMALL} --out a {more}"));
    train("--epochs 200 --learning-rate 0.02").ends(0, &[]);
    train("--epochs 220 --resume").ends(0, &[]);
    let good = desk.weights("a");
    assert!(!desk.folder.join("a/replaced-1").exists() && !desk.folder.join("a/unfinished").exists());
    train("--epochs 270 --resume --learning-rate 2").ends(0, &["replaced-1"]);
    assert!(desk.weights("a/replaced-1") == good);
}

#[test]
fn a_dev_file_whose_sides_are_swapped_is_refused() {
    let desk = desk_with_pairs();
    desk.write("dev.tsv", desk.run("corpus pairs.tsv --reverse --tsv").out);
    desk.run("train pairs.tsv --dev dev.tsv --out a").ends(1, &["swapped"]);
}

#[test]
fn what_is_trained_on_is_not_called_held_out() {
    let desk = desk_with_pairs();
    let ran = desk.run(&format!("train pairs.tsv --dev pairs.tsv {SMALL} --epochs 2 --out a"));
    assert!(!ran.ends(0, &["24 of --dev's 24 sentences are not held out", "with 0 held out"]).err.contains("held-out"));
    let ran = desk.run(&format!("train pairs.tsv --dev pairs.tsv {TINY_GPT} --epochs 2 --out b"));
    let ran = ran.ends(0, &["--dev is not held out"]);
    assert!(ran.out.contains("loss on --dev") && !(ran.out + &ran.err).contains("held-out"));
}

#[test]
fn explain_writes_over_no_file_of_a_model() {
    let desk = desk_with_pairs();
    desk.run(&format!("train pairs.tsv {SMALL} --out a --epochs 1")).ends(0, &[]);
    #[cfg_attr(not(unix), allow(unused_mut))]
    let (before, mut names) = (desk.read("a/model.json"), vec!["a/model.json", "a/../a/MODEL.json", "a/config.json"]);
    #[cfg(unix)]
    names
        .push(std::os::unix::fs::symlink("a/model.json", desk.folder.join("link.json")).map(|()| "link.json").unwrap());
    for name in names {
        desk.run(&format!("explain 茶 --out {name}")).ends(1, &["destroy"]);
    }
    assert_eq!(desk.read("a/model.json"), before);
    for name in ["a/weights.json", "model.json"] {
        desk.run(&format!("explain 茶 --out {name}")).ends(0, &[]);
    }
}

#[test]
fn a_run_remembers_how_its_file_was_read() {
    let desk = Desk::new();
    let rows = "The cat.\t猫。\nThe dog.\t狗。\n";
    desk.write("a.tsv", rows);
    desk.run(&format!("train a.tsv --reverse {SMALL} --epochs 1 --out a")).ends(0, &["\"猫。\" into \"The cat.\""]);
    // A fresh reading of this would stop and ask.
    desk.write("a.tsv", "The cat.\t猫。\tIt sits.\nThe dog.\t狗。\tIt runs.\n");
    desk.run("train a.tsv --out a --resume --epochs 2").ends(0, &["\"猫。\" into \"The cat.\""]);
    desk.write("a.csv", encoding_rs::GB18030.encode(&rows.replace('\t', ",")).0);
    desk.run("train a.csv --out a --resume --epochs 3").ends(0, &["GB18030"]);
    desk.write("a.tsv", rows.replace("dog", "cow"));
    desk.run("train a.tsv --out a --resume --epochs 4").ends(1, &["cannot resume"]);
}

#[test]
fn a_run_that_took_json_fields_by_the_alphabet_still_resumes() {
    let (desk, words) =
        (Desk::new(), [("un", "one"), ("deux", "two"), ("trois", "three"), ("quatre", "four"), ("cinq", "five")]);
    for name in ["model.json", "model.safetensors", "training.safetensors"] {
        desk.write(&format!("old/{name}"), std::fs::read(repository("tests/fixtures/format-1").join(name)).unwrap());
    }
    let record = |n: usize| {
        let (a, b) = (words[n / 5], words[n % 5]);
        format!("{{\"sum\": \"Add {} to {}.\", \"numbers\": \"{} et {}\"}}\n", b.1, a.1, a.0, b.0)
    };
    desk.write("a.jsonl", (0..20).map(record).collect::<String>());
    desk.write("dev.jsonl", "{\"numbers\": \"un et cinq et un\", \"sum\": \"Add five to one.\"}");
    let ran = desk.run("train a.jsonl --dev dev.jsonl --out old --resume --epochs 302 --json");
    let result = ran.ends(0, &["\"un et un\" into"]).json();
    // Read backwards, the held-out pair would be all unknown words.
    assert!(result["epochs"] == 302.0 && result["dev_loss"].as_f64().unwrap() < 2.0, "{result}");
}
