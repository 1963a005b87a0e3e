//! GPTs and BERTs that are made here: their settings, their training and their checkpoints.

use std::ops::ControlFlow;

use transformer_steps::generate::{Sampling, Writer, Writing};
use transformer_steps::models::{Bert, Gpt};
use transformer_steps::parts::{rotary, rotary_backward};

use super::gradients::{assert_input_slopes, assert_slopes, weighted};
use super::*;

/// GPT-2, Llama, and each of the parts in which they differ on its own.
fn every_design() -> Vec<Config> {
    let (mut gpt2, mut llama) = (Config::gpt2().sized(8, 4, 2), Config::smollm2().sized(8, 2, 1));
    (gpt2.hidden, gpt2.context, llama.hidden, llama.key_heads) = (5, 4, 5, Some(1));
    let changes: [fn(&mut Config); 10] = [
        |config| config.two_layer_dense = false,
        |config| config.activation = Activation::Gelu,
        |config| config.activation = Activation::Relu,
        |config| config.activation = Activation::Gate,
        |config| config.key_heads = Some(2),
        |config| (config.positions, config.heads) = (Positions::Rotary { base: 3 }, 2),
        |config| config.positions = Positions::Sinusoidal,
        |config| config.positions = Positions::Relative { buckets: 4, max_distance: 4 },
        |config| (config.tied_output, config.output_scale, config.embedding_scale) = (false, true, true),
        |config| (config.w_o, config.key_heads, config.norm_placement) = (false, Some(1), NormPlacement::After),
    ];
    let changed = changes.map(|change| {
        let mut config = gpt2.clone();
        config.decoder_blocks = 1;
        change(&mut config);
        config
    });
    [gpt2, llama].into_iter().chain(changed).collect()
}

#[test]
fn every_parameter_has_the_gradient_that_is_measured() {
    for config in every_design() {
        let model = jittered(Gpt::seeded(&config, 5, 3).unwrap(), 3);
        let pass = Pass::new().batch(&[], &[3, 2]).dropout(7);
        let forward = |model: &Gpt| model.forward_with(&[4, 2, 2, 3, 0], &mut pass.clone()).unwrap();
        let (d_logits, mut gradient) = (random(5, 5, 4), model.zeroed());
        model.backward(&forward(&model), &d_logits, &mut gradient).unwrap();
        assert_slopes(&model, &gradient, |model| weighted(&forward(model).logits, &d_logits), &config);
    }
}

#[test]
fn so_has_every_parameter_of_a_bert() {
    for mut config in every_design() {
        (config.encoder_blocks, config.decoder_blocks) = (1, 0);
        let model = jittered(Bert::seeded(&config, 5, 3).unwrap(), 3);
        let pass = Pass::new().batch(&[3, 2], &[]).dropout(7);
        let forward = |model: &Bert| model.forward_with(&[4, 2, 2, 3, 0], &mut pass.clone()).unwrap();
        let (d_logits, mut gradient) = (random(5, 5, 4), model.zeroed());
        model.backward(&forward(&model), &d_logits, &mut gradient).unwrap();
        assert_slopes(&model, &gradient, |model| weighted(&forward(model).logits, &d_logits), &config);
    }
}

#[test]
fn a_head_that_shares_its_keys_stands_alone_and_one_that_is_turned_says_why_not() {
    let (mut config, x) = (Config::smollm2().sized(8, 4, 1), random(8, 3, 0));
    config.key_heads = Some(2);
    assert_error(EncoderBlock::seeded(&config, 0).unwrap().self_attention.head(0), &["rotary"]);
    config.positions = Positions::None;
    let mut layer = EncoderBlock::seeded(&config, 0).unwrap().self_attention;
    let alone = layer.head(2).unwrap().self_attention(&x).unwrap().c;
    assert_abs_diff_eq!(layer.self_attention(&x).unwrap().c.slice(s![4..6, ..]), alone, epsilon = 1e-6);
    layer.w_k = layer.w_q.clone();
    assert_error(layer.self_attention(&x), &["W_K", "shares"]);
}

#[test]
fn a_text_depends_on_neither_its_batch_nor_what_follows() {
    for config in every_design() {
        let model = jittered(Gpt::seeded(&config, 5, 1).unwrap(), 1);
        let both = model.forward_with(&[4, 2, 2, 3, 0, 1], &mut Pass::new().batch(&[], &[3, 3])).unwrap().logits;
        assert_abs_diff_eq!(both.slice(s![.., 3..5]), model.forward(&[3, 0]).unwrap().logits, epsilon = 1e-5);
    }
}

#[test]
fn a_rotary_score_depends_on_the_distance_alone() {
    let (k, q) = (random(6, 1, 1), random(6, 1, 2));
    let score = |i, j| rotary(&k, &[i], 100).unwrap().t().dot(&rotary(&q, &[j], 100).unwrap())[[0, 0]];
    assert_abs_diff_eq!(score(2, 5), score(40, 43), epsilon = 1e-5);
    assert_abs_diff_ne!(score(2, 5), score(2, 6), epsilon = 1e-2);
    let d_k = rotary_backward(&q, &[7], 100).unwrap();
    assert_input_slopes(
        std::slice::from_ref(&k),
        &[d_k],
        |k| weighted(&rotary(&k[0], &[7], 100).unwrap(), &q),
        "rotary",
    );
    assert_error(rotary(&random(3, 1, 0), &[0], 100), &["3 rows", "pairs"]);
    assert_error(rotary(&k, &[0, 1], 100), &["positions"]);
}

#[test]
fn settings_that_cannot_work_are_named() {
    let gpt = |change: fn(&mut Config)| {
        let mut config = Config::gpt2().sized(12, 4, 1);
        change(&mut config);
        Gpt::seeded(&config, 5, 0)
    };
    assert_error(gpt(|config| config.key_heads = Some(3)), &["4 heads", "3 key heads"]);
    assert_error(gpt(|config| config.positions = Positions::Rotary { base: 10 }), &["3 rows"]);
    assert_error(gpt(|config| config.context = 0), &["context"]);
    assert_error(gpt(|config| config.encoder_blocks = 1), &["no encoder"]);
    assert_error(gpt(|config| config.context = 2).unwrap().forward(&[1, 2, 3]), &["context", "3", "2"]);
    assert_error(gpt(|_| {}).unwrap().forward(&[]), &["no tokens"]);
    assert_error(Bert::seeded(&Config::gpt2(), 5, 0), &["no decoder"]);
    assert_error(Transformer::seeded(&Config::gpt2(), 5, 5, 0), &["encoder blocks is 0"]);
}

const VERSE: &str = "春眠不觉晓，处处闻啼鸟。\n";

fn settings(steps: u64) -> Training {
    let mut settings = Training::language_model();
    settings.config = settings.config.sized(32, 2, 1);
    (settings.config.context, settings.length, settings.learning_rate) = (8, Length::Steps(steps), 0.01);
    settings
}

#[test]
fn it_learns_a_text_and_writes_on_past_its_context() {
    let mut trainer = Trainer::language_model(&VERSE.repeat(20), &settings(200)).unwrap().with_dev_text(VERSE).unwrap();
    let history = trainer.run(|_| {}).unwrap();
    let written = trainer.writer().write("春眠", &Writing::at_most(37)).unwrap();
    assert_eq!(format!("春眠{}", written.text), VERSE.repeat(3));
    let loss = trainer.writer().loss(VERSE).unwrap();
    assert_abs_diff_eq!(loss.per_token as f32, history.records.last().unwrap().dev_loss.unwrap(), epsilon = 1e-5);
    assert_eq!(trainer.writer().encode("春 天").unwrap().unknown, ["␣", "天"]);
}

#[test]
fn the_loss_counts_every_token_once() {
    let trainer = Trainer::language_model(VERSE, &settings(1)).unwrap();
    let writer = trainer.writer();
    let ids = [vec![10], writer.tokenizer.encode(VERSE).unwrap().ids].concat();
    assert_eq!(ids.len(), 14);
    let nats = [(0, 8), (8, 13)].map(|(from, to)| {
        let p = writer.model.forward(&ids[from..to]).unwrap().probabilities().unwrap();
        (from..to).map(|j| -f64::from(p[[ids[j + 1], j - from]]).ln()).sum::<f64>()
    });
    let (loss, nats) = (writer.loss(VERSE).unwrap(), nats[0] + nats[1]);
    assert_abs_diff_eq!(loss.per_token, nats / 13.0, epsilon = 1e-5);
    assert_abs_diff_eq!(loss.bits_per_byte, nats / 2_f64.ln() / 37.0, epsilon = 1e-5);
}

#[test]
fn a_character_of_several_tokens_is_shown_whole_and_an_unseen_byte_never() {
    let mut bytes_only = settings(300);
    (bytes_only.subwords, bytes_only.config.context) = (Some(256), 16);
    let mut trainer = Trainer::language_model(&"茶🍵".repeat(40), &bytes_only).unwrap();
    let wild = Writing::at_most(200).sampling(Sampling::at_temperature(9.0));
    assert!(trainer.writer().write("茶", &wild).unwrap().ids.iter().all(|&id| "茶🍵".as_bytes().contains(&(id as u8))));
    trainer.run(|_| {}).unwrap();
    let mut pieces = Vec::new();
    let show = |piece: &str| {
        pieces.push(piece.to_owned());
        ControlFlow::Continue(())
    };
    trainer.writer().stream("茶", &Writing::at_most(7), show).unwrap();
    assert_eq!(pieces, ["", "", "", "🍵", "", "", "茶"]);
}

#[test]
fn a_resumed_run_ends_with_the_same_weights() {
    let (text, folder) = (VERSE.repeat(20), tempfile::tempdir().unwrap());
    let mut whole = Trainer::language_model(&text, &settings(20)).unwrap();
    whole.run(|_| {}).unwrap();
    let mut stopped = Trainer::language_model(&text, &settings(20)).unwrap().saving_to(folder.path()).unwrap();
    stopped.run_until(0.35, |_| {}).and_then(|_| stopped.save()).unwrap();
    drop(stopped);
    assert_error(Trainer::resume_language_model(folder.path(), VERSE, &settings(20)), &["the text"]);
    assert_error(Trainer::resume(folder.path(), &numbers_corpus(), &settings(20)), &["language model"]);
    let mut longer = settings(20);
    longer.config.context = 1024;
    assert_error(Trainer::resume_language_model(folder.path(), &text, &longer), &["context was 8"]);
    Trainer::resume_language_model(folder.path(), &text, &settings(20)).unwrap().run(|_| {}).unwrap();
    assert_eq!(Writer::load(folder.path()).unwrap().model, whole.writer().model);
}

#[test]
fn format_2_opens_and_damaged_merges_are_refused() {
    let writer = Writer::load(fixture("format-2/language-model")).unwrap();
    assert_eq!(writer.write("one two", &Writing::at_most(12)).unwrap().text, " three 茶.\non");
    assert_eq!(Translator::load(fixture("format-2/translator")).unwrap().translate("un chat").unwrap().text, "a cat");
    for name in ["language-model", "translator"] {
        assert_eq!(Training::saved_in(fixture("format-2").join(name)).unwrap().config.width, 8);
    }
    let folder = copy_of(&fixture("format-2/language-model"));
    let path = folder.path().join("model.json");
    let mut json: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    json["vocabulary"]["merges"][0][0] = 999.into();
    std::fs::write(path, json.to_string()).unwrap();
    assert_error(Writer::load(folder.path()), &["model.json", "merges"]);
}

#[test]
fn a_diagram_marks_just_what_changed() {
    let marks = |before, after| {
        let marks = ["←", "removed"];
        diagrams::upwards(plot::diagram::changes(&before, &after), |text| {
            marks.iter().any(|mark| text.starts_with(mark))
        })
    };
    let [norm, sinusoids] = ["← was: layer norm before", "← was: + sinusoids"];
    let to_llama = ["← was: + learned positions", norm, "← new", "← new", norm, "← was: GELU"];
    assert_eq!(marks(Config::gpt2(), Config::smollm2()), to_llama);
    assert_eq!(
        marks(Config::paper(), Config::bert()),
        [sinusoids, "← was: ReLU", "← was: U, for the decoder", "removed"]
    );
    assert_eq!(marks(Config::paper(), Config::gpt2()).iter().filter(|mark| *mark == "removed").count(), 2);
    assert_eq!(marks(Config::paper(), Config::paper()), [""; 0]);
}
