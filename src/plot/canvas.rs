//! Draws in pixels, through plotters.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::palette::{FAINT, INK, role};
use crate::text::pieces::is_unspaced;

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Point = (i32, i32);
pub(super) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// How a piece of text looks.
#[derive(Clone, Copy)]
pub(super) struct Pen {
    pub size: i32,
    pub colour: RGBColor,
    pub anchor: HPos,
    pub upright: bool,
}

pub(super) const LABEL: Pen = Pen { size: 13, colour: INK, anchor: HPos::Center, upright: true };
pub(super) const NOTE: Pen = Pen { size: 12, colour: FAINT, ..LABEL };

impl Pen {
    pub fn left(self) -> Self {
        Self { anchor: HPos::Left, ..self }
    }

    pub fn right(self) -> Self {
        Self { anchor: HPos::Right, ..self }
    }

    /// In the colour of queries, keys or values, if `name` is one of theirs.
    pub fn for_role(self, name: &str) -> Self {
        Self { colour: role(name).unwrap_or(self.colour), ..self }
    }

    /// Reading upwards.
    pub fn turned(self) -> Self {
        Self { upright: false, ..self }
    }

    pub fn style(self) -> TextStyle<'static> {
        // plotters divides a font's size by 1.24.
        let font = ("sans-serif", f64::from(self.size) * 1.24).into_font();
        let font = if self.upright { font } else { font.transform(FontTransform::Rotate270) };
        font.color(&self.colour).pos(Pos::new(self.anchor, VPos::Center))
    }

    pub fn write(self, area: &Area, text: &str, at: Point) -> Drawn {
        area.draw(&Text::new(printable(text), at, self.style()))
    }

    /// Centred on an upright axis. Chinese is not turned: it is read downwards, a character to a line.
    pub fn write_along_an_axis(self, area: &Area, text: &str, (x, y): Point) -> Drawn {
        let characters: Vec<char> = text.chars().filter(|c| !c.is_whitespace()).collect();
        // One letter, as in “键 i”, can stand upright too.
        if characters.iter().filter(|&&c| !is_unspaced(c)).count() > 1 || !text.contains(is_unspaced) {
            return self.turned().write(area, text, (x, y));
        }
        let top = y - (characters.len() as i32 - 1) * (self.size + 1) / 2;
        (0..).zip(characters).try_for_each(|(n, c)| self.write(area, &c.to_string(), (x, top + n * (self.size + 1))))
    }

    /// A generous guess: the fonts are the reader's, so nothing can be measured here.
    pub fn width(self, text: &str) -> i32 {
        let hundredths = text.chars().map(|c| match c {
            'i' | 'j' | 'l' | 't' | 'f' | 'r' | 'I' | ' ' | '.' | ',' | '\'' | '(' | ')' | ':' => 38,
            'ᵀ' | '·' => 45,
            'm' | 'w' | 'M' | 'W' | '\u{2000}'.. => 100,
            'A'..='Z' | '<' | '>' | '×' | '=' => 78,
            _ => 63,
        });
        hundredths.sum::<i32>() * self.size / 100
    }

    pub fn widest(self, texts: &[String]) -> i32 {
        texts.iter().map(|text| self.width(text)).max().unwrap_or(0)
    }
}

pub(super) fn fill(area: &Area, (x, y): Point, (width, height): Point, colour: RGBColor) -> Drawn {
    area.draw(&Rectangle::new([(x, y), (x + width, y + height)], colour.filled()))
}

/// XML has no way to hold control characters.
pub(super) fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { '\u{fffd}' } else { c }).collect()
}

pub(super) fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() <= most { text.to_owned() } else { text.chars().take(most - 1).chain(['…']).collect() }
}

/// Two decimals where they fit, a real minus sign, and no negative zero.
pub(super) fn number(value: f32) -> String {
    let text = match value.abs() {
        size if size.is_infinite() => "∞".into(),
        size if size >= 1e4 => format!("{size:.0e}"),
        size if size >= 99.995 => format!("{size:.0}"),
        size => format!("{size:.2}"),
    };
    if value <= -0.005 { format!("−{text}") } else { text }
}
