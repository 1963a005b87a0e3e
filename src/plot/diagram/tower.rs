//! Steps and matrices one above another, joined by arrows.

use plotters::style::RGBColor;

use super::sketch::Sketch;
use crate::config::{Config, NormKind};
use crate::locale::t;
use crate::plot::canvas::{LABEL, Pen, Point};
use crate::plot::palette::{FAINT, INK, KEY, QUERY, VALUE};

const ARROW: i32 = 17;

/// The number of tokens: m on the source's side, and t on the target's.
#[derive(Clone, Copy)]
pub(super) enum Tokens {
    M,
    T,
}

impl Tokens {
    /// Its symbol, and the number of columns that stand for it.
    pub fn drawn(self) -> (&'static str, i32) {
        match self {
            Self::M => ("m", 5),
            Self::T => ("t", 3),
        }
    }
}

/// A matrix's shape in words and in a picture.
pub(super) struct Shape {
    text: String,
    grid: Point,
    height: i32,
}

impl Shape {
    /// Tall where it has all of the model's rows.
    pub fn of(rows: usize, tokens: Tokens, config: &Config) -> Self {
        let (symbol, columns) = tokens.drawn();
        Self {
            text: format!("{rows} × {symbol}"),
            grid: (columns, 1),
            height: if rows < config.width { 14 } else { 24 },
        }
    }

    /// A row for each key and a column for each query.
    pub fn weights(queries: Tokens) -> Self {
        let (symbol, columns) = queries.drawn();
        Self { text: format!("m × {symbol}"), grid: (columns, 5), height: 30 }
    }

    pub fn vocabulary() -> Self {
        Self { text: t!("vocabulary × t").into(), grid: (3, 1), height: 30 }
    }
}

/// Where the next thing goes.
#[derive(Clone, Copy)]
pub(super) struct Tower {
    pub x: i32,
    pub y: i32,
    /// Whether the arrows point down.
    pub backward: bool,
}

impl Tower {
    pub fn at((x, y): Point) -> Self {
        Self { x, y, backward: false }
    }

    pub fn beside(self, by: i32) -> Self {
        Self { x: self.x + by, ..self }
    }

    /// An arrow from here through `points`, or back.
    pub fn join(self, sketch: &mut Sketch, points: &[Point], colour: RGBColor) {
        let mut points = [&[(self.x, self.y)], points].concat();
        if self.backward {
            points.reverse();
        }
        sketch.arrow(&points, colour);
    }

    pub fn arrow(&mut self, sketch: &mut Sketch, colour: RGBColor) {
        self.join(sketch, &[(self.x, self.y - ARROW)], colour);
        self.y -= ARROW;
    }

    pub fn line(&mut self, sketch: &mut Sketch, length: i32) {
        sketch.line(&[(self.x, self.y), (self.x, self.y - length)], INK);
        self.y -= length;
    }

    pub fn step(&mut self, sketch: &mut Sketch, width: i32, colour: RGBColor, name: &str, small: &[String]) {
        let height = 26 + 16 * small.len() as i32;
        sketch.step((self.x, self.y - height / 2), (width, height), colour, name, small);
        self.y -= height;
    }

    /// An arrow, and a step that only adjusts what passes.
    pub fn adjust(&mut self, sketch: &mut Sketch, name: &str) {
        self.arrow(sketch, INK);
        sketch.step((self.x, self.y - 10), (LABEL.width(name) + 11, 20), FAINT, name, &[]);
        self.y -= 20;
    }

    pub fn norm(&mut self, sketch: &mut Sketch, norm: Option<NormKind>) {
        if let Some(kind) = norm {
            self.adjust(sketch, if kind == NormKind::Layer { t!("layer norm") } else { t!("RMS norm") });
        }
    }

    pub fn matrix(&mut self, sketch: &mut Sketch, colour: RGBColor, name: &str, shape: &Shape) {
        let (middle, right) = (self.y - shape.height / 2 - 1, self.x + shape.grid.0 * 9 / 2 + 7);
        sketch.columns((self.x, middle), shape.grid, shape.height, if colour == INK { FAINT } else { colour });
        sketch.text(Pen { size: 15, colour, ..LABEL }.left(), name, (right, middle - 7));
        sketch.text(LABEL.left(), &shape.text, (right, middle + 9));
        self.y -= shape.height + 2;
    }

    /// An arrow, and the matrix that it leads to.
    pub fn gives(&mut self, sketch: &mut Sketch, colour: RGBColor, name: &str, shape: &Shape) {
        self.join(sketch, &[(self.x, self.y - ARROW - 4)], colour);
        self.y -= ARROW + 4;
        self.matrix(sketch, colour, name, shape);
    }

    /// The three projections into an attention layer. The values and keys come from `source`, if there is one.
    pub fn fork(&mut self, sketch: &mut Sketch, apart: i32, source: Option<i32>) {
        self.line(sketch, 10);
        let (x, y) = (self.x, self.y);
        let places = if source.is_some() { [x - 2 * apart, x - apart, x] } else { [x - apart, x, x + apart] };
        let from = source.unwrap_or(x);
        sketch.line(&[(from.min(places[0]), y), (if source.is_some() { places[1] } else { places[2] }, y)], INK);
        for (at, (name, colour)) in places.into_iter().zip([("W_V", VALUE), ("W_K", KEY), ("W_Q", QUERY)]) {
            sketch.arrow(&[(at, y), (at, y - 24)], colour);
            sketch.text(Pen { colour, ..LABEL }.left(), name, (at + 5, y - 12));
        }
        self.y -= 24;
    }
}
