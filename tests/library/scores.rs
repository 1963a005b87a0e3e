//! BLEU and chrF against sacreBLEU's stored scores.

use super::*;

#[derive(serde::Deserialize)]
struct Case {
    hypotheses: Vec<String>,
    references: Vec<Vec<String>>,
    #[serde(rename = "13a")]
    spaced: f64,
    zh: f64,
    char: f64,
    chrf: f64,
}

#[test]
fn both_equal_sacrebleu_on_awkward_text() {
    for case in expected::<Vec<Case>>("/scores") {
        let (hypotheses, references) = (&case.hypotheses, &case.references);
        assert_abs_diff_eq!(bleu(hypotheses, references, BleuTokens::Spaced).unwrap(), case.spaced, epsilon = 1e-6);
        assert_abs_diff_eq!(bleu(hypotheses, references, BleuTokens::Chinese).unwrap(), case.zh, epsilon = 1e-6);
        assert_abs_diff_eq!(bleu(hypotheses, references, BleuTokens::Characters).unwrap(), case.char, epsilon = 1e-6);
        assert_abs_diff_eq!(chrf(hypotheses, references).unwrap(), case.chrf, epsilon = 1e-6);
    }
}

#[test]
fn unequal_lists_are_refused() {
    assert_error(bleu(&["a", "b"], &[vec!["a"]], BleuTokens::Spaced), &["(2)", "(1)"]);
    assert_error(chrf(&["a"], &[] as &[Vec<&str>]), &["at least one"]);
}
