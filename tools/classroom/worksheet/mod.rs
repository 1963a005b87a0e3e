//! Pencil-and-paper problems that differ from student to student, and their worked key.

mod computations;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use sha2::{Digest, Sha256};
use transformer_steps::Matrix;
use transformer_steps::store::write_whole;

use self::computations::{Computation, Dice};
use super::answer::Dialect;
use super::catalogue::{EXERCISES, Question, SETS};
use super::class::roster::Student;
use super::pattern;
use super::wording::listed;
use crate::locale::{CATALOGUE, Language, t};

pub const KEY: &str = "key/key.html";
pub const ALL: &str = "print-all.html";
const REPLACED: &str = "key/earlier.html";
const SECRET: &str = "key/secret.txt";

const STYLE: &str = "body { font: 11pt/1.45 sans-serif; max-width: 46em; margin: 1em auto; } h1 { font-size: 14pt; } \
    h2 { font-size: 12pt; } article + article, section + section { break-before: page; } li { break-inside: avoid; } \
    .room { height: 9em; } .first .room { height: 19em; } .key { border-left: 3px solid #0072b2; padding-left: .7em; margin-bottom: 1em; } \
    pre { font-size: 8.5pt; white-space: pre-wrap; } .matrix { white-space: nowrap; margin-right: 1em; } \
    table { display: inline-table; vertical-align: middle; border: solid; border-width: 0 1px; border-radius: 5px; margin: 3px 0; } \
    td { padding: 0 .45em; text-align: right; }";

/// The problem and its answer are HTML.
struct Problem {
    kind: &'static str,
    points: usize,
    problem: String,
    answer: String,
}

/// It replaces the `earlier` files. A student who has a sheet in them keeps it, and its key: it may be printed.
pub fn write(
    students: &[Student],
    sets: &[usize],
    dialect: Dialect,
    secret: Option<String>,
    out: &Path,
    earlier: &[PathBuf],
) -> Result<()> {
    let secret = settled_secret(secret, out, !earlier.is_empty())?;
    let mut printed = printed(out);
    let kept_or_drawn = |student| {
        let drawn = sheet(student, &secret, sets, dialect)?;
        let theirs = printed.iter().position(|[sheet, _]| headings(sheet) == headings(&drawn[0]));
        Ok(theirs.map_or(drawn, |at| printed.remove(at)))
    };
    let both: Vec<[String; 2]> = students.iter().map(kept_or_drawn).collect::<Result<_>>()?;
    let write = |name: &str, text: &str| {
        let path = out.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| write_whole(&path, text))
            .with_context(|| path.display().to_string())
    };
    let replaced =
        String::from_iter(articles(out, KEY).into_iter().filter(|old| both.iter().all(|[_, key]| key != old)));
    if !replaced.is_empty() {
        write(REPLACED, &page(t!("Key"), &(articles(out, REPLACED).concat() + &replaced)))?;
        tell!(
            "{}",
            t!("note: some earlier sheets are not among these; their keys are kept in {file}", file = REPLACED)
        );
    }
    write(SECRET, &secret)?;
    write(ALL, &page(t!("Worksheets"), &String::from_iter(both.iter().map(|[sheet, _]| &**sheet))))?;
    write(KEY, &page(t!("Key"), &String::from_iter(both.iter().map(|[_, key]| &**key))))?;
    for path in earlier.iter().filter(|path| path.starts_with(out.join("sheets"))) {
        fs::remove_file(path).with_context(|| path.display().to_string())?;
    }
    for ((number, student), [sheet, _]) in (1..).zip(students).zip(&both) {
        write(&format!("sheets/{}.html", student.file_stem(number)), &page(t!("Worksheet"), sheet))?;
    }
    Ok(())
}

/// A folder keeps to one secret.
fn settled_secret(given: Option<String>, out: &Path, has_sheets: bool) -> Result<String> {
    let (path, folder) = (out.join(SECRET), out.display());
    match (given, fs::read_to_string(&path).ok()) {
        (Some(given), Some(saved)) if given.trim_end() != saved.trim_end() => {
            bail!(t!(
                "the sheets in {folder} have another secret; leave out --secret, or choose another folder",
                folder
            ))
        }
        (None, None) if has_sheets => {
            bail!(t!(
                "the secret of the sheets in {folder} is not saved; pass it with --secret, or choose another folder",
                folder
            ))
        }
        (given, saved) => {
            Ok(saved.or(given).unwrap_or_else(|| format!("{:032x}", ndarray_rand::rand::random::<u128>())))
        }
    }
}

/// Each student's part of a page that was written earlier.
fn articles(out: &Path, page: &str) -> Vec<String> {
    let page = fs::read_to_string(out.join(page)).unwrap_or_default();
    pattern!("(?s)<article>.*?</article>").find_iter(&page).map(|found| format!("{}\n", found.as_str())).collect()
}

/// Each earlier sheet with its key. Another version of this program may have drawn them.
fn printed(out: &Path) -> Vec<[String; 2]> {
    let [sheets, keys] = [ALL, KEY].map(|page| articles(out, page));
    if sheets.len() == keys.len() { sheets.into_iter().zip(keys).map(Into::into).collect() } else { Vec::new() }
}

/// They name the student and the sets, whose points depend on the draw.
fn headings(sheet: &str) -> Vec<&str> {
    pattern!("<h1>.*?</h1><h2>[^0-9]*[0-9]+").find_iter(sheet).map(|found| found.as_str()).collect()
}

fn page(title: &str, articles: &str) -> String {
    let head = format!("<meta charset=\"utf-8\"><title>{title}</title><style>{STYLE}</style>");
    let tag = match Language::current() {
        Language::English => "en",
        Language::Chinese => "zh-CN",
    };
    format!("<!DOCTYPE html>\n<html lang=\"{tag}\"><head>{head}</head><body>\n{articles}</body></html>\n")
}

/// The student's sheet and its key.
fn sheet(student: &Student, secret: &str, sets: &[usize], dialect: Dialect) -> Result<[String; 2]> {
    let (who, mut sheet, mut key) = (escaped(&student.in_full()), String::new(), String::new());
    for &set in sets {
        // A one-way hash, so that a sheet tells nothing of the secret or of anyone else's numbers.
        let id = if student.id.is_empty() { &student.email } else { &student.id };
        let digest = Sha256::digest(format!("{secret}\n{}\n{id}\n{set}", student.name));
        let mut dice = Dice(digest.iter().take(8).fold(0, |seed, &byte| seed << 8 | u64::from(byte)));
        let questions = &SETS[set - 1];
        let problems = [
            compute(computations::draw(set, &mut dice)?),
            written(t!("Predict"), dice.pick(&questions.predict)),
            written(t!("Explain"), dice.pick(&questions.explain)),
            find_the_bug(set, dialect, &mut dice),
        ];
        let in_set = EXERCISES.iter().filter(|exercise| exercise.set == set);
        let mut notebooks: Vec<&str> = in_set.map(|exercise| exercise.notebook.as_str()).collect();
        notebooks.sort_unstable();
        notebooks.dedup();
        let total: usize = problems.iter().map(|problem| problem.points).sum();
        let (title, notebooks) = (CATALOGUE.text(&questions.title), listed(notebooks));
        let title = t!("Set {set}: {title}, {total} points (see notebook {notebooks})", set, title, total, notebooks);
        let section = |heading: String, numbers: std::ops::Range<usize>, below: fn(&Problem) -> String| {
            let item = |at: usize| {
                let Problem { kind, points, problem, .. } = &problems[at];
                let class = if at == 0 { " class=\"first\"" } else { "" };
                let problem = t!("<b>{kind}</b> ({points} points). {problem}", kind, points, problem);
                format!("<li{class}>{problem}{}</li>", below(&problems[at]))
            };
            let (start, items) = (numbers.start + 1, numbers.map(item).collect::<String>());
            format!("<section><h1>{heading}</h1><h2>{title}</h2><ol start=\"{start}\">{items}</ol></section>")
        };
        // A set fills the two sides of one sheet, since Chromium will not add a blank page to begin on a fresh one.
        sheet.extend(
            [0..2, 2..4]
                .map(|side| section(t!("Worksheet: {who}", who), side, |_| "<div class=\"room\"></div>".into())),
        );
        key += &section(t!("Key: {who}", who), 0..4, |problem| format!("<div class=\"key\">{}</div>", problem.answer));
    }
    Ok([sheet, key].map(|sections| format!("<article>{sections}</article>\n")))
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// With `W_K` set as a subscript.
fn prose(text: &str) -> String {
    pattern!(r"([Wdα]|ds)_([A-Za-z0-9])(?-u:\b)").replace_all(&escaped(text), "$1<sub>$2</sub>").into_owned()
}

fn shown(matrices: &[(&str, Matrix)]) -> String {
    let cell = |value: &f32| {
        let number = ((value * 100.0).round() / 100.0 + 0.0).to_string();
        format!("<td>{}</td>", number.replace('-', "−").replace("inf", "∞"))
    };
    let matrix = |(name, x): &(&str, Matrix)| {
        let rows = x.rows().into_iter().map(|row| format!("<tr>{}</tr>", row.iter().map(cell).collect::<String>()));
        format!("<span class=\"matrix\">{name} = <table>{}</table></span> ", rows.collect::<String>())
    };
    format!("<div>{}</div>", matrices.iter().map(matrix).collect::<String>())
}

fn rubric(points: &[String]) -> String {
    points
        .iter()
        .map(|point| format!("<div>{}</div>", t!("1 point: {point}", point = prose(CATALOGUE.text(point)))))
        .collect()
}

fn compute(Computation { ask, given, steps, needs_powers }: Computation) -> Problem {
    let powers = t!("Use e⁰ = 1, e¹ = 2.72, e² = 7.39, e³ = 20.1 and e⁴ = 54.6. You may first subtract the \
        smallest score from all of them. Give two decimals.");
    Problem {
        kind: t!("Compute"),
        points: steps.len(),
        problem: format!(
            "{ask}{}{}",
            shown(&given),
            if needs_powers { format!("<div>{powers}</div>") } else { String::new() }
        ),
        answer: shown(&steps) + t!("1 point for each of these. Allow for rounding, and carry an earlier slip forward."),
    }
}

fn written(kind: &'static str, question: &Question) -> Problem {
    Problem {
        kind,
        points: question.rubric.len(),
        problem: prose(CATALOGUE.text(&question.ask)),
        answer: rubric(&question.rubric),
    }
}

fn find_the_bug(set: usize, dialect: Dialect, dice: &mut Dice) -> Problem {
    let exercises = EXERCISES.iter().filter(|exercise| exercise.set == set);
    let mistakes = exercises.flat_map(|exercise| exercise.mistakes.iter().map(move |mistake| (exercise, mistake)));
    let (exercise, mistake) = dice.pick(mistakes.filter(|(_, mistake)| mistake.is_readable(dialect)));
    let (code, mended) = exercise.bug(mistake, dialect);
    let points = [
        t!(
            "Finds it: {name}. {advice}",
            name = CATALOGUE.text(&mistake.name),
            advice = CATALOGUE.text(mistake.advice(dialect))
        ),
        t!("Mends it, and says how its output would show it.").into(),
    ];
    let problem =
        format!("{}<pre>{}</pre>", t!("Mend it, and say how you could tell from the output."), escaped(&code));
    let answer = format!("{}<pre>{}</pre>", rubric(&points), escaped(mended));
    Problem { kind: t!("Find the bug"), points: points.len(), problem, answer }
}
