//! The exercises: their place in the pages, and the folder `homework/` that checks them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use checker::sets::{self, Exercise, MOST_SOURCE_BYTES, SENTENCE, Set, exercises};
use serde_json::json;

use crate::locale::{EDITIONS, t, with_words};
use crate::markdown::escaped;
use crate::{list, packages, read, toolchain, write};

const SCRIPTS: [&str; 6] = ["answers", "checker", "exercise", "bar", "finale", "page"];

/// Without scripts it shows the starter. A blank line would end a block of HTML.
fn fold(Exercise { name, points, starter, .. }: &Exercise, link: &str) -> String {
    let (points, starter) = (t!("points: {points}", points), escaped(starter.trim_end()).replace('\n', "&#10;"));
    format!(
        "\n<details class=\"exercise\" data-exercise=\"{name}\"><summary><code>{name}</code> <span>{points}</span></summary>\
         <p class=\"aside\">{link}</p><pre class=\"starter\">{starter}</pre></details>\n"
    )
}

fn bar(sets: impl IntoIterator<Item = usize>) -> String {
    let sets = Vec::from_iter(sets.into_iter().map(|set| set.to_string())).join(" ");
    format!("\n<div class=\"homework-bar\" data-sets=\"{sets}\"></div>\n")
}

pub fn title(set: &Set) -> String {
    t!("Set {set}: {title}", set = set.number, title = set.title)
}

/// The end of the lesson with this number. Its links are written for the book.
pub fn of_lesson(number: &str) -> String {
    let taught = Vec::from_iter(exercises().into_iter().filter(|exercise| exercise.lesson == number));
    let Some(Exercise { set, .. }) = taught.first() else { return String::new() };
    let about = t!(
        "Write these in NumPy, here in the page. They belong to [set {set}](../homework/set-{set}.html) of \
         [the homework](../homework/index.html).",
        set
    );
    let folds: String = taught.iter().map(|exercise| fold(exercise, "")).collect();
    format!("\n\n## {}\n\n{about}\n{folds}{}", t!("Exercises"), bar([*set]))
}

pub fn of_set(set: &Set) -> Result<String> {
    let (lessons, mut page) = (list("notebooks", ".ipynb")?, format!("# {}\n{}", title(set), bar([set.number])));
    for exercise in exercises().iter().filter(|exercise| exercise.set == set.number) {
        let lesson = lessons.iter().find(|path| path.starts_with(&format!("notebooks/{}", exercise.lesson)));
        let lesson = lesson.with_context(|| format!("{} has no lesson", exercise.name))?.replace(".ipynb", ".html");
        let words = t!("Lesson {number} teaches this.", number = exercise.lesson);
        page += &fold(exercise, &format!("<a href=\"../{lesson}\">{words}</a>"));
    }
    if set.has_finale {
        let about =
            t!("Once sets 1 to 4 are right, your own functions translate a sentence, with a trained model's weights.");
        page += &format!(
            "\n## {}\n\n{about}\n\n<div class=\"finale\" data-sentence=\"{SENTENCE}\"></div>\n",
            t!("The finale")
        );
    }
    let questions: String = set.to_think_over.iter().map(|question| format!("- {question}\n")).collect();
    Ok(format!("{page}\n## {}\n\n{questions}", t!("To think over")))
}

/// Every set's points so far.
pub fn overview() -> String {
    bar(sets::sets().iter().map(|set| set.number))
}

pub fn build(out: &Path) -> Result<()> {
    write(&out.join("checker.wasm"), toolchain::webassembly("checker")?)?;
    let mut sizes = BTreeMap::new();
    for name in packages::fetch(out)?.into_iter().chain(["checker.wasm".into()]) {
        sizes.insert(name.clone(), out.join(name).metadata()?.len());
    }
    let module = |path: String| Ok((path.replace("assignments/harness/", ""), read(&path)?));
    let harness = list("assignments/harness", ".py")?.into_iter().map(module).collect::<Result<BTreeMap<_, _>>>()?;
    let files = json!({ "sizes": sizes, "harness": harness }).to_string();
    let worker = read("book/scripts/homework/worker.js")?;
    write(&out.join("worker.js"), worker.replace("/* files */ { sizes: {}, harness: {} }", &files))?;

    let shared = ["src/plot/explorer/types.js", "src/plot/explorer/dom.js", "book/scripts/figures/words.js"];
    let paths =
        shared.map(String::from).into_iter().chain(SCRIPTS.map(|name| format!("book/scripts/homework/{name}.js")));
    let script = format!("(() => {{\n{}}})();\n", paths.map(|path| read(&path)).collect::<Result<String>>()?);
    for language in EDITIONS {
        let script = language.during(|| {
            let titles = Vec::from_iter(sets::sets().iter().map(title));
            let course =
                json!({ "header": sets::header(), "mostBytes": MOST_SOURCE_BYTES, "titles": titles, "exercises": exercises() });
            with_words(&script).replace("/* course */ JSON.parse(\"{}\")", &course.to_string())
        });
        write(&out.join(format!("homework-{}.js", language.code())), script)?;
    }
    Ok(())
}
