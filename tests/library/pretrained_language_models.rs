//! Tiny random GPTs and BERTs that transformers made, against what transformers computes with them.

use std::ops::ControlFlow;

use serde_json::{Value, json};
use transformer_steps::generate::{Filler, Sampling, Stop, Writer, Writing};
use transformer_steps::store::read_matrices;

use super::*;

#[derive(serde::Deserialize)]
struct Case {
    prompt: Vec<usize>,
    ids: Vec<usize>,
    #[serde(default)]
    text: String,
    #[serde(default)]
    probabilities: Vec<f32>,
}

fn path(name: &str) -> PathBuf {
    fixture("language-models").join(name)
}

fn json<T: serde::de::DeserializeOwned>(file: &Path, pointer: &str) -> T {
    let all: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    T::deserialize(all.pointer(pointer).unwrap()).unwrap()
}

fn cases(pointer: &str) -> Vec<(String, Case)> {
    let (prompts, cases): (Vec<String>, Vec<Case>) =
        (json(&path("prompts.json"), ""), json(&path("expected.json"), pointer));
    assert_eq!([prompts.len(), cases.len()], [30, 30]);
    prompts.into_iter().zip(cases).collect()
}

fn changed(model: &str, file: &str, setting: &str, value: Value) -> tempfile::TempDir {
    let folder = copy_of(&path(model));
    let mut settings: Value = json(&folder.path().join(file), "");
    settings[setting] = value;
    std::fs::write(folder.path().join(file), settings.to_string()).unwrap();
    folder
}

#[test]
fn logits_and_every_heads_attention_equal_transformers() {
    for name in ["gpt2", "llama", "bert-uncased", "bert-cased"] {
        let ids = &cases(&format!("/{name}/plain"))[0].1.prompt;
        let (logits, blocks) = match Writer::load(path(name)) {
            Ok(writer) => writer.model.forward(ids).map(|working| (working.logits, working.blocks)),
            _ => Filler::load(path(name)).unwrap().model.forward(ids).map(|working| (working.logits, working.blocks)),
        }
        .unwrap();
        let values = read_matrices(path(name).join("values.safetensors")).unwrap();
        assert_abs_diff_eq!(logits, values["logits"], epsilon = 1e-4);
        for (block, head) in (0..8).map(|n| (n / 4, n % 4)) {
            let working = blocks[block].self_attention.head(head).unwrap();
            assert_abs_diff_eq!(working.alpha, values[&format!("{block}:{head}")], epsilon = 1e-4);
            assert_abs_diff_eq!(softmax(&working.scores().unwrap()).unwrap(), working.alpha, epsilon = 1e-6);
        }
    }
}

#[test]
fn tokens_and_greedy_text_equal_transformers_cached_or_not() {
    let writers = [Writer::load(path("gpt2")), Writer::load(path("llama")), Writer::load_chat(path("llama"))];
    for (writer, pointer) in writers.into_iter().map(Result::unwrap).zip(["/gpt2/plain", "/llama/plain", "/llama/chat"])
    {
        for (prompt, case) in cases(pointer) {
            for cache in [true, false] {
                let (mut writing, mut shown) = (Writing::at_most(12), String::new());
                writing.cache = cache;
                let show = |piece: &str| {
                    shown += piece;
                    ControlFlow::Continue(())
                };
                let written = writer.stream(&prompt, &writing, show).unwrap();
                assert_eq!((&written.prompt.ids, &written.ids), (&case.prompt, &case.ids), "{pointer}: {prompt:?}");
                assert_eq!([&written.text, &shown], [&case.text; 2]);
            }
        }
    }
}

#[test]
fn berts_tokens_and_guesses_equal_transformers() {
    for name in ["bert-uncased", "bert-cased"] {
        let bert = Filler::load(path(name)).unwrap();
        for (prompt, case) in cases(&format!("/{name}/plain")) {
            let filled = bert.fill(&format!("{prompt}[MASK]"), 3).unwrap();
            let (ids, p): (Vec<_>, Vec<_>) = filled.masks[0].iter().map(|guess| (guess.id, guess.probability)).unzip();
            assert_eq!((filled.input.ids, ids), (case.prompt, case.ids), "{name}: {prompt:?}");
            assert_abs_diff_eq!(p[..], case.probabilities[..], epsilon = 1e-5);
            assert_eq!(
                filled.text.replace(char::is_whitespace, ""),
                (prompt + &filled.masks[0][0].token).replace("##", "").replace(char::is_whitespace, "")
            );
        }
    }
}

#[test]
fn masks_may_be_typed_loosely_and_bad_texts_are_refused_by_cause() {
    let bert = Filler::load(path("bert-cased")).unwrap();
    assert_eq!(bert.fill("中【MASK】的 [mask]", 2).unwrap(), bert.fill("中[MASK]的 [MASK]", 2).unwrap());
    assert_eq!(bert.fill("a 鼎 [MASK]", 1).unwrap().input.unknown, ["鼎"]);
    assert_error(bert.fill("the cat", 1), &["no [MASK]"]);
    assert_error(bert.fill(&"[MASK]".repeat(63), 1), &["context", "65", "64"]);
    assert_error(bert.inspect(" "), &["no tokens"]);
    let lowered = changed("bert-cased", "tokenizer_config.json", "do_lower_case", json!(true));
    assert_eq!(Tokenizer::load(lowered.path()).unwrap().encode("THE").unwrap(), bert.tokenizer.encode("the").unwrap());
}

#[test]
fn writing_stops_at_an_end_token_or_a_full_context() {
    let (prompt, case) = &cases("/gpt2/plain")[0];
    let folder = changed("gpt2", "generation_config.json", "eos_token_id", json!([0, case.ids[3]]));
    let written = Writer::load(folder.path()).unwrap().write(prompt, &Writing::at_most(12)).unwrap();
    assert_eq!((&written.ids[..], written.stop), (&case.ids[..4], Stop::End));
    let gpt2 = Writer::load(path("gpt2")).unwrap();
    let written = gpt2.write(&"~".repeat(62), &Writing::at_most(12)).unwrap();
    assert_eq!((written.ids.len(), written.stop), (3, Stop::ContextFull));
    assert_error(gpt2.write(&"~".repeat(65), &Writing::at_most(1)), &["prompt", "context", "65", "64"]);
    assert_eq!(gpt2.write("", &Writing::at_most(1)).unwrap().prompt.ids, [0]);
    assert_eq!(gpt2.tokenizer.labels(&gpt2.encode("~ 鼎").unwrap().ids), ["~", "␣", "<E9>", "<BC>", "<8E>"]);
}

#[test]
fn a_head_that_is_off_changes_the_text_and_shows_as_zeros() {
    let (llama, heads) = (Writer::load(path("llama")).unwrap(), ["decoder:0:1".parse().unwrap()]);
    let [on, off] = [&[][..], &heads]
        .map(|heads| llama.inspect_with("The cat", &Writing::at_most(9).without_heads(heads)).unwrap());
    assert_ne!(on.ids, off.ids);
    assert_eq!(off.head(heads[0]).unwrap().alpha.sum(), 0.0);
    assert_eq!(on.likeliest[on.ids.len() - 2][0].id, on.ids[on.ids.len() - 1]);
    assert_error(on.head("cross:0:0".parse().unwrap()), &["only decoder"]);
    assert_error(
        llama.write("a", &Writing::at_most(1).without_heads(&["decoder:2:0".parse().unwrap()])),
        &["decoder:1:3"],
    );
    assert_error(llama.inspect(&"~".repeat(257)), &["257", "256"]);
}

#[test]
fn sampling_equals_transformers_warpers() {
    let logits: Vec<f32> = json(&path("expected.json"), "/sampling/logits");
    for (temperature, k, p, right) in
        json::<Vec<(f32, usize, f32, Vec<f32>)>>(&path("expected.json"), "/sampling/cases")
    {
        let ours = Sampling::at_temperature(temperature).top_k(k).top_p(p).probabilities(&logits).unwrap();
        assert_abs_diff_eq!(ours[..], right[..], epsilon = 1e-6);
    }
    assert_eq!(Sampling::at_temperature(1e-40).probabilities(&[1.0, 3.0, f32::NEG_INFINITY]).unwrap(), [0.0, 1.0, 0.0]);
    assert_error(Sampling::at_temperature(-1.0).probabilities(&logits), &["temperature"]);
    assert_error(Sampling::greedy().top_p(0.0).probabilities(&logits), &["top-p"]);
    assert_error(Sampling::greedy().top_k(0).probabilities(&logits), &["top-k"]);
    assert_error(Sampling::greedy().probabilities(&[f32::NAN]), &["NaN"]);
    assert_error(Sampling::greedy().probabilities(&[]), &["no tokens"]);
}

#[test]
fn draws_follow_the_probabilities_and_the_seed() {
    let (gpt2, sampling) = (Writer::load(path("gpt2")).unwrap(), Sampling::at_temperature(0.7).top_k(3));
    let logits = gpt2.model.forward(&gpt2.encode("A").unwrap().ids).unwrap().logits;
    let p = sampling.probabilities(&logits.column(0).to_vec()).unwrap();
    let write = |tokens, seed| gpt2.write("A", &Writing::at_most(tokens).sampling(sampling.seed(seed))).unwrap().ids;
    let mut shares = vec![0.0; p.len()];
    (0..2000).for_each(|seed| shares[write(1, seed)[0]] += 1.0 / 2000.0);
    assert_abs_diff_eq!(shares[..], p[..], epsilon = 0.035);
    assert_eq!(shares.iter().filter(|&&share| share > 0.0).count(), 3);
    assert!(write(20, 1) == write(20, 1) && write(20, 1) != write(20, 2));
}

#[test]
fn what_is_not_implemented_is_refused_by_name_before_the_weights_are_read() {
    for (model, file, setting, value) in [
        ("gpt2", "config.json", "model_type", json!("qwen2")),
        ("gpt2", "config.json", "activation_function", json!("swish")),
        ("gpt2", "config.json", "scale_attn_by_inverse_layer_idx", json!(true)),
        ("gpt2", "generation_config.json", "repetition_penalty", json!(1.5)),
        ("gpt2", "generation_config.json", "encoder_repetition_penalty", json!(1.5)),
        ("gpt2", "generation_config.json", "bad_words_ids", json!([[5]])),
        ("gpt2", "generation_config.json", "next_years_penalty", json!(2)),
        ("gpt2", "config.json", "num_attention_heads", json!(2)),
        ("gpt2", "tokenizer_config.json", "tokenizer_class", json!("CodeGenTokenizer")),
        ("gpt2", "tokenizer_config.json", "auto_map", json!({"AutoTokenizer": ["a.B"]})),
        ("llama", "config.json", "is_causal", json!(false)),
        ("llama", "config.json", "sliding_window", json!(4)),
        ("bert-cased", "config.json", "is_causal", json!(true)),
        ("llama", "config.json", "rope_scaling", json!({"rope_type": "llama3"})),
        ("llama", "config.json", "rope_parameters", json!({"rope_type": "yarn"})),
        ("llama", "config.json", "attention_bias", json!(true)),
        ("llama", "config.json", "head_dim", json!(8)),
        ("llama", "config.json", "hidden_act", json!("gelu")),
        ("bert-cased", "config.json", "position_embedding_type", json!("relative_key")),
        ("bert-cased", "config.json", "architectures", json!(["BertModel"])),
    ] {
        let folder = changed(model, file, setting, value.clone());
        std::fs::remove_file(folder.path().join("model.safetensors")).unwrap();
        let loaded = if model == "bert-cased" {
            Filler::load(folder.path()).map(drop)
        } else {
            Writer::load(folder.path()).map(drop)
        };
        assert_error(loaded, &[&format!("{setting} = {value} is not supported")]);
    }
    assert_error(Writer::load(changed("llama", "config.json", "num_hidden_layers", json!(1)).path()), &["layers.1"]);
    assert_error(Writer::load_chat(path("gpt2")), &["no chat template"]);
    let folder = changed("gpt2", "generation_config.json", "min_p", json!(0.1));
    assert_eq!(Writer::load(&folder).unwrap().model, Writer::load(path("gpt2")).unwrap().model);
    std::fs::rename(folder.path().join("tokenizer.json"), folder.path().join("vocab.txt")).unwrap();
    assert_error(Writer::load(&folder), &["no tokenizer.json", "save_pretrained"]);
    assert_error(Writer::load(path("bert-cased")), &["`fill`"]);
    assert_error(Translator::load(path("gpt2")), &["`generate`"]);
    assert_error(Filler::load(fixture("format-1")), &["`translate`"]);
}

#[test]
fn transformers_4_files_read_the_same_and_a_template_cannot_run_for_ever() {
    let folder = changed(
        "llama",
        "tokenizer_config.json",
        "chat_template",
        std::fs::read_to_string(path("llama/chat_template.jinja")).unwrap().into(),
    );
    let [config, jinja] = ["config.json", "chat_template.jinja"].map(|file| folder.path().join(file));
    let mut settings: Value = json(&config, "");
    (settings["rope_parameters"], settings["rope_theta"], settings["rope_scaling"]) =
        (Value::Null, json!(100), Value::Null);
    std::fs::write(config, settings.to_string()).and_then(|()| std::fs::remove_file(&jinja)).unwrap();
    let (prompt, case) = &cases("/llama/chat")[0];
    assert_eq!(Writer::load_chat(folder.path()).unwrap().write(prompt, &Writing::at_most(12)).unwrap().ids, case.ids);
    std::fs::write(jinja, "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}").unwrap();
    assert_error(Writer::load_chat(folder.path()), &["chat_template", "fuel"]);
}
