//! One head, from X to C, as far as each lesson takes it.

use super::sketch::Sketch;
use super::tower::{Shape, Tokens, Tower};
use crate::config::{Config, Positions};
use crate::error::Result;
use crate::locale::t;
use crate::plot::Figure;
use crate::plot::palette::{ATTENDING, INK, KEY, QUERY, VALUE};

const APART: i32 = 170;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Projections,
    Weights,
    Attention,
    SelfAttention,
    Backward,
}

/// X and X' become V, K and Q.
pub fn projections(config: &Config) -> Result<Figure> {
    head(config, Stage::Projections, t!("X gives the values and keys, and X' gives the queries"))
}

/// [`projections`], and on to the scores and the weights α.
pub fn weights(config: &Config) -> Result<Figure> {
    head(config, Stage::Weights, t!("keys and queries give scores, and softmax makes them weights"))
}

/// One whole head: `C = Attn(X, X')`.
pub fn attention(config: &Config) -> Result<Figure> {
    head(config, Stage::Attention, t!("one head of attention, from X and X' to C"))
}

/// One head that reads the same tokens twice: `C = Attn(X, X)`.
pub fn self_attention(config: &Config) -> Result<Figure> {
    head(config, Stage::SelfAttention, t!("one head of self-attention, from X to C"))
}

/// The arrows of [`attention`] turned round, each with its gradient.
pub fn attention_backward(config: &Config) -> Result<Figure> {
    head(config, Stage::Backward, t!("the gradients of one head, from dC back to dX and dX'"))
}

fn head(config: &Config, stage: Stage, description: &str) -> Result<Figure> {
    config.validate()?;
    let (sketch, backward) = (&mut Sketch::default(), stage == Stage::Backward);
    let (d, d_k) = (config.width, config.width / config.heads);
    let queries = if stage == Stage::SelfAttention { Tokens::M } else { Tokens::T };
    let name = |forward, gradient| if backward { gradient } else { forward };
    let ground = Tower { backward, ..Tower::at((0, 0)) };

    let mut x = ground.beside(if stage == Stage::SelfAttention { APART } else { APART / 2 });
    x.matrix(sketch, INK, name("X", "dX = W_Vᵀ dV + W_Kᵀ dK"), &Shape::of(d, Tokens::M, config));
    let mut x_prime = x;
    if stage != Stage::SelfAttention {
        x_prime = ground.beside(2 * APART);
        x_prime.matrix(sketch, INK, name("X'", "dX' = W_Qᵀ dQ"), &Shape::of(d, queries, config));
    }
    let three = [
        (0, x, Tokens::M, VALUE, name("W_V", "dW_V = dV Xᵀ"), name("V", "dV = dC αᵀ")),
        (APART, x, Tokens::M, KEY, name("W_K", "dW_K = dK Xᵀ"), name("K", "dK = Q dscoresᵀ")),
        (2 * APART, x_prime, queries, QUERY, name("W_Q", "dW_Q = dQ X'ᵀ"), name("Q", "dQ = K dscores")),
    ];
    let [v, k, q] = three.map(|(at, from, tokens, colour, w, result)| {
        let mut tower = Tower { x: at, y: from.y - 36, ..from };
        from.join(sketch, &[(from.x, from.y - 16), (at, from.y - 16), (at, tower.y)], INK);
        let bias = if config.biases { t!(", and a bias") } else { "" };
        tower.step(sketch, 150, colour, w, &[format!("{d_k} × {d}{bias}")]);
        tower.gives(sketch, colour, result, &Shape::of(d_k, tokens, config));
        tower
    });

    if stage != Stage::Projections {
        let mut top = Tower { x: 3 * APART / 2, y: k.y - 26, ..k };
        k.join(sketch, &[(k.x, top.y)], KEY);
        q.join(sketch, &[(q.x, top.y)], QUERY);
        let is_turned = stage == Stage::SelfAttention && matches!(config.positions, Positions::Rotary { .. });
        let turned = Vec::from_iter(is_turned.then(|| t!("K and Q turned by position").to_owned()));
        top.step(sketch, APART + 60, ATTENDING, t!("compare: Kᵀ Q"), &turned);
        if config.scale {
            top.adjust(sketch, &format!("÷ √{d_k}"));
        }
        if stage == Stage::SelfAttention && matches!(config.positions, Positions::Relative { .. }) {
            top.adjust(sketch, t!("+ position bias"));
        }
        top.gives(sketch, INK, name(t!("scores"), "dscores"), &Shape::weights(queries));
        top.arrow(sketch, INK);
        top.step(sketch, APART + 60, ATTENDING, t!("softmax, down each column"), &[]);
        top.gives(sketch, INK, name("α", "dα = Vᵀ dC"), &Shape::weights(queries));
        if stage != Stage::Weights {
            top.arrow(sketch, INK);
            v.join(sketch, &[(v.x, top.y)], VALUE);
            top.x /= 2;
            top.step(sketch, 3 * APART / 2 + 60, ATTENDING, t!("mix: V α"), &[]);
            top.gives(sketch, INK, name("C", "dC"), &Shape::of(d_k, queries, config));
        }
    }
    Ok(std::mem::take(sketch).finish(description))
}
