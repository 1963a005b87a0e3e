//! A tiny random T5 that transformers made, against what transformers computes with it.

use transformer_steps::store::read_matrices;

use super::*;

#[derive(serde::Deserialize)]
struct Case {
    text: String,
    ids: Vec<usize>,
    greedy: Vec<usize>,
    beam: Vec<usize>,
}

fn t5() -> Translator {
    Translator::load(fixture("t5")).unwrap()
}

#[test]
fn logits_and_attention_equal_transformers() {
    let (values, cases) =
        (read_matrices(fixture("t5-values.safetensors")).unwrap(), expected::<Vec<Case>>("/t5/cases"));
    let working = t5().model.forward(&cases.last().unwrap().ids, &expected::<Vec<usize>>("/t5/target")).unwrap();
    assert_abs_diff_eq!(working.logits, values["logits"], epsilon = 1e-4);
    for kind in [AttentionKind::Encoder, AttentionKind::Decoder, AttentionKind::Cross] {
        assert_abs_diff_eq!(working.attention(kind)[1].alpha[3], values[&kind.to_string()], epsilon = 1e-4);
    }
}

#[test]
fn tokens_greedy_and_beam_search_equal_transformers_cached_or_not() {
    let (t5, cases) = (t5(), expected::<Vec<Case>>("/t5/cases"));
    assert!(cases.iter().any(|case| case.greedy != case.beam));
    let texts: Vec<&str> = cases.iter().map(|case| case.text.as_str()).collect();
    for (beam, cache, batch) in [(1, true, 1), (1, false, 5), (3, true, 5), (3, false, 1)] {
        let mut decoding = Decoding::beam(beam);
        (decoding.cache, decoding.batch, decoding.max_tokens) = (cache, batch, Some(14));
        for (case, translation) in cases.iter().zip(t5.translate_all(&texts, &decoding).unwrap()) {
            assert_eq!(t5.source.encode(&case.text).unwrap().ids, case.ids);
            assert_eq!(&translation.ids, if beam == 1 { &case.greedy } else { &case.beam }, "{}", case.text);
        }
    }
}

#[test]
fn lost_characters_are_named_and_punctuation_is_tidied_if_the_model_says_so() {
    let tokenizer = t5().source;
    assert_eq!(tokenizer.encode("the 你好 a < b").unwrap().unknown, ["你好", "<"]);
    let (ids, folder) = (tokenizer.encode("the cat ?").unwrap().ids, copy_of(&fixture("t5")));
    std::fs::write(folder.path().join("tokenizer_config.json"), r#"{"clean_up_tokenization_spaces": true}"#).unwrap();
    assert_eq!(
        [tokenizer, Translator::load(&folder).unwrap().source].map(|it| it.decode(&ids)),
        ["the cat ?", "the cat?"]
    );
}

#[test]
fn its_settings_for_writing_are_honoured_or_refused() {
    let with = |settings: &str| {
        let folder = copy_of(&fixture("t5"));
        std::fs::write(folder.path().join("generation_config.json"), settings).unwrap();
        Translator::load(&folder)
    };
    let target = with(r#"{"decoder_start_token_id": 3, "eos_token_id": [4], "max_length": 9}"#).unwrap().target;
    assert_eq!([target.start(), target.end()], [3, 4]);
    assert_error(with(r#"{"num_beams": 4}"#), &["num_beams = 4"]);
    assert_error(with(r#"{"no_repeat_ngram_size": 3}"#), &["no_repeat_ngram_size = 3"]);
}

#[test]
fn other_architectures_and_broken_files_are_refused_by_name() {
    let changed = |name: &str, change: &dyn Fn(Vec<u8>) -> Vec<u8>| {
        let folder = copy_of(&fixture("t5"));
        let path = folder.path().join(name);
        std::fs::write(&path, change(std::fs::read(&path).unwrap())).unwrap();
        Translator::load(folder.path())
    };
    for (setting, value) in [
        ("model_type", "\"bart\""),
        ("feed_forward_proj", "\"gated-gelu\""),
        ("tie_word_embeddings", "false"),
        ("d_kv", "8"),
    ] {
        let loaded = changed("config.json", &|bytes| {
            let mut json: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
            json[setting] = serde_json::from_str(value).unwrap();
            json.to_string().into_bytes()
        });
        assert_error(loaded, &[&format!("{setting} = {value} is not supported")]);
    }
    for name in ["model.safetensors", "tokenizer.json", "config.json"] {
        assert_error(changed(name, &|_| Vec::new()), &[name, "again"]);
        assert_error(changed(name, &|bytes| bytes[..bytes.len() / 2].to_vec()), &[name, "again"]);
    }
}
