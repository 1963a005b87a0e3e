//! One student's verdicts, as text and as Gradescope's results.json.

use serde_json::{Value, json};

use super::judge::{Fault, Verdict};
use crate::classroom::catalogue::LAST_DEFAULT_SET;

pub fn score(verdicts: &[Verdict]) -> f64 {
    tidy(verdicts.iter().map(Verdict::score).sum())
}

/// Keeps 0.1 + 0.2 from printing with 17 digits.
pub fn tidy(points: f64) -> f64 {
    (points * 1e6).round() / 1e6 + 0.0
}

fn feedback(verdict: &Verdict) -> String {
    let (name, notebook) = (&verdict.exercise.name, &verdict.exercise.notebook);
    let see = if notebook.is_empty() { "For a hint,".into() } else { format!("See notebook {notebook}, or") };
    match &verdict.fault {
        None => "right".into(),
        Some(Fault { name: fault, detail }) if detail.is_empty() && notebook.is_empty() => fault.clone(),
        Some(Fault { name: fault, detail }) if detail.is_empty() => format!("{fault} (notebook {notebook})"),
        Some(Fault { name: fault, detail }) if verdict.exercise.hints.is_empty() => format!("{fault}\n{detail}"),
        Some(Fault { name: fault, detail }) => {
            format!("{fault}\n{detail}\n{see} run: transformer-steps assignment hint {name}")
        }
    }
}

pub fn text(verdicts: &[Verdict]) -> String {
    let line = |verdict: &Verdict| {
        let mark = if verdict.fault.is_none() { "ok  " } else { "FAIL" };
        format!(
            "{mark} {:18} {}/{}  {}\n",
            verdict.exercise.name,
            verdict.score(),
            verdict.points,
            feedback(verdict).replace('\n', "\n       ")
        )
    };
    let total = tidy(verdicts.iter().map(|verdict| verdict.points).sum());
    format!("{}score: {} of {total}", verdicts.iter().map(line).collect::<String>(), score(verdicts))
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
            "output": feedback(verdict),
            "visibility": "visible",
        })
    };
    let tests: Vec<Value> = verdicts.iter().enumerate().map(test).collect();
    json!({ "score": score(verdicts), "execution_time": seconds.ceil() as u64, "output": output, "tests": tests })
}
