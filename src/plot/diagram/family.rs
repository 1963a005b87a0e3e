//! A model in outline, and what was taken away or swapped to make it from another.

use super::sketch::Sketch;
use crate::config::{Activation, Config, NormKind, NormPlacement, Positions};
use crate::error::Result;
use crate::locale::t;
use crate::plot::Figure;
use crate::plot::canvas::{LABEL, NOTE, Pen};
use crate::plot::palette::{ATTENDING, DENSE, FAINT, INK, SERIES};

const WIDTH: i32 = 180;
const GAP: i32 = 18;
/// The places of a half's stages, from the bottom up. A block reaches from the first of these to the last.
const SELF_ATTENTION: usize = 1;
const CROSS_ATTENTION: usize = 2;
const DENSE_LAYER: usize = 3;

/// Each stage's name, and then its small print. A stage that the model lacks has no lines.
fn stages(config: &Config, is_decoder: bool) -> [Vec<String>; 5] {
    let norm = match (config.norm, config.norm_placement) {
        (None, _) => t!("no norm"),
        (Some(NormKind::Layer), NormPlacement::After) => t!("layer norm after"),
        (Some(NormKind::Layer), NormPlacement::Before) => t!("layer norm before"),
        (Some(NormKind::Rms), NormPlacement::After) => t!("RMS norm after"),
        (Some(NormKind::Rms), NormPlacement::Before) => t!("RMS norm before"),
    };
    let (added, inside) = match config.positions {
        Positions::None => (t!("no positions added"), ""),
        Positions::Sinusoidal => (t!("+ sinusoids"), ""),
        Positions::Learned => (t!("+ learned positions"), ""),
        Positions::Relative { .. } => (t!("no positions added"), t!("+ a bias for the distance")),
        Positions::Rotary { .. } => (t!("no positions added"), t!("K and Q turned by position")),
    };
    let shared = super::block::shared_heads(config);
    let bend = match config.activation {
        Activation::Relu => "ReLU",
        Activation::Gelu | Activation::GeluTanh => "GELU",
        Activation::Gate => t!("a gate (SwiGLU)"),
    };
    let attention = if is_decoder && config.causal_mask { t!("masked self-attention") } else { t!("self-attention") };
    let output = match (is_decoder, config.decoder_blocks) {
        (true, _) => t!("p: the next token"),
        (false, 0) => t!("p: the hidden token"),
        (false, _) => t!("U, for the decoder"),
    };
    let across = if is_decoder && config.encoder_blocks > 0 { &[t!("cross-attention"), norm][..] } else { &[] };
    [&[t!("embedding"), added][..], &[attention, inside, &shared, norm], across, &[t!("dense"), bend, norm], &[output]]
        .map(|lines| lines.iter().map(ToString::to_string).collect())
}

/// The model's decoder; or its encoder, if it has no decoder.
pub fn outline(config: &Config) -> Result<Figure> {
    changes(config, config)
}

/// The [`outline`] of `after`. What `before` had and it lacks is dashed, and each swapped part says what it was.
pub fn changes(before: &Config, after: &Config) -> Result<Figure> {
    before.validate().and_then(|()| after.validate())?;
    let is_decoder = after.decoder_blocks > 0;
    let (mut sketch, mut y, mut block_foot) = (Sketch::default(), 0, 0);
    sketch.text(NOTE, t!("token ids"), (0, 10));
    for (place, (old, new)) in stages(before, is_decoder).iter().zip(stages(after, is_decoder)).enumerate() {
        if old.is_empty() && new.is_empty() {
            continue;
        }
        let gap = if [SELF_ATTENTION, DENSE_LAYER + 1].contains(&place) { GAP + 10 } else { GAP };
        sketch.arrow(&[(0, y), (0, y - gap)], INK);
        let foot = y - gap;
        y = if new.is_empty() {
            removed(&mut sketch, (0, foot), WIDTH, &old[0])
        } else {
            stage(&mut sketch, place, foot, old, &new)
        };
        match place {
            SELF_ATTENTION => block_foot = foot,
            CROSS_ATTENTION => encoder(&mut sketch, i32::midpoint(foot, y), !new.is_empty()),
            DENSE_LAYER => {
                sketch.frame((-WIDTH / 2 - 8, y - 8), (WIDTH / 2 + 8, block_foot + 8), FAINT);
                let blocks = if is_decoder { after.decoder_blocks } else { after.encoder_blocks };
                sketch.text(NOTE.left(), &t!("× {blocks} blocks", blocks), (-WIDTH / 2 - 4, y - 18));
            }
            _ => {}
        }
    }
    if !is_decoder && before.decoder_blocks > 0 {
        removed(&mut sketch, (0, y - GAP), WIDTH, t!("the decoder"));
    }
    Ok(sketch.finish(t!("a model in outline, with what was removed or swapped")))
}

/// Returns its top.
fn stage(sketch: &mut Sketch, place: usize, foot: i32, old: &[String], new: &[String]) -> i32 {
    let lines: Vec<usize> = (0..new.len()).filter(|&line| !new[line].is_empty()).collect();
    let (height, swapped) = (10 + 16 * lines.len() as i32, SERIES[1]);
    let colour = [FAINT, ATTENDING, ATTENDING, DENSE, FAINT][place];
    sketch.step((0, foot - height / 2), (WIDTH, height), colour, "", &[]);
    for (y, line) in (foot - height + 13..).step_by(16).zip(lines) {
        let (pen, was) = (if line == 0 { LABEL } else { NOTE }, old.get(line).map_or("", String::as_str));
        if was == new[line] {
            sketch.text(pen, &new[line], (0, y));
            continue;
        }
        sketch.text(Pen { colour: swapped, ..pen }, &new[line], (0, y));
        let note = if was.is_empty() { t!("← new").into() } else { t!("← was: {was}", was) };
        sketch.text(Pen { colour: swapped, ..NOTE }.left(), &note, (WIDTH / 2 + 14, y));
    }
    foot - height
}

/// Returns its top.
fn removed(sketch: &mut Sketch, (x, foot): (i32, i32), width: i32, name: &str) -> i32 {
    sketch.frame((x - width / 2, foot - 42), (x + width / 2, foot), SERIES[1]);
    sketch.text(Pen { colour: FAINT, ..LABEL }, name, (x, foot - 29));
    sketch.text(Pen { colour: SERIES[1], ..NOTE }, t!("removed"), (x, foot - 13));
    foot - 42
}

fn encoder(sketch: &mut Sketch, y: i32, is_kept: bool) {
    let x = -WIDTH / 2 - 62;
    sketch.arrow(&[(x + 36, y), (-WIDTH / 2, y)], if is_kept { INK } else { FAINT });
    if is_kept {
        sketch.step((x, y), (72, 42), ATTENDING, t!("encoder"), &[t!("gives U").into()]);
    } else {
        removed(sketch, (x, y + 21), 72, t!("encoder"));
    }
}
