//! `corpus` and `train`.

use super::*;

pub const SMALL: &str = "--width 16 --heads 2 --blocks 1 --threads 2";

pub fn desk_with_pairs() -> Desk {
    let desk = Desk::new();
    desk.write("pairs.tsv", std::fs::read(repository("notebooks/my-corpus.tsv")).unwrap());
    desk
}

#[test]
fn corpus_prints_the_pairs_and_accounts_for_the_rest() {
    let desk = Desk::new();
    desk.write("a.csv", "English;Chinese\r\nHi.;嗨。;CC-BY\r\nlonely\r\n");
    let ran =
        desk.run("corpus a.csv --reverse --tsv").ends(0, &["1 pair, 2 rows skipped", "(a header): line 1", "line 3"]);
    assert_eq!(ran.out, "嗨。\tHi.\n");
    desk.run("corpus missing.tsv").ends(1, &["missing.tsv"]);
}

#[test]
fn train_is_repeatable_resumes_and_overwrites_only_when_asked() {
    let desk = desk_with_pairs();
    let train = |more: &str| desk.run(&format!("train pairs.tsv {SMALL} --json {more}"));
    let first = train("--out a --epochs 3").ends(0, &["23 pairs, with 1 held out", "100%"]).json();
    assert_eq!((&first["epochs"], &first["loss"]), (&3.0.into(), &train("--out b --epochs 3").json()["loss"]));
    assert!(first["parameters"].as_u64() > Some(7000) && first["target_tokens_per_second"].as_f64() > Some(0.0));
    assert!(desk.read("a/loss.svg").contains("held out"));

    train("--out a --epochs 3").ends(1, &["already holds a model"]);
    train("--out a --resume --hidden 8").ends(1, &["hidden was 64 and is now 8"]);
    train("--out a --resume --reverse").ends(1, &["corpus"]);
    assert_eq!(desk.run("train pairs.tsv --out a --resume --epochs 5 --json").json()["epochs"], 5.0);
    assert_ne!(train("--out a --epochs 3 --overwrite --without norm,mask").json()["loss"], first["loss"]);
    assert!(desk.read("a/model.json").contains("\"causal_mask\": false"));
}

#[test]
fn the_rate_follows_the_size_and_a_resumed_run_keeps_the_one_that_it_had() {
    let desk = desk_with_pairs();
    let rate = |flags: &str| {
        desk.run(&format!("train pairs.tsv --out a {flags}")).ends(0, &[]);
        transformer_steps::train::Training::saved_in(desk.folder.join("a")).unwrap().learning_rate
    };
    assert_eq!(rate(&format!("{SMALL} --epochs 1")), 0.006);
    assert_eq!(rate("--width 256 --blocks 1 --epochs 1 --overwrite"), 0.004_24);
    assert_eq!(rate("--language-model --width 256 --epochs 1 --overwrite"), 0.001);
    assert_eq!(rate(&format!("{SMALL} --epochs 1 --overwrite --learning-rate 0.003")), 0.003);
    assert_eq!(rate("--resume --epochs 2"), 0.003);
}

#[test]
fn train_refuses_before_any_work() {
    let desk = desk_with_pairs();
    desk.run("train pairs.tsv --out m --width 512 --heads 7").ends(1, &["7 heads", "512"]);
    desk.run("train pairs.tsv --out m --width 16384 --blocks 64").ends(1, &["parameters", "limit"]);
    desk.run("train pairs.tsv --out m --without wings").ends(2, &["residuals"]);
    desk.run("train pairs.tsv --out m --minutes 1 --epochs 1").ends(2, &[]);
    desk.run("train pairs.tsv --out m --resume").ends(1, &["no run to resume"]);
    assert!(!desk.folder.join("m").exists());
}

#[test]
fn train_refuses_a_side_that_is_no_language() {
    let desk = Desk::new();
    desk.write("a.tsv", "11\teng\tIt snows.\tEs schneit.\n12\teng\tI see.\tAch so.\n");
    let train = |more: &str| desk.run(&format!("train a.tsv --out m --epochs 1 {SMALL} --columns {more}"));
    train("1,3").ends(1, &["source side", "numbers", "--columns"]);
    train("4,2").ends(1, &["target side", "code"]);
    train("3").ends(2, &["--columns"]);
    assert!(!desk.folder.join("m").exists());
    train("1,3 --any-text").ends(0, &[]);
}
