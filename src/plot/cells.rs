//! A matrix as coloured cells with labels around them. Most figures are made of these.

use ndarray::{ArrayRef2, s};
use plotters::prelude::{Color, RGBColor, Rectangle};

use super::Figure;
use super::canvas::{Area, Drawn, LABEL, NOTE, Pen, Point, fill, number, shortened};
use super::figure::draw;
use super::palette::{ink_on, shade};
use crate::engine::{Matrix, check};
use crate::error::Result;
use crate::locale::t;
use crate::text::pieces::is_unspaced;

const WIDEST: i32 = 760;

pub(super) struct Cells {
    pub values: Matrix,
    /// The value that gets the darkest colour.
    pub darkest: f32,
    /// Each is empty, or has a label for every row or column.
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    pub row_axis: String,
    pub column_axis: String,
    /// A cell's height. Numbers are written in the cells from 24 up.
    pub size: i32,
    pub frame: Option<RGBColor>,
    pub left_out: Option<String>,
}

impl Cells {
    /// Keeps the first `most` rows and columns.
    pub fn new(values: &ArrayRef2<f32>, most: (usize, usize)) -> Result<Self> {
        check::length("figure", "the matrix", values.len().min(1))?;
        let ((rows, columns), shown) = (values.dim(), (values.nrows().min(most.0), values.ncols().min(most.1)));
        let left_out = (shown != (rows, columns)).then(|| {
            t!(
                "Shown: the first {m} of {rows} rows and {n} of {columns} columns.",
                m = shown.0,
                rows,
                n = shown.1,
                columns
            )
        });
        let values = values.slice(s![..shown.0, ..shown.1]).to_owned();
        let darkest = values.iter().filter(|value| value.is_finite()).fold(1e-9, |most, value| value.abs().max(most));
        let size = if shown.0 <= 16 && shown.1 <= 14 { 28 } else { 16 };
        let (rows, columns, row_axis, column_axis) = Default::default();
        Ok(Self { values, darkest, rows, columns, row_axis, column_axis, size, frame: None, left_out })
    }

    pub fn labelled(self, rows: &[impl AsRef<str>], columns: &[impl AsRef<str>]) -> Self {
        Self { rows: labels(rows, self.values.nrows()), columns: labels(columns, self.values.ncols()), ..self }
    }

    pub fn axes(self, rows: &str, columns: &str) -> Self {
        Self { row_axis: rows.into(), column_axis: columns.into(), ..self }
    }

    pub fn draw(&self, description: &str) -> Result<Figure> {
        let (m, t) = (self.values.nrows() as i32, self.values.ncols() as i32);
        let has_numbers = self.size >= 24;
        let pen = Pen { size: self.size.clamp(10, 15) - if self.size > 12 { 2 } else { 0 }, ..LABEL };
        // A label with a gloss takes two lines, so that Chinese can stay upright.
        let lines: Vec<String> = self.columns.iter().flat_map(|label| label.splitn(2, ' ')).map(String::from).collect();
        let upright = has_numbers && (pen.widest(&lines) + 6) * t <= WIDEST;
        let least = if has_numbers { 44 } else { self.size };
        let (w, h) = (if upright { least.max(pen.widest(&lines) + 6) } else { least }, self.size);
        let labels_height = match (upright, lines.len() > self.columns.len()) {
            _ if lines.is_empty() => 0,
            (true, two_lines) => 20 + 15 * i32::from(two_lines),
            (false, _) => pen.widest(&self.columns) + 8,
        };
        let axis = |name: &str| if name.is_empty() { 0 } else { 20 };
        let left = axis(&self.row_axis) + if self.rows.is_empty() { 0 } else { pen.widest(&self.rows) + 8 };
        let top = axis(&self.column_axis) + labels_height;
        let size = (left + (t * w).max(NOTE.width(&self.column_axis)), top + (m * h).max(NOTE.width(&self.row_axis)));
        draw(size, description, |area| {
            fill(area, (left, top), (t * w, m * h), shade(0.0))?;
            for ((i, j), &value) in self.values.indexed_iter() {
                let (x, y, colour) = (left + j as i32 * w, top + i as i32 * h, shade(value / self.darkest));
                if colour != shade(0.0) {
                    fill(area, (x, y), (w - i32::from(h > 12), h - i32::from(h > 12)), colour)?;
                }
                if has_numbers {
                    Pen { colour: ink_on(colour), ..NOTE }.write(area, &number(value), (x + w / 2, y + h / 2))?;
                }
            }
            if let Some(colour) = self.frame {
                area.draw(&Rectangle::new([(left, top), (left + t * w - 1, top + m * h - 1)], colour.stroke_width(2)))?;
            }
            for (i, label) in (0..).zip(&self.rows) {
                pen.right().write(area, label, (left - 6, top + i * h + h / 2))?;
            }
            for (j, label) in (0..).zip(&self.columns) {
                let x = left + j * w + w / 2;
                if upright {
                    (0..)
                        .zip(label.splitn(2, ' '))
                        .try_for_each(|(n, line)| pen.write(area, line, (x, top - labels_height + 9 + 15 * n)))?;
                } else {
                    write_upwards(area, pen, label, (x, top - 5))?;
                }
            }
            let (above, beside) = (&self.column_axis, &self.row_axis);
            if !above.is_empty() {
                NOTE.for_role(above).write(area, above, ((left + size.0) / 2, 8))?;
            }
            if !beside.is_empty() {
                NOTE.for_role(beside).write_along_an_axis(area, beside, (7, (top + size.1) / 2))?;
            }
            Ok(())
        })
    }
}

/// A label that rises from `(x, y)`. A Chinese word stands upright, read downwards, and only its gloss is turned.
fn write_upwards(area: &Area, pen: Pen, label: &str, (x, y): Point) -> Drawn {
    let (word, gloss) = label.split_once(' ').unwrap_or((label, ""));
    let (upright, turned) = if word.chars().all(is_unspaced) { (word, gloss) } else { ("", label) };
    for (n, character) in (0..).zip(upright.chars().rev()) {
        pen.write(area, &character.to_string(), (x, y - n * pen.size - pen.size / 2))?;
    }
    let taken = if upright.is_empty() { 0 } else { pen.width(upright) + 4 };
    if turned.is_empty() { Ok(()) } else { pen.left().turned().write(area, turned, (x, y - taken)) }
}

pub(super) fn labels(all: &[impl AsRef<str>], shown: usize) -> Vec<String> {
    all.iter().take(shown).map(|label| shortened(label.as_ref(), 24)).collect()
}

pub(super) fn check_labels(values: &ArrayRef2<f32>, rows: usize, columns: usize) -> Result<()> {
    check::equal("figure", ("the labels for the rows, or keys", rows), ("the matrix's rows", values.nrows()))?;
    check::equal(
        "figure",
        ("the labels for the columns, or queries", columns),
        ("the matrix's columns", values.ncols()),
    )
}

/// Puts a colour bar from `lowest` to `highest` at the right of a figure, level with its foot.
pub(super) fn with_colour_bar(figure: Figure, name: &str, lowest: f32, highest: f32) -> Result<Figure> {
    const STEPS: i32 = 20;
    let step = if figure.height > 180 { 6 } else { 3 };
    let height = figure.height.max(STEPS * step + 30);
    let top = height - STEPS * step - 6;
    let bar = draw((NOTE.width(name).max(56), height), "", |area| {
        NOTE.left().write(area, name, (0, top - 16))?;
        let value = |share: f32| highest + share * (lowest - highest);
        (0..STEPS).try_for_each(|n| {
            fill(area, (0, top + n * step), (12, step), shade(value(n as f32 / (STEPS - 1) as f32) / highest))
        })?;
        (0..3)
            .try_for_each(|n| NOTE.left().write(area, &number(value(n as f32 / 2.0)), (17, top + n * STEPS * step / 2)))
    })?;
    Ok(Figure::arranged([figure, bar], true, 14))
}
