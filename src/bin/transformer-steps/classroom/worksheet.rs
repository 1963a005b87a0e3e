//! Pencil-and-paper problems with each student's own numbers, and their worked key.

use anyhow::Result;
use ndarray::ArrayRef2;
use sha2::{Digest, Sha256};
use transformer_steps::prelude::*;

use super::catalogue::{EXERCISES, SETS};
use super::roster::Student;

const STYLE: &str = "body { font: 11pt/1.45 sans-serif; max-width: 46em; margin: 1em auto; } h1 { font-size: 14pt; } \
    h2 { font-size: 12pt; } article + article, section + section { break-before: page; } li { break-inside: avoid; } \
    .room { height: 5.5em; } .first .room { height: 15em; } .key { border-left: 3px solid #0072b2; padding-left: .7em; } \
    pre { font-size: 8.5pt; white-space: pre-wrap; } .matrix { white-space: nowrap; margin-right: 1em; } \
    table { display: inline-table; vertical-align: middle; border: solid; border-width: 0 1px; border-radius: 5px; margin: 3px 0; } \
    td { padding: 0 .45em; text-align: right; }";

/// A problem and its worked answer, both as HTML.
type Problem = (String, String);

pub fn page(title: &str, articles: &[String]) -> String {
    let head = format!("<meta charset=\"utf-8\"><title>{title}</title><style>{STYLE}</style>");
    format!("<!DOCTYPE html>\n<html lang=\"en\"><head>{head}</head><body>\n{}\n</body></html>\n", articles.join("\n"))
}

/// The student's sheet and its key.
pub fn sheet(student: &Student, secret: &str, sets: &[usize]) -> Result<[String; 2]> {
    let who = if student.id == student.name {
        escaped(&student.name)
    } else {
        escaped(&format!("{} {}", student.name, student.id))
    };
    let mut pages = [String::new(), String::new()];
    for &set in sets {
        // A one-way hash, so that a sheet tells nothing of the secret or of anyone else's numbers.
        let digest = Sha256::digest(format!("{secret}\n{}\n{}\n{set}", student.name, student.id));
        let mut dice = Dice(digest.iter().take(8).fold(0, |seed, &byte| seed << 8 | u64::from(byte)));
        let questions = &SETS[set - 1];
        let in_set = EXERCISES.iter().filter(|exercise| exercise.set == set);
        let mut notebooks: Vec<&str> = in_set.map(|exercise| exercise.notebook.as_str()).collect();
        notebooks.dedup();
        let mut problems = vec![[attention, two_heads, paper_parts, backward][set - 1](&mut dice)?];
        for (kind, question) in [("Predict", &questions.predict), ("Explain", &questions.explain)] {
            problems.push((format!("<b>{kind}.</b> {}", escaped(&question.ask)), rubric(&question.rubric)));
        }
        problems.push(find_the_bug(set, &mut dice));
        for (is_key, page) in [false, true].into_iter().zip(&mut pages) {
            let item = |(index, (problem, answer)): (usize, &Problem)| {
                let below = if is_key {
                    format!("<div class=\"key\">{answer}</div>")
                } else {
                    "<div class=\"room\"></div>".into()
                };
                format!("<li{}>{problem}{below}</li>", if index == 0 { " class=\"first\"" } else { "" })
            };
            let (items, kind): (String, _) =
                (problems.iter().enumerate().map(item).collect(), if is_key { "Key" } else { "Worksheet" });
            *page += &format!(
                "<section><h1>{kind}: {who}</h1><h2>Set {set}: {} (see notebook {})</h2><ol>{items}</ol></section>",
                questions.title,
                notebooks.join(", ")
            );
        }
    }
    Ok(pages.map(|page| format!("<article>{page}</article>")))
}

struct Dice(u64);

impl Dice {
    fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> T {
        self.0 = self.0.wrapping_add(1);
        shuffled(items, self.0).swap_remove(0)
    }

    fn matrix(&mut self, rows: usize, columns: usize, values: std::ops::RangeInclusive<i8>) -> Matrix {
        Matrix::from_shape_simple_fn((rows, columns), || self.pick(values.clone()).into())
    }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn shown(name: &str, x: &ArrayRef2<f32>) -> String {
    let cell =
        |value: &f32| format!("<td>{}</td>", ((value * 100.0).round() / 100.0 + 0.0).to_string().replace('-', "−"));
    let rows: String =
        x.rows().into_iter().map(|row| format!("<tr>{}</tr>", row.iter().map(cell).collect::<String>())).collect();
    format!("<span class=\"matrix\">{name} = <table>{rows}</table></span> ")
}

fn all_shown(matrices: &[(&str, &Matrix)]) -> String {
    format!("<div>{}</div>", matrices.iter().map(|(name, x)| shown(name, x)).collect::<String>())
}

fn worked(steps: &[(&str, &Matrix)]) -> String {
    all_shown(steps) + "1 point for each of these. Allow for rounding, and carry an earlier slip forward."
}

fn rubric(points: &[String]) -> String {
    points.iter().map(|point| format!("<div>1 point: {}</div>", escaped(point))).collect()
}

const POWERS: &str = "<div>Use e⁰ = 1, e¹ = 2.72, e² = 7.39, e³ = 20.1 and e⁴ = 54.6. You may first subtract the \
    smallest score from all of them. Give two decimals.</div>";

/// Scores that the table covers, and that differ enough to be worth a softmax.
fn is_workable(scores: &Matrix) -> bool {
    let (low, high) = scores.fold((f32::MAX, f32::MIN), |(low, high), &score| (low.min(score), high.max(score)));
    (1.0..=4.0).contains(&(high - low)) && scores.iter().all(|score| score.fract() == 0.0)
}

fn attention(dice: &mut Dice) -> Result<Problem> {
    loop {
        let (x, x_prime) = (dice.matrix(2, 3, 0..=2), dice.matrix(2, 1, 1..=2));
        let (w_q, w_k, w_v) = (dice.matrix(2, 2, -1..=1), dice.matrix(2, 2, -1..=1), dice.matrix(2, 2, 1..=3));
        let working = Attention::new(&w_q, &w_k, &w_v)?.forward(&x, &x_prime)?;
        let (scores, AttentionWorking { k, v, q, alpha, c, .. }) = (working.scores()?, working);
        if is_workable(&scores) {
            let given = all_shown(&[
                ("X", &x),
                ("x′", &x_prime),
                ("W<sub>Q</sub>", &w_q),
                ("W<sub>K</sub>", &w_k),
                ("W<sub>V</sub>", &w_v),
            ]);
            let problem = format!(
                "<b>Compute.</b> Tokens are columns, and there is no scale. Find K, V, q, the scores, α and c.{given}{POWERS}"
            );
            return Ok((
                problem,
                worked(&[("K", &k), ("V", &v), ("q", &q), ("Kᵀq", &scores), ("α", &alpha), ("c", &c)]),
            ));
        }
    }
}

fn two_heads(dice: &mut Dice) -> Result<Problem> {
    let (v_1, v_2, w_u) = (
        dice.matrix(1, 2, 0..=9),
        dice.matrix(1, 2, 0..=9),
        dice.matrix(2, 2, 1..=3) * array![[1.0, -1.0], [-1.0, 1.0]],
    );
    let [alpha_1, alpha_2] =
        [(); 2].map(|()| dice.matrix(1, 2, 1..=9) / 10.0).map(|top| concatenate![Axis(0), top, 1.0 - &top]);
    let c = concatenate![Axis(0), context_vectors(&v_1, &alpha_1)?, context_vectors(&v_2, &alpha_2)?];
    let given = all_shown(&[("V₁", &v_1), ("α₁", &alpha_1), ("V₂", &v_2), ("α₂", &alpha_2), ("W<sub>U</sub>", &w_u)]);
    let problem = format!(
        "<b>Compute.</b> Two heads have these values and weights on two tokens. Find the stacked C, W<sub>U</sub>C and the bare block's output U.{given}"
    );
    Ok((problem, worked(&[("C", &c), ("W<sub>U</sub>C", &w_u.dot(&c)), ("U", &Dense::new(&w_u)?.forward(&c)?.u)])))
}

fn paper_parts(dice: &mut Dice) -> Result<Problem> {
    let (dots, v, x) = (
        dice.matrix(3, 3, 0..=4) * 2.0,
        dice.matrix(1, 3, 1..=9),
        dice.matrix(4, 1, 0..=4) + array![[0.0], [0.0], [0.0], [5.0]],
    );
    let scores = &dots / 2.0 + causal_mask(3)?;
    let (alpha, normed) = (softmax(&scores)?, Norm::new(NormKind::Layer, 4)?.forward(&x)?);
    let given = all_shown(&[("KᵀQ", &dots), ("V", &v), ("x", &x)]);
    let problem = format!(
        "<b>Compute.</b> Rows are keys, columns are queries, and d<sub>k</sub> = 4. Find the scaled and causally masked \
         scores, α and C. Then find σ and the layer norm of x, with gain 1 and bias 0.{given}{POWERS}"
    );
    let steps = [
        ("scores", &scores),
        ("α", &alpha),
        ("C", &context_vectors(&v, &alpha)?),
        ("σ", &array![[normed.sigma[0]]]),
        ("norm(x)", &normed.y),
    ];
    Ok((problem, worked(&steps).replace("−inf", "−∞")))
}

fn backward(dice: &mut Dice) -> Result<Problem> {
    let (first, v, d_c) = (dice.matrix(2, 1, 1..=4) / 10.0, dice.matrix(2, 3, -2..=4), dice.matrix(2, 1, 1..=3));
    let alpha = concatenate![Axis(0), first, array![[1.0 - first.sum()]]];
    let (d_v, d_alpha) = context_vectors_backward(&v, &alpha, &d_c)?;
    let problem = format!(
        "<b>Compute.</b> c = Vα and α = softmax(s). Find the gradients dV and dα, then α · dα, and the gradient ds.{}",
        all_shown(&[("V", &v), ("α", &alpha), ("dc", &d_c)])
    );
    Ok((
        problem,
        worked(&[
            ("dV", &d_v),
            ("dα", &d_alpha),
            ("α · dα", &alpha.t().dot(&d_alpha)),
            ("ds", &softmax_backward(&alpha, &d_alpha)?),
        ]),
    ))
}

fn find_the_bug(set: usize, dice: &mut Dice) -> Problem {
    let exercises = EXERCISES.iter().filter(|exercise| exercise.set == set);
    let mistakes = exercises.flat_map(|exercise| exercise.mistakes.iter().map(move |mistake| (exercise, mistake)));
    let (exercise, mistake) = dice.pick(mistakes.filter(|(_, mistake)| mistake.is_readable()));
    let code = exercise.with(mistake);
    let code = escaped(&code[code.find("///").unwrap_or(0)..]);
    let points = [
        format!("Finds it: {}. {}", mistake.name, mistake.advice),
        "Mends it, and says how its output would show it.".into(),
    ];
    (
        format!("<b>Find the bug.</b> Mend it, and say how you could tell from the output.<pre>{code}</pre>"),
        rubric(&points),
    )
}
