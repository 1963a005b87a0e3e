//! Greedy and beam search.

use super::*;

const TEXTS: [&str; 4] = ["un", "deux et trois et quatre et cinq et un", "", "trois et un"];

fn untrained(config: &Config) -> Translator {
    let settings = Training { config: config.clone(), ..Training::default() };
    let mut translator = Trainer::new(&numbers_corpus(), &settings).unwrap().translator().clone();
    translator.model = jittered(translator.model, 5);
    translator
}

#[test]
fn neither_the_cache_nor_the_batch_changes_the_tokens() {
    for config in every_setting().iter().filter(|config| config.residuals) {
        let translator = untrained(config);
        for beam in [1, 3] {
            let run = |cache, batch| {
                let mut decoding = Decoding::beam(beam);
                (decoding.cache, decoding.batch, decoding.max_tokens) = (cache, batch, Some(8));
                translator.translate_all(&TEXTS, &decoding).unwrap()
            };
            assert_eq!(run(true, 4), run(false, 1), "{config:?}");
        }
    }
}

#[test]
fn greedy_takes_the_likeliest_token_of_the_teacher_forced_pass() {
    for config in every_setting().iter().filter(|config| config.causal_mask) {
        let explanation = untrained(config).explain(TEXTS[1]).unwrap();
        for (logits, &id) in explanation.working.logits.columns().into_iter().zip(&explanation.translation.ids) {
            let allowed = logits.indexed_iter().filter(|(token, _)| ![0, 2].contains(token));
            assert!(allowed.into_iter().all(|(_, &logit)| logit <= logits[id] + 1e-5), "{config:?}");
        }
    }
}

#[test]
fn a_beam_wide_enough_for_everything_finds_the_best_sentence() {
    let translator = untrained(&Config::paper().sized(8, 2, 1));
    let source = translator.source.encode(TEXTS[3]).unwrap().ids;
    let per_token = |ids: &Vec<usize>| {
        let p = translator.model.forward(&source, &[0, ids[0]]).unwrap().probabilities().unwrap();
        ids.iter().enumerate().map(|(j, &id)| p[[id, j]].ln()).sum::<f32>() / ids.len() as f32
    };
    let words = || 3..translator.target.size();
    let all = words().flat_map(|first| words().chain([1]).map(move |second| vec![first, second])).chain([vec![1]]);
    let mut decoding = Decoding::beam(64);
    decoding.max_tokens = Some(2);
    let best = all.max_by(|a, b| per_token(a).total_cmp(&per_token(b))).unwrap();
    assert_eq!(translator.translate_with(TEXTS[3], &decoding).unwrap().ids, best);
}

#[test]
fn blank_unknown_and_overlong_input() {
    let translator = Translator::phrasebook(Direction::EnglishToChinese).unwrap();
    assert_eq!(translator.translate(" \u{200b} ").unwrap(), Translation::default());
    assert_eq!(translator.translate("I drink lava and lava.").unwrap().unknown, ["lava", "and"]);
    assert_eq!(translator.translate("tom drinks TEA .").unwrap().text, "汤姆喝茶。");
    assert_error(translator.translate(&"tea ".repeat(1024)), &["1025", "limit of 1024"]);
    assert_error(translator.translate_with("tea", &Decoding::beam(0)), &["beam is 0"]);
    assert_error(translator.explain(""), &["no tokens"]);
    let mut decoding = Decoding::greedy();
    decoding.max_tokens = Some(2);
    let cut = translator.translate_with("I drink tea.", &decoding).unwrap();
    assert_eq!((cut.text.as_str(), cut.cut_short), ("我喝", true));
}
