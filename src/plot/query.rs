//! The arithmetic of one query, from its scores to its context vector.

use ndarray::{Axis, s};

use super::Figure;
use super::canvas::{LABEL, NOTE, Pen, fill, number, shortened};
use super::cells::labels;
use super::figure::draw;
use super::palette::{KEY, QUERY, RULE, ink_on, shade};
use crate::engine::{Matrix, check};
use crate::error::{Error, Result};
use crate::locale::t;
use crate::steps::{AttentionWorking, scores};

const MOST_KEYS: usize = 24;
const MOST_ROWS: usize = 6;
const CELL: (i32, i32) = (48, 26);

/// Query `j` step by step: q·k → softmax → weighted values → c. It shows at most 24 keys, and the
/// first 6 rows of each value.
pub fn query(working: &AttentionWorking, j: usize, keys: &[impl AsRef<str>], query: &str) -> Result<Figure> {
    let AttentionWorking { k, v, q, alpha, c, .. } = working;
    let ((d_v, m), t) = (v.dim(), q.ncols());
    check::equal("figure", ("the labels for the keys", keys.len()), ("the keys", m))?;
    for (name, matrix, shape) in [("K", k, (q.nrows(), m)), ("alpha", alpha, (m, t)), ("C", c, (d_v, t))] {
        check::shape("figure", name, matrix, shape)?;
    }
    if j >= t {
        return Err(Error::Setting(format!("there is no query {j} among {t} queries, which count from 0")));
    }
    let (n, d) = (m.min(MOST_KEYS), d_v.min(MOST_ROWS));
    let column = |x: &Matrix| x.slice(s![..n, j..=j]).to_owned();
    let (dots, final_scores, values) =
        (column(&scores(k, q)?), column(&working.scores()?), v.slice(s![..d, ..n]).t().to_owned());
    let largest = |x: &Matrix| x.iter().filter(|x| x.is_finite()).fold(1e-9, |most, x| x.abs().max(most));
    // Each group: the sign before it, its heading, its numbers, and the value of its darkest colour.
    let mut groups = vec![("", "q·k", dots.clone(), largest(&dots))];
    if final_scores.iter().zip(&dots).any(|(score, dot)| (score - dot).abs() > 1e-4 * dot.abs().max(1.0)) {
        groups.push(("→", t!("score"), final_scores, largest(&dots)));
    }
    groups.push(("softmax →", t!("weight α"), column(alpha), 1.0));
    groups.push(("×", t!("value v"), values.clone(), largest(&values)));
    groups.push(("=", "α v", &values * &column(alpha), largest(&values)));

    let keys = labels(keys, n);
    let (left, top, foot) = (LABEL.widest(&keys).max(36) + 8, 22, 22 + n as i32 * CELL.1);
    let gap = |sign: &str| if sign.is_empty() { 0 } else { NOTE.width(sign) + 14 };
    let width = left + groups.iter().map(|(sign, _, x, _)| gap(sign) + x.ncols() as i32 * CELL.0).sum::<i32>();
    let figure = draw((width, foot + CELL.1 + 10), t!("the arithmetic of one query"), |area| {
        let cells = |x: &Matrix, darkest: f32, (left, top): (i32, i32)| {
            x.indexed_iter().try_for_each(|((row, column), &value)| {
                let (x, y, colour) = (left + column as i32 * CELL.0, top + row as i32 * CELL.1, shade(value / darkest));
                fill(area, (x, y), (CELL.0 - 1, CELL.1 - 1), colour)?;
                Pen { colour: ink_on(colour), ..NOTE }.write(area, &number(value), (x + CELL.0 / 2, y + CELL.1 / 2))
            })
        };
        Pen { colour: KEY, ..NOTE }.right().write(area, t!("key"), (left - 6, 9))?;
        (0..)
            .zip(&keys)
            .try_for_each(|(i, key)| LABEL.right().write(area, key, (left - 6, top + i * CELL.1 + CELL.1 / 2)))?;
        let mut x = left;
        for (sign, heading, numbers, darkest) in &groups {
            NOTE.write(area, sign, (x + gap(sign) / 2, (top + foot) / 2))?;
            x += gap(sign);
            LABEL.for_role(heading).write(area, heading, (x + numbers.ncols() as i32 * CELL.0 / 2, 9))?;
            cells(numbers, *darkest, (x, top))?;
            x += numbers.ncols() as i32 * CELL.0;
        }
        let x = width - d as i32 * CELL.0;
        fill(area, (x, foot + 3), (width - x, 2), RULE)?;
        LABEL.right().write(area, t!("added up: c ="), (x - 6, foot + 9 + CELL.1 / 2))?;
        cells(&c.slice(s![..d, j]).insert_axis(Axis(0)).to_owned(), largest(&values), (x, foot + 9))
    })?;
    let left_out = ((n, d) != (m, d_v))
        .then(|| t!("Shown: {n} of {m} keys, and {d} of each value's {d_v} numbers.", n, m, d, d_v));
    let figure = figure.noted(Some(t!("Vectors are written across here, to save room.").into())).noted(left_out);
    Ok(figure.titled_in(QUERY, &t!("The query “{query}”", query = shortened(query, 24))))
}
