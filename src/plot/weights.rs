//! Pictures of attention weights. The colours always run from 0 to 1, so that figures compare.

use ndarray::ArrayRef2;
use plotters::prelude::{Color, PathElement};

use super::Figure;
use super::canvas::{LABEL, NOTE, shortened};
use super::caption;
use super::cells::{Cells, check_labels, with_colour_bar};
use super::figure::draw;
use super::palette::SERIES;
use crate::engine::{Matrix, check};
use crate::error::Result;
use crate::locale::t;
use crate::parts::{AttentionKind, Head};
use crate::translate::Explanation;

const MOST_TOKENS: usize = 40;
const MOST_PANELS: usize = 64;
const MOST_CELLS: usize = 10_000;

fn weights(
    alpha: &ArrayRef2<f32>,
    keys: &[impl AsRef<str>],
    queries: &[impl AsRef<str>],
    most: usize,
) -> Result<Cells> {
    check_labels(alpha, keys.len(), queries.len())?;
    check::finite("figure", "alpha", alpha)?;
    Ok(Cells { darkest: 1.0, ..Cells::new(alpha, (most, most))? }.labelled(keys, queries))
}

/// One head's weights, with the numbers in the cells when they are few. It shows at most 40 tokens.
pub fn heatmap(alpha: &ArrayRef2<f32>, keys: &[impl AsRef<str>], queries: &[impl AsRef<str>]) -> Result<Figure> {
    let cells = weights(alpha, keys, queries, MOST_TOKENS)?.axes(t!("key i"), t!("query j"));
    Ok(with_colour_bar(cells.draw(t!("a heatmap of attention weights"))?, t!("weight"), 0.0, 1.0)?
        .noted(cells.left_out))
}

/// Small heatmaps over the same tokens, each under its name, four to a row.
pub fn panels(
    named: &[(impl AsRef<str>, Matrix)],
    keys: &[impl AsRef<str>],
    queries: &[impl AsRef<str>],
) -> Result<Figure> {
    let named: Vec<_> = named.iter().map(|(name, alpha)| (shortened(name.as_ref(), 40), alpha)).collect();
    tiled(&named, 4, keys, queries)
}

/// The heads of one layer.
pub fn heads(alphas: &[Matrix], keys: &[impl AsRef<str>], queries: &[impl AsRef<str>]) -> Result<Figure> {
    let named: Vec<_> = alphas.iter().enumerate().map(|(head, alpha)| (t!("head {head}", head), alpha)).collect();
    tiled(&named, 4, keys, queries)
}

/// A row for each block and a column for each head, from `alphas[block][head]`.
pub fn grid(alphas: &[Vec<Matrix>], keys: &[impl AsRef<str>], queries: &[impl AsRef<str>]) -> Result<Figure> {
    let across = alphas.first().map_or(1, Vec::len).clamp(1, 8);
    let name = |block, head| {
        if across > 4 { t!("b{block} h{head}", block, head) } else { t!("block {block}, head {head}", block, head) }
    };
    let blocks = alphas.iter().enumerate();
    let named: Vec<_> = blocks
        .flat_map(|(block, heads)| heads.iter().enumerate().map(move |(head, alpha)| (name(block, head), alpha)))
        .collect();
    let legend = if across > 4 { Some(t!("b is the block and h the head.").into()) } else { None };
    Ok(tiled(&named, across, keys, queries)?.noted(legend))
}

fn tiled(
    named: &[(String, &Matrix)],
    across: usize,
    keys: &[impl AsRef<str>],
    queries: &[impl AsRef<str>],
) -> Result<Figure> {
    check::length("figure", "the list of heads", named.len().min(1))?;
    let shown = &named[..named.len().min(MOST_PANELS)];
    let most = (MOST_CELLS / shown.len()).isqrt().min(24);
    let size = (720 / (across.min(shown.len()) * queries.len().clamp(1, most))).clamp(10, 22) as i32;
    let (mut rows, mut left_out) = (Vec::new(), None);
    for (row, panels) in shown.chunks(across).enumerate() {
        let mut figures = Vec::new();
        for (column, (name, alpha)) in panels.iter().enumerate() {
            let mut cells = Cells { size, ..weights(alpha, keys, queries, most)? }.axes("", name);
            cells.rows.retain(|_| column == 0);
            cells.columns.retain(|_| row == 0);
            figures.push(cells.draw(t!("heatmaps of attention weights"))?);
            left_out = cells.left_out;
        }
        rows.push(Figure::arranged(figures, true, 10));
    }
    let dropped = (shown.len() < named.len())
        .then(|| t!("Shown: the first {n} of {all} heads.", n = shown.len(), all = named.len()));
    let figure = with_colour_bar(Figure::arranged(rows, false, 8), t!("weight"), 0.0, 1.0)?;
    Ok(figure.noted(Some(t!("Rows are keys and columns are queries.").into())).noted(left_out).noted(dropped))
}

/// A line from each query to each key, as strong as its weight. It shows at most 40 tokens.
pub fn lines(alpha: &ArrayRef2<f32>, keys: &[impl AsRef<str>], queries: &[impl AsRef<str>]) -> Result<Figure> {
    let Cells { values, rows: keys, columns: queries, left_out, .. } = weights(alpha, keys, queries, MOST_TOKENS)?;
    let left = LABEL.widest(&queries).max(50) + 8;
    let right = left + 170;
    let y = |index: usize| 34 + 24 * index as i32;
    let size = (right + LABEL.widest(&keys).max(40) + 8, y(keys.len().max(queries.len())) - 12);
    let figure = draw(size, t!("lines from queries to keys"), |area| {
        for ((i, j), &weight) in values.indexed_iter().filter(|(_, weight)| **weight >= 0.02) {
            let opacity = (f64::from(weight) * 100.0).round().min(100.0) / 100.0;
            area.draw(&PathElement::new([(left, y(j)), (right, y(i))], SERIES[0].mix(opacity).stroke_width(3)))?;
        }
        NOTE.for_role(t!("query j")).right().write(area, t!("query j"), (left - 6, 8))?;
        NOTE.for_role(t!("key i")).left().write(area, t!("key i"), (right + 6, 8))?;
        queries.iter().enumerate().try_for_each(|(j, label)| LABEL.right().write(area, label, (left - 6, y(j))))?;
        keys.iter().enumerate().try_for_each(|(i, label)| LABEL.left().write(area, label, (right + 6, y(i))))
    })?;
    Ok(figure.noted(Some(t!("A darker line is a larger weight.").into())).noted(left_out))
}

/// The [`heatmap`] of one head of a model, with the model's name, the input and the output below it.
pub fn head(explanation: &Explanation, head: Head) -> Result<Figure> {
    let figure =
        heatmap(&explanation.head(head)?.alpha, &explanation.keys(head.kind), &explanation.queries(head.kind))?;
    Ok(caption::of_head(figure, head, &explanation.heads_off, query_note(head.kind), caption::lines(explanation, 70)))
}

/// The [`grid`] of all of a model's heads of one kind.
pub fn all_heads(explanation: &Explanation, kind: AttentionKind) -> Result<Figure> {
    let figure = grid(&explanation.alphas(kind), &explanation.keys(kind), &explanation.queries(kind))?;
    Ok(figure.noted(query_note(kind)).titled(caption::attention(kind)))
}

fn query_note(kind: AttentionKind) -> Option<String> {
    (kind == AttentionKind::Cross).then(|| t!("Each query is labelled by the token that it predicts.").into())
}
