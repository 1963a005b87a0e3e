//! Shows a student a case that failed.

use transformer_steps::Matrix;

use super::case::Case;
use super::output::Output;
use crate::classroom::catalogue::Exercise;
use crate::classroom::code::arguments;
use crate::locale::t;

/// Rows and columns that are shown of a matrix.
const SHOWN: usize = 12;

/// The inputs, and then each result as expected and as it came.
pub fn example(exercise: &Exercise, case: &Case, output: &Output) -> String {
    let mut lines = inputs(exercise, case);
    let is_list = exercise.signature().ends_with("Vec<usize>");
    let result = |name: &str, x: &Matrix| if is_list { list(name, x) } else { matrix(name, x) };
    for (index, expected) in case.expected.iter().enumerate() {
        let [theirs, yours] = match case.expected.len() {
            1 => [t!("expected").into(), t!("yours").into()],
            _ => [t!("expected, result {n}", n = index + 1), t!("yours, result {n}", n = index + 1)],
        };
        lines.push(result(&theirs, expected));
        lines.extend(output.iter().filter_map(|ours| ours.get(index)).map(|x| result(&yours, x)));
    }
    if output.iter().flatten().flatten().any(|x| x.is_nan()) {
        lines.push(t!("NaN comes from 0 × ∞, ∞ − ∞, 0 / 0, or the root of a negative number.").into());
    }
    lines.join("\n")
}

pub fn inputs(exercise: &Exercise, case: &Case) -> Vec<String> {
    let (mut lines, mut inputs) = (Vec::new(), case.inputs.iter());
    for (name, kind) in arguments(exercise.signature()) {
        let mut number = || inputs.next().map_or(0.0, |x| x[[0, 0]]);
        let head = |name: String| ["w_q", "w_k", "w_v"].map(|matrix| format!("{name}.{matrix}"));
        let names = match kind {
            "usize" | "f32" => {
                lines.push(format!("{name} = {}", number()));
                continue;
            }
            "&[usize]" => {
                lines.extend(inputs.next().map(|ids| list(name, ids)));
                continue;
            }
            "&Head" => head(name.into()).into(),
            "&[Head]" => (0..number() as usize).flat_map(|index| head(format!("{name}[{index}]"))).collect(),
            "&dyn Fn(&Matrix) -> Matrix" => vec![t!("{name}(x) = ReLU(W x), with W", name)],
            "&dyn Fn(&[usize]) -> Matrix" => {
                vec![t!("This {name} adds up the ids so far, and answers with that column of this table", name)]
            }
            _ => vec![name.into()],
        };
        lines.extend(names.iter().zip(&mut inputs).map(|(name, x)| matrix(name, x)));
    }
    lines
}

fn matrix(name: &str, x: &Matrix) -> String {
    let mut text = t!("{name} ({rows} × {columns}):", name, rows = x.nrows(), columns = x.ncols());
    for row in x.rows().into_iter().take(SHOWN) {
        text.push('\n');
        text.extend(row.iter().take(SHOWN).map(|value| format!(" {value:8.3}")));
    }
    text
}

fn list(name: &str, ids: &Matrix) -> String {
    t!("{name}: {value}", name, value = format!("{:.0?}", Vec::from_iter(ids.iter().take(SHOWN))))
}
