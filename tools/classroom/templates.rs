//! The files that are handed out, in the current language.

use super::answer::Dialect;
use super::catalogue::{self, EXERCISES, Exercise, SETS, file};
use super::python::ANSWERS;
use super::wording::{Phrase, with_comments_translated};
use crate::locale::{CATALOGUE, Language, t};

pub fn readme(dialect: Dialect) -> &'static str {
    let folder = if dialect == Dialect::Python { "templates/python" } else { "templates" };
    match Language::current() {
        Language::English => file(&format!("{folder}/README.md")),
        other => file(&format!("{folder}/{}/README.md", other.code())),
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

pub fn handout(set: usize, dialect: Dialect) -> String {
    let row = |Exercise { name, notebook, .. }: &Exercise| {
        let file = if dialect == Dialect::Python { ANSWERS.into() } else { format!("src/{name}.rs") };
        format!("| [{name}]({file}) | {notebook} |\n")
    };
    let rows: String = EXERCISES.iter().filter(|exercise| exercise.set == set).map(row).collect();
    let catalogue::Set { title, to_think_over, .. } = &SETS[set - 1];
    let questions: String = to_think_over.iter().map(|question| format!("- {}\n", CATALOGUE.text(question))).collect();
    format!(
        "# {}\n\n{}\n\n{}\n|---|---|\n{rows}\n## {}\n\n{questions}",
        t!("Set {set}: {title}", set, title = CATALOGUE.text(title)),
        match dialect {
            Dialect::Rust => t!("Do them in this order. `transformer-steps lab` opens the notebooks."),
            Dialect::Python => t!("Do them in this order. The book has each notebook as a lesson."),
        },
        t!("| exercise | notebook |"),
        t!("To think over"),
    )
}
