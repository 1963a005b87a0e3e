//! One student's verdicts, as text and as Gradescope's results.json.

use serde_json::{Value, json};

use super::fault::Fault;
use crate::classroom::catalogue::{Exercise, LAST_DEFAULT_SET};
use crate::classroom::wording::{Phrase, width};
use crate::locale::t;

pub struct Verdict {
    pub exercise: &'static Exercise,
    pub points: f64,
    pub fault: Option<Fault>,
}

impl Verdict {
    pub fn score(&self) -> f64 {
        if self.fault.is_none() { self.points } else { 0.0 }
    }
}

pub fn score(verdicts: &[Verdict]) -> f64 {
    tidy(verdicts.iter().map(Verdict::score).sum())
}

/// Keeps 0.1 + 0.2 from printing with 17 digits.
pub fn tidy(points: f64) -> f64 {
    (points * 1e6).round() / 1e6 + 0.0
}

fn feedback(verdict: &Verdict) -> String {
    let (name, notebook) = (&verdict.exercise.name, &verdict.exercise.notebook);
    let Some(Fault { name: fault, detail, .. }) = &verdict.fault else { return t!("right").into() };
    let see = match notebook.is_empty() {
        true => t!("For a hint, run: transformer-steps assignment hint {name}", name),
        false => t!("See notebook {notebook}, or run: transformer-steps assignment hint {name}", notebook, name),
    };
    match detail.text() {
        "" if notebook.is_empty() => fault.to_string(),
        "" => t!("{fault} (notebook {notebook})", fault, notebook),
        detail if verdict.exercise.hints.is_empty() => format!("{fault}\n{detail}"),
        detail => format!("{fault}\n{detail}\n{see}"),
    }
}

/// Its first line names the fault. Programs key on that, so it is English in every language.
fn keyed_feedback(verdict: &Verdict) -> String {
    let feedback = Phrase::of(|| feedback(verdict));
    let key = feedback.english().lines().next().unwrap_or_default();
    feedback.translation().map_or_else(|| feedback.to_string(), |translation| format!("{key}\n{translation}"))
}

pub fn text(verdicts: &[Verdict]) -> String {
    let line = |verdict: &Verdict| {
        let mark = if verdict.fault.is_none() { t!("ok") } else { t!("FAIL") };
        let gap = " ".repeat(4_usize.saturating_sub(width(mark)));
        format!(
            "{mark}{gap} {:18} {}/{}  {}\n",
            verdict.exercise.name,
            verdict.score(),
            verdict.points,
            feedback(verdict).replace('\n', "\n       ")
        )
    };
    let total = tidy(verdicts.iter().map(|verdict| verdict.points).sum());
    verdicts.iter().map(line).collect::<String>() + &t!("score: {score} of {total}", score = score(verdicts), total)
}

pub fn json(verdicts: &[Verdict], output: &str, seconds: f64) -> Value {
    // A teacher's exercises are numbered next after the default sets, unless a later set is there too.
    let ours = verdicts.iter().map(|verdict| verdict.exercise).filter(|exercise| exercise.own.is_none());
    let teachers = ours.map(|exercise| exercise.set).fold(LAST_DEFAULT_SET, usize::max) + 1;
    let test = |(index, verdict): (usize, &Verdict)| {
        let place = verdicts[..index].iter().filter(|earlier| earlier.exercise.set == verdict.exercise.set).count() + 1;
        json!({
            "name": verdict.exercise.name,
            "number": format!("{}.{place}", verdict.exercise.set.min(teachers)),
            "score": verdict.score(),
            "max_score": verdict.points,
            "status": if verdict.fault.is_none() { "passed" } else { "failed" },
            "output": keyed_feedback(verdict),
            "visibility": "visible",
        })
    };
    let tests: Vec<Value> = verdicts.iter().enumerate().map(test).collect();
    json!({ "score": score(verdicts), "execution_time": seconds.ceil() as u64, "output": output, "tests": tests })
}
