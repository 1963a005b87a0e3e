//! The files that are handed out, in the current language.

use super::catalogue::{self, EXERCISES, Exercise, SETS, file};
use super::wording::{Phrase, with_comments_translated};
use crate::locale::{CATALOGUE, Language, t};

pub fn readme() -> &'static str {
    match Language::current() {
        Language::English => file("templates/README.md"),
        other => file(&format!("templates/{}/README.md", other.code())),
    }
}

/// A file of `assignments/templates/`.
pub fn template(name: &str) -> String {
    let sentences = [
        Phrase::of(|| t!("This crate stands alone, wherever it is put.")),
        Phrase::of(|| {
            t!("Checks the exercises on every push. Set the repository or organisation variable \
                TRANSFORMER_STEPS_GIT to the\n# address that your class installs transformer-steps from.")
        }),
        Phrase::of(|| t!("Install the checker")),
        Phrase::of(|| t!("set the variable TRANSFORMER_STEPS_GIT")),
        Phrase::of(|| t!("The autograder could not grade this submission. This 0 is not a mark: tell your teacher.")),
    ];
    let text = with_comments_translated(file(&format!("templates/{name}")));
    sentences.iter().fold(text, |text, sentence| sentence.within(&text))
}

pub fn handout(set: usize) -> String {
    let row = |exercise: &Exercise| format!("| [{0}](src/{0}.rs) | {1} |\n", exercise.name, exercise.notebook);
    let rows: String = EXERCISES.iter().filter(|exercise| exercise.set == set).map(row).collect();
    let catalogue::Set { title, to_think_over, .. } = &SETS[set - 1];
    let questions: String = to_think_over.iter().map(|question| format!("- {}\n", CATALOGUE.text(question))).collect();
    format!(
        "# {}\n\n{}\n\n{}\n|---|---|\n{rows}\n## {}\n\n{questions}",
        t!("Set {set}: {title}", set, title = CATALOGUE.text(title)),
        t!("Do them in this order. `transformer-steps lab` opens the notebooks."),
        t!("| exercise | notebook |"),
        t!("To think over"),
    )
}
