//! Text comes out of a model as its corpus wrote it.

use super::*;

const PARTS: &str = "we We go Go NASA iPhone eBay McCoy a.m. usw. z.B. U.S. it's well-known 3.5 150 . . , ! ? \" ( ) … “ ” \
                     我 用 猫 。 ， ！ が みず ราคา บาท น้ำ 나는 école École ß ¿ мир Мир";

#[test]
fn any_text_of_a_corpus_survives_its_tokenizer() {
    let parts: Vec<&str> = PARTS.split_whitespace().collect();
    for seed in 0..100 {
        let sentence = |line: u64| {
            let drawn = shuffled(0..2 * parts.len(), 100 * seed + line).into_iter().take(2 + line as usize % 9);
            // Every other corpus is mostly capitalised, which changes how first words are stored.
            let start = if seed % 2 == 0 && !line.is_multiple_of(4) { "Go " } else { "" };
            let spaced =
                drawn.map(|n| parts[n / 2].to_owned() + if (n + line as usize).is_multiple_of(3) { "" } else { " " });
            format!("{start}{}", spaced.collect::<String>().trim())
        };
        let texts: Vec<String> = (0..30).map(sentence).collect();
        let tokenizer = Tokenizer::learn(texts.iter().map(String::as_str));
        for text in &texts {
            assert_eq!(&tokenizer.decode(&tokenizer.encode(text).unwrap().ids), text, "seed {seed}");
        }
    }
}

#[test]
fn a_model_that_has_learnt_a_sentence_writes_it_exactly_after_saving() {
    let corpus = Corpus::new([
        ("one", "ชา ราคา 20 บาท"),
        ("two", "犬 が 走る 。"),
        ("three", "我用 Rust 写code。"),
        ("four", "We meet at 9 a.m. on Monday."),
        ("five", "Obst, Brot usw. kaufe ich. Dann gehe ich."),
    ]);
    let mut settings = small_training(300);
    (settings.config, settings.learning_rate) = (settings.config.without(Part::Dropout), 0.02);
    let folder = tempfile::tempdir().unwrap();
    let mut trainer = Trainer::new(&corpus, &settings).unwrap().saving_to(folder.path()).unwrap();
    trainer.run(|_| {}).unwrap();
    let model = Translator::load(folder.path()).unwrap();
    for pair in &corpus.pairs {
        assert_eq!(model.translate(&pair.source).unwrap().text, pair.target);
    }
}
