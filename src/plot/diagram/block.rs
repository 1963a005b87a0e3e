//! Heads side by side, layers stacked, and the two kinds of block.

use super::sketch::Sketch;
use super::tower::{Shape, Tokens, Tower};
use crate::config::{Activation, Config, NormPlacement, Positions};
use crate::error::Result;
use crate::locale::t;
use crate::plot::Figure;
use crate::plot::canvas::{LABEL, NOTE};
use crate::plot::palette::{ATTENDING, DENSE, FAINT, INK};

const WIDTH: i32 = 230;

#[derive(Clone, Copy, PartialEq)]
enum Layer {
    SelfAttention {
        masked: bool,
    },
    Cross,
    /// With the symbol of the column that it reads.
    Dense(char),
}

/// The heads of one self-attention layer side by side. Of more than four, it draws three.
pub fn multi_head(config: &Config) -> Result<Figure> {
    config.validate_as_translator()?;
    let (mut sketch, mut tower, h) = (Sketch::default(), Tower::at((0, 0)), config.heads);
    let shape = |rows| Shape::of(rows, Tokens::M, config);
    tower.matrix(&mut sketch, INK, "X", &shape(config.width));
    tower.line(&mut sketch, 14);
    let shown = if h <= 4 { (1..=h).map(Some).collect() } else { vec![Some(1), Some(2), None, Some(h)] };
    let (half, ground) = (60 * (shown.len() as i32 - 1), tower);
    sketch.line(&[(-half, ground.y), (half, ground.y)], INK);
    for (place, number) in (0..).zip(shown) {
        let mut head = ground.beside(120 * place - half);
        let Some(number) = number else {
            sketch.text(LABEL, "· · ·", (head.x, head.y - 47));
            continue;
        };
        head.fork(&mut sketch, 34, None);
        head.step(&mut sketch, 108, ATTENDING, &format!("Attn_{number}"), &[]);
        head.gives(&mut sketch, INK, &format!("C_{number}"), &shape(config.width / h));
        head.line(&mut sketch, 8);
        head.arrow(&mut sketch, INK);
        tower.y = head.y;
    }
    tower.step(&mut sketch, (2 * half + 108).max(WIDTH), FAINT, t!("stack, one above another"), &[]);
    tower.gives(&mut sketch, INK, "C", &shape(config.width));
    if config.w_o {
        tower.arrow(&mut sketch, INK);
        tower.step(&mut sketch, 108, ATTENDING, "W_O", &[]);
        tower.gives(&mut sketch, INK, "W_O C", &shape(config.width));
    }
    Ok(sketch.finish(t!("heads side by side, their outputs stacked into C")))
}

/// Self-attention and dense, and then the same again with other weights. It draws the encoder's first two layers.
pub fn stack(config: &Config) -> Result<Figure> {
    let (mut sketch, mut tower) = begin(config, "X", Tokens::M)?;
    let (layers, shape) = (config.encoder_blocks, Shape::of(config.width, Tokens::M, config));
    for number in 1..=layers.min(2) {
        let bottom = tower.y - 8;
        encoder_layers(&mut sketch, &mut tower, config);
        sketch.frame((-WIDTH / 2 - 28, tower.y - 8), (WIDTH / 2 + 28, bottom), FAINT);
        sketch.text(
            LABEL.right(),
            &t!("layer {number}", number = number - 1),
            (-WIDTH / 2 - 36, (tower.y + bottom) / 2),
        );
        tower.line(&mut sketch, 8);
        tower.gives(&mut sketch, INK, if number < layers { t!("U, the next X") } else { "U" }, &shape);
    }
    if layers > 2 {
        tower.arrow(&mut sketch, INK);
        sketch.text(NOTE, &t!("and so on, to layer {layers}", layers), (0, tower.y - 10));
    }
    Ok(sketch.finish(t!("layers of self-attention and dense, each reading the output of the one below")))
}

/// X to C to U.
pub fn encoder_block(config: &Config) -> Result<Figure> {
    let (mut sketch, mut tower) = begin(config, "X", Tokens::M)?;
    encoder_layers(&mut sketch, &mut tower, config);
    tower.gives(&mut sketch, INK, "U", &Shape::of(config.width, Tokens::M, config));
    Ok(sketch.finish(t!("an encoder block: X, self-attention, C, dense, U")))
}

/// X' to C to Z to S, with the encoder's U coming in from the side.
pub fn decoder_block(config: &Config) -> Result<Figure> {
    let (mut sketch, mut tower) = begin(config, "X'", Tokens::T)?;
    let first = Layer::SelfAttention { masked: config.causal_mask };
    for (layer, result) in [(first, "C"), (Layer::Cross, "Z"), (Layer::Dense('z'), "S")] {
        wrapped(&mut sketch, &mut tower, config, layer);
        tower.gives(&mut sketch, INK, result, &Shape::of(config.width, Tokens::T, config));
    }
    Ok(sketch.finish(t!("a decoder block: X', self-attention, C, cross-attention on U, Z, dense, S")))
}

fn begin(config: &Config, input: &str, tokens: Tokens) -> Result<(Sketch, Tower)> {
    config.validate_as_translator()?;
    let (mut sketch, mut tower) = (Sketch::default(), Tower::at((0, 0)));
    tower.matrix(&mut sketch, INK, input, &Shape::of(config.width, tokens, config));
    Ok((sketch, tower))
}

fn encoder_layers(sketch: &mut Sketch, tower: &mut Tower, config: &Config) {
    wrapped(sketch, tower, config, Layer::SelfAttention { masked: false });
    tower.gives(sketch, INK, "C", &Shape::of(config.width, Tokens::M, config));
    wrapped(sketch, tower, config, Layer::Dense('c'));
}

/// A layer inside its residual connection, norm and dropout, in the order of `parts/residual.rs`.
fn wrapped(sketch: &mut Sketch, tower: &mut Tower, config: &Config, layer: Layer) {
    let norm = |placement| config.norm.filter(|_| config.norm_placement == placement);
    tower.line(sketch, if config.residuals { 14 } else { 6 });
    let branch = *tower;
    tower.norm(sketch, norm(NormPlacement::Before));
    match layer {
        Layer::Dense(_) => tower.arrow(sketch, INK),
        Layer::SelfAttention { .. } => tower.fork(sketch, 45, None),
        Layer::Cross => {
            let mut u = Tower::at((-WIDTH / 2 - 110, tower.y + 40));
            sketch.text(NOTE, t!("from the encoder"), (u.x + 20, u.y + 16));
            u.matrix(sketch, INK, "U", &Shape::of(config.width, Tokens::M, config));
            u.line(sketch, u.y - tower.y + 10);
            tower.fork(sketch, 45, Some(u.x));
        }
    }
    let (name, colour) = match layer {
        Layer::SelfAttention { masked: true } => (t!("masked self-attention"), ATTENDING),
        Layer::SelfAttention { masked: false } => (t!("self-attention"), ATTENDING),
        Layer::Cross => (t!("cross-attention"), ATTENDING),
        Layer::Dense(_) => (t!("dense"), DENSE),
    };
    tower.step(sketch, WIDTH, colour, name, &small_print(config, layer));
    if config.dropout > 0.0 {
        tower.adjust(sketch, "dropout");
    }
    if config.residuals {
        tower.adjust(sketch, "+");
        let (side, level) = (WIDTH / 2 + 16, tower.y + 10);
        branch.join(sketch, &[(side, branch.y), (side, level), (10, level)], INK);
        sketch.text(NOTE.right(), t!("residual"), (side - 4, level - 9));
    }
    tower.norm(sketch, norm(NormPlacement::After));
}

pub(super) fn shared_heads(config: &Config) -> String {
    let shared = config.key_heads.filter(|&key_heads| key_heads < config.heads);
    shared.map_or(String::new(), |key_heads| t!("{h} heads share {key_heads} of K and V", h = config.heads, key_heads))
}

fn small_print(config: &Config, layer: Layer) -> Vec<String> {
    let joined = |items: &[(bool, String)]| {
        items.iter().filter(|(on, _)| *on).map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(t!(", "))
    };
    let (h, d_k, biases) = (config.heads, config.width / config.heads, (config.biases, t!("biases").to_owned()));
    let bent = |x| match config.activation {
        Activation::Relu => format!("ReLU(W_U {x}_j)"),
        Activation::Gelu | Activation::GeluTanh => format!("GELU(W_U {x}_j)"),
        Activation::Gate => format!("gate(W_G {x}_j, W_U {x}_j)"),
    };
    let mut lines = match layer {
        Layer::Dense(x) if config.two_layer_dense => {
            vec![format!("W_2 {}", bent(x)), joined(&[(true, t!("{rows} rows inside", rows = config.hidden)), biases])]
        }
        Layer::Dense(x) => vec![bent(x), joined(&[biases])],
        _ => {
            let relative = layer != Layer::Cross && matches!(config.positions, Positions::Relative { .. });
            let is_turned = layer != Layer::Cross && matches!(config.positions, Positions::Rotary { .. });
            let parts = [
                (config.scale, format!("÷ √{d_k}")),
                (relative, t!("position bias").into()),
                (config.w_o, "W_O".into()),
            ];
            vec![
                if h == 1 { t!("1 head of {d_k} rows", d_k) } else { t!("{h} heads of {d_k} rows", h, d_k) },
                joined(&[&parts[..], &[biases]].concat()),
                shared_heads(config),
                joined(&[(is_turned, t!("K and Q turned by position").into())]),
            ]
        }
    };
    lines.retain(|line| !line.is_empty());
    lines
}
