//! The whole model.

use super::sketch::Sketch;
use super::tower::{Shape, Tokens, Tower};
use crate::config::{Config, Positions};
use crate::error::Result;
use crate::locale::t;
use crate::plot::Figure;
use crate::plot::canvas::{LABEL, NOTE, Pen};
use crate::plot::palette::{ATTENDING, DENSE, FAINT, INK, KEY, VALUE};

const DECODER: i32 = 350;
const MOST_BLOCKS: usize = 6;

/// Tokens in, probabilities out, and U reaching every decoder block. Of over six blocks, it draws five.
pub fn model(config: &Config) -> Result<Figure> {
    config.validate_as_translator()?;
    let mut sketch = Sketch::default();
    let final_norm = config.norm.filter(|_| config.final_norms);

    let mut encoder = input(&mut sketch, config, 0, t!("the source: m tokens"), "X", Tokens::M);
    blocks(&mut sketch, &mut encoder, config.encoder_blocks, 190, t!("self-attention → dense"));
    encoder.norm(&mut sketch, final_norm);
    encoder.gives(&mut sketch, INK, "U", &Shape::of(config.width, Tokens::M, config));
    sketch.text(Pen { size: 15, ..LABEL }, t!("the encoder"), (0, 22));

    let mut decoder = input(&mut sketch, config, DECODER, t!("the target so far: t tokens"), "X'", Tokens::T);
    let first = if config.causal_mask { t!("masked self-attention") } else { t!("self-attention") };
    let width = if config.causal_mask { 340 } else { 300 };
    let levels = blocks(
        &mut sketch,
        &mut decoder,
        config.decoder_blocks,
        width,
        &t!("{first} → cross-attention → dense", first),
    );
    let (bus, edge, top) = (125, DECODER - width / 2, (encoder.y - 14).min(decoder.y));
    sketch.line(&[(0, encoder.y), (0, top), (bus, top), (bus, levels[0] + 4)], INK);
    let last = levels[levels.len() - 1];
    sketch.text(Pen { colour: KEY, ..LABEL }, t!("for K"), (bus + 24, last - 14));
    sketch.text(Pen { colour: VALUE, ..LABEL }, t!("for V"), (bus + 24, last + 14));
    for level in levels {
        sketch.arrow(&[(bus, level - 4), (edge, level - 4)], KEY);
        sketch.arrow(&[(bus, level + 4), (edge, level + 4)], VALUE);
    }
    sketch.text(NOTE, t!("every decoder block takes"), (bus / 2, top - 27));
    sketch.text(NOTE, t!("keys and values from this U"), (bus / 2, top - 12));
    decoder.norm(&mut sketch, final_norm);
    decoder.gives(&mut sketch, INK, "S", &Shape::of(config.width, Tokens::T, config));
    if config.output_scale {
        decoder.adjust(&mut sketch, &format!("÷ √{}", config.width));
    }
    decoder.arrow(&mut sketch, INK);
    let tied = Vec::from_iter(config.tied_output.then(|| t!("W_outᵀ is the embedding table").to_owned()));
    decoder.step(&mut sketch, 200, DENSE, "softmax(W_out s_j)", &tied);
    decoder.gives(&mut sketch, INK, t!("p: the next token"), &Shape::vocabulary());
    sketch.text(Pen { size: 15, ..LABEL }, t!("the decoder"), (DECODER, 22));
    Ok(sketch.finish(t!("the Transformer: the encoder turns X into U, and every decoder block reads U")))
}

fn input(sketch: &mut Sketch, config: &Config, x: i32, words: &str, symbol: &str, tokens: Tokens) -> Tower {
    sketch.text(NOTE, words, (x, 2));
    let mut tower = Tower::at((x, -8));
    tower.arrow(sketch, INK);
    let scale = if config.embedding_scale { format!(" × √{}", config.width) } else { String::new() };
    let is_added = matches!(config.positions, Positions::Sinusoidal | Positions::Learned);
    let positions = if is_added { t!(" + positions P") } else { "" };
    let name = [t!("embedding"), &scale, positions].concat();
    tower.step(sketch, LABEL.width(&name).max(190), FAINT, &name, &[]);
    if config.dropout > 0.0 {
        tower.adjust(sketch, "dropout");
    }
    tower.gives(sketch, INK, symbol, &Shape::of(config.width, tokens, config));
    tower
}

/// Returns the height of each block that it draws.
fn blocks(sketch: &mut Sketch, tower: &mut Tower, count: usize, width: i32, inside: &str) -> Vec<i32> {
    let mut levels = Vec::new();
    for number in (1..=count).filter(|&number| number < MOST_BLOCKS || number == count) {
        tower.arrow(sketch, INK);
        if number == MOST_BLOCKS - 1 && count > MOST_BLOCKS {
            tower.y -= 18;
            sketch.text(LABEL, "· · ·", (tower.x, tower.y + 9));
            continue;
        }
        tower.step(sketch, width, ATTENDING, inside, &[]);
        let (pen, outside) = if tower.x == 0 { (NOTE.right(), -width / 2 - 6) } else { (NOTE.left(), width / 2 + 6) };
        sketch.text(pen, &t!("block {number}", number = number - 1), (tower.x + outside, tower.y + 13));
        levels.push(tower.y + 13);
    }
    levels
}
