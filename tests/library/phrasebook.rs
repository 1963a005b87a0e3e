//! The generated phrasebook, and the shipped models.

use std::collections::HashSet;

use super::*;

#[test]
fn it_is_large_varied_and_keeps_its_test_sentences_apart() {
    let book = Phrasebook::generate(Direction::ChineseToEnglish);
    let test = book.test_corpus();
    for sentences in [[book.train.sources(), test.sources()].concat(), [book.train.targets(), test.targets()].concat()]
    {
        assert_eq!(sentences.iter().collect::<HashSet<_>>().len(), 55_000);
    }
    assert!(book.test.iter().map(|pair| pair.pattern).collect::<HashSet<_>>().len() >= 20);
    assert!(Phrasebook::glossary().len() >= 200, "{}", Phrasebook::glossary().len());
    assert_eq!(Phrasebook::generate(Direction::EnglishToChinese).test_corpus(), test.reversed());
}

#[test]
fn links_join_words_to_their_glosses() {
    let (translator, glossary) = (Translator::phrasebook(Direction::ChineseToEnglish).unwrap(), Phrasebook::glossary());
    let mut checked = 0;
    for AlignedPair { pair, links, .. } in Phrasebook::generate(Direction::ChineseToEnglish).test {
        let chinese = translator.source.tokens(&translator.source.encode(&pair.source).unwrap().ids);
        let english = translator.target.tokens(&translator.target.encode(&pair.target).unwrap().ids);
        for (i, word) in chinese.iter().enumerate() {
            let matches: Vec<usize> = (0..english.len()).filter(|&j| glossary.get(word) == Some(&english[j])).collect();
            if let [j] = matches[..] {
                checked += usize::from(links.contains(&(i, j)));
                assert!(
                    links.contains(&(i, j)) || chinese.iter().filter(|other| *other == word).count() > 1,
                    "{pair:?} {word}"
                );
            }
        }
    }
    assert!(checked > 3000);
}

#[test]
fn the_shipped_models_translate_unseen_sentences_and_align_them() {
    for direction in [Direction::ChineseToEnglish, Direction::EnglishToChinese] {
        let (translator, book) = (Translator::phrasebook(direction).unwrap(), Phrasebook::generate(direction));
        assert!(translator.exact_share(&book.test_corpus(), &Decoding::greedy()).unwrap() >= 0.98);
        let agreement = translator.alignment_agreement(&book.test[..200]).unwrap();
        assert!(agreement[0].1 >= 0.8 && agreement[7].1 < agreement[0].1, "{agreement:?}");
    }
}

#[test]
fn cross_attention_queries_are_labelled_by_the_token_they_predict() {
    let explanation = Translator::phrasebook(Direction::ChineseToEnglish).unwrap().explain("她喝茶。").unwrap();
    assert_eq!(explanation.target_tokens, ["<s>", "she", "drinks", "tea", "."]);
    assert_eq!(explanation.queries(AttentionKind::Cross), ["she", "drinks", "tea", ".", "</s>"]);
    assert_eq!(explanation.keys(AttentionKind::Cross), ["她 she", "喝 drink", "茶 tea", "。", "</s>"]);
}
