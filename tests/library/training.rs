//! The training loop.

use transformer_steps::with_threads;

use super::*;

#[test]
fn twenty_pairs_are_learned_capitals_and_all() {
    let mut settings = small_training(300);
    (settings.config, settings.learning_rate) = (settings.config.without(Part::Dropout), 0.02);
    let mut trainer = Trainer::new(&numbers_corpus(), &settings).unwrap().with_dev(&numbers_corpus()).unwrap();
    let mut reports = 0;
    let records = trainer.run(|_| reports += 1).unwrap().records;
    assert_eq!(
        (reports, records.len(), records[100].epochs, records[100].target_tokens),
        (10, 101, 150.0, 150 * 20 * 6)
    );
    assert!(records[100].dev_loss.unwrap() < records[0].loss / 3.0);
    assert_eq!(trainer.translator().exact_share(&numbers_corpus(), &Decoding::greedy()).unwrap(), 1.0);
    assert_eq!(trainer.step().unwrap(), None);
}

fn trained(settings: &Training, threads: usize) -> Trainer {
    let mut trainer = Trainer::new(&numbers_corpus(), settings).unwrap();
    with_threads(threads, || trainer.run(|_| {})).unwrap().unwrap();
    trainer
}

#[test]
fn the_seed_and_the_thread_count_decide_the_weights() {
    let mut settings = small_training(0);
    settings.length = Length::Epochs(4);
    let first = trained(&settings, 2);
    assert_eq!(first.translator().model, trained(&settings, 2).translator().model);
    settings.seed = 1;
    assert_ne!(first.translator().model, trained(&settings, 2).translator().model);
}

#[test]
fn sharing_a_batch_between_threads_changes_only_rounding() {
    let mut settings = small_training(10);
    settings.config = settings.config.without(Part::Dropout);
    assert_abs_diff_eq!(trained(&settings, 1).progress().loss, trained(&settings, 2).progress().loss, epsilon = 1e-4);
}

#[test]
fn the_rate_climbs_and_then_falls() {
    let mut settings = Training::default();
    (settings.learning_rate, settings.warm_up) = (2.0, 0.25);
    assert_eq!([0.0, 0.125, 0.25, 0.625, 1.0].map(|done| settings.rate_at(done)), [0.0, 1.0, 2.0, 1.0, 0.0]);
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let with = |change: fn(&mut Training)| {
        let mut settings = small_training(1);
        change(&mut settings);
        Trainer::new(&numbers_corpus(), &settings)
    };
    assert_error(with(|settings| settings.batch = 0), &["batch is 0"]);
    assert_error(with(|settings| settings.length = Length::Minutes(f64::NAN)), &["minutes is NaN"]);
    assert_error(with(|settings| settings.label_smoothing = 2.0), &["smoothing is 2"]);
    assert_error(
        with(|settings| settings.config = Config::paper().sized(1024, 8, 12)),
        &["GB of memory", "lower the width"],
    );
    assert_error(Trainer::new(&Corpus::default(), &small_training(1)), &["no sentence pairs"]);
}

#[test]
fn a_split_keeps_all_rows_of_a_sentence_on_one_side() {
    // Each group of three is a chain: two rows share a target, and two a source up to case and marks.
    let group = |n| {
        [(format!("a{n}"), format!("x{n}")), (format!("b{n}."), format!("x{n}")), (format!("B{n}!"), format!("y{n}"))]
    };
    let corpus = Corpus::new((0..30).flat_map(group));
    for seed in 0..5 {
        let (train, held) = corpus.split(10, seed);
        assert_eq!((train.pairs.len(), held.pairs.len()), (81, 9));
        assert!(held.targets().iter().all(|ours| train.targets().iter().all(|theirs| ours[1..] != theirs[1..])));
    }
}

#[test]
fn capitals_come_back_where_they_belong() {
    let texts =
        ["The dog saw Tom. He ran!", "Tom and I saw the NASA dog.", "\"Where is he?\" she asked.", "NASA is big."];
    let tokenizer = Tokenizer::learn(texts);
    for text in texts.into_iter().chain(["She saw the dog. Tom ran."]) {
        assert_eq!(tokenizer.decode(&tokenizer.encode(text).unwrap().ids), text);
    }
    assert_eq!(tokenizer.encode("The").unwrap().ids[0], tokenizer.encode("saw the").unwrap().ids[1]);
}

#[test]
fn a_translator_with_later_parts_learns_word_order_and_is_saved() {
    for positions in [Positions::Rotary { base: 10 }, Positions::Learned] {
        let (mut settings, folder) = (small_training(300), tempfile::tempdir().unwrap());
        let config = &mut settings.config;
        (config.positions, config.activation, config.key_heads) = (positions, Activation::Gate, Some(1));
        (config.width, config.context, config.dropout, settings.learning_rate) = (32, 8, 0.0, 0.01);
        let mut trainer = Trainer::new(&numbers_corpus(), &settings).unwrap().saving_to(&folder).unwrap();
        trainer.run(|_| {}).unwrap();
        let translator = Translator::load(&folder).unwrap();
        assert_eq!(translator.model, trainer.translator().model);
        assert_eq!(translator.exact_share(&numbers_corpus(), &Decoding::beam(2)).unwrap(), 1.0, "{positions:?}");
        assert_error(translator.translate(&"un ".repeat(8)), &["context", "9", "8"]);
        settings.config.context = 5;
        assert_error(Trainer::new(&numbers_corpus(), &settings), &["corpus", "context", "6", "5"]);
    }
}
