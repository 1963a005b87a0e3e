//! Byte-pair encoding, and translators that use it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use transformer_steps::text::BytePairs;

use super::*;

fn scrambled(alphabet: &[&str], length: usize, seed: u64) -> String {
    shuffled((0..length).map(|n| alphabet[n % alphabet.len()]), seed).concat()
}

#[test]
fn the_commonest_pair_goes_first_and_a_run_merges_from_the_left() {
    let pairs = BytePairs::learn(["aaabdaaabac"], 300).unwrap();
    assert_eq!(pairs.merges(), [(97, 97), (97, 98), (256, 257)]);
    assert_eq!(pairs.labels(&pairs.encode("aaabdaaaaac")), ["aaab", "d", "aa", "aa", "a", "c"]);
    assert_eq!(pairs.labels(&pairs.encode(" 中\n")), ["␣", "<E4>", "<B8>", "<AD>", "\\n"]);
    let unseen = BytePairs::learn(["\u{200b}\n\u{200b}"], 300).unwrap();
    assert_eq!(unseen.labels(&unseen.encode("\u{200b}")), ["\\u{200b}"]);
    assert_error(BytePairs::learn(["a"], 255), &["255", "too few"]);
    assert_error(BytePairs::learn(["a"], 70_000), &["70000", "limit"]);
}

#[test]
fn learning_equals_counting_everything_again_after_each_merge() {
    for seed in 0..20 {
        let texts: Vec<String> =
            (0..40).map(|n| scrambled(&["a", "a", "b", "茶", "c"], 1 + n % 9, 100 * seed + n as u64)).collect();
        let mut words: Vec<Vec<usize>> = texts.iter().map(|text| text.bytes().map(usize::from).collect()).collect();
        let mut merges = Vec::new();
        loop {
            let mut counts = BTreeMap::<_, usize>::new();
            words
                .iter()
                .flat_map(|word| word.windows(2))
                .for_each(|two| *counts.entry((two[0], two[1])).or_default() += 1);
            let Some((pair, 2..)) = counts.into_iter().max_by_key(|&(pair, count)| (count, Reverse(pair))) else {
                break;
            };
            for word in &mut words {
                while let Some(at) = word.windows(2).position(|two| (two[0], two[1]) == pair) {
                    word.splice(at..at + 2, [256 + merges.len()]);
                }
            }
            merges.push(pair);
        }
        let pairs = BytePairs::learn(texts.iter().map(String::as_str), 1000).unwrap();
        assert_eq!(pairs.merges(), merges);
        assert_eq!(texts.iter().map(|text| pairs.encode(text)).collect::<Vec<_>>(), words);
    }
}

#[test]
fn any_text_comes_back_exactly() {
    let alphabet = [
        " ",
        " ",
        "\t",
        "\r\n",
        "\0",
        "e\u{301}",
        "é",
        "中",
        "\u{3000}",
        "👨‍👩‍👧",
        "\u{feff}",
        "\u{fffd}",
        "7",
        "the",
        "<s>",
    ];
    let pairs = BytePairs::learn([scrambled(&alphabet[..10], 3000, 0).as_str()], 350).unwrap();
    assert_eq!(pairs.size(), 350);
    let long_runs = [" ", "中", "a"].map(|one| one.repeat(1000));
    for text in (0..200).map(|n| scrambled(&alphabet, n, n as u64)).chain(long_runs) {
        assert_eq!(pairs.decode(&pairs.encode(&text)), text);
    }
}

#[test]
fn a_translator_with_subwords_learns_saves_and_resumes() {
    let (corpus, folder, mut settings) = (numbers_corpus(), tempfile::tempdir().unwrap(), small_training(400));
    (settings.subwords, settings.config.dropout, settings.learning_rate) = (Some(270), 0.0, 0.01);
    let mut stopped = Trainer::new(&corpus, &settings).unwrap().saving_to(folder.path()).unwrap();
    stopped.run_until(0.5, |_| {}).and_then(|_| stopped.save()).unwrap();
    drop(stopped);
    assert_error(Trainer::resume(folder.path(), &corpus, &small_training(400)), &["other settings"]);
    Trainer::resume(folder.path(), &corpus, &Training::saved_in(folder.path()).unwrap()).unwrap().run(|_| {}).unwrap();

    let translator = Translator::load(folder.path()).unwrap();
    assert_eq!([translator.source.size(), translator.target.size()], [270, 270]);
    assert!(translator.exact_share(&corpus, &Decoding::beam(2)).unwrap() >= 0.9);
    let unseen = translator.source.encode("un  茶").unwrap();
    assert_eq!((translator.source.decode(&unseen.ids), unseen.unknown), ("un  茶".into(), vec!["茶".into()]));
}
