//! Colours that differ in lightness or along blue–orange, so that colour-blind readers can tell them.

use crate::locale::t;
use plotters::style::RGBColor;

pub(super) const INK: RGBColor = RGBColor(28, 32, 40);
pub(super) const FAINT: RGBColor = RGBColor(96, 102, 112);
pub(super) const RULE: RGBColor = RGBColor(200, 205, 212);
pub(super) const HIDDEN: RGBColor = RGBColor(214, 214, 214);
pub(super) const PAPER: RGBColor = RGBColor(255, 255, 255);

/// Queries, keys and values have these colours wherever they are named. The explorer's style repeats them.
pub(super) const QUERY: RGBColor = RGBColor(168, 44, 140);
pub(super) const KEY: RGBColor = RGBColor(0, 122, 84);
pub(super) const VALUE: RGBColor = RGBColor(160, 104, 0);
/// The two kinds of layer.
pub(super) const ATTENDING: RGBColor = RGBColor(0, 100, 170);
pub(super) const DENSE: RGBColor = RGBColor(70, 76, 88);

/// From Okabe and Ito's palette.
pub(super) const SERIES: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

const BLUES: [[f32; 3]; 4] = [[246.0, 249.0, 253.0], [150.0, 196.0, 228.0], [52.0, 126.0, 190.0], [8.0, 44.0, 104.0]];
const ORANGES: [[f32; 3]; 4] = [[246.0, 249.0, 253.0], [253.0, 196.0, 140.0], [232.0, 122.0, 36.0], [150.0, 58.0, 4.0]];

/// Nearly white at 0, dark blue at 1, dark orange at −1, and grey for what is not a number.
pub(super) fn shade(value: f32) -> RGBColor {
    if !value.is_finite() {
        return HIDDEN;
    }
    let stops = if value < 0.0 { ORANGES } else { BLUES };
    // Rounded, so that the weights too small to see need no rectangle of their own.
    let place = (value.abs().min(1.0) * 100.0).round() * 0.03;
    let stop = (place as usize).min(2);
    let [r, g, b] =
        [0, 1, 2].map(|c| (stops[stop][c] + (place - stop as f32) * (stops[stop + 1][c] - stops[stop][c])) as u8);
    RGBColor(r, g, b)
}

/// This share of the way to white.
pub(super) fn paler(RGBColor(r, g, b): RGBColor, share: f32) -> RGBColor {
    let [r, g, b] = [r, g, b].map(|c| c + (f32::from(255 - c) * share) as u8);
    RGBColor(r, g, b)
}

pub(super) fn hex(RGBColor(r, g, b): RGBColor) -> String {
    format!("#{r:02X}{g:02X}{b:02X}")
}

/// The colour of a matrix or an axis with this name.
pub(super) fn role(name: &str) -> Option<RGBColor> {
    match name {
        _ if ["Q", "W_Q", "dW_Q", t!("query j")].contains(&name) => Some(QUERY),
        _ if ["K", "W_K", "dW_K", t!("key i")].contains(&name) => Some(KEY),
        _ if ["V", "W_V", "dW_V", t!("value v")].contains(&name) => Some(VALUE),
        _ => None,
    }
}

pub(super) fn ink_on(RGBColor(r, g, b): RGBColor) -> RGBColor {
    if 3 * u32::from(r) + 6 * u32::from(g) + u32::from(b) < 1300 { PAPER } else { INK }
}
