//! The boxes of the playground's diagram, which follow from the model's own working.

use anyhow::Result;
use serde_json::{Value, json};
use transformer_steps::prelude::*;

use crate::views;

pub struct Layer<'a> {
    /// What it is, and its block if it is in one: `u`, or `cross:1`.
    pub id: String,
    pub output: &'a Matrix,
    pub attention: Option<(AttentionKind, usize, &'a MultiHeadWorking)>,
}

impl<'a> Layer<'a> {
    fn plain(id: impl Into<String>, output: &'a Matrix) -> Self {
        Self { id: id.into(), output, attention: None }
    }

    fn attending(kind: AttentionKind, block: usize, working: &'a MultiHeadWorking, output: &'a Matrix) -> Self {
        Self { id: format!("{kind}:{block}"), output, attention: Some((kind, block, working)) }
    }

    /// Its shape, and a thumbnail's worth of each head.
    pub fn outline(&self, off: &[Head]) -> Result<Value> {
        let mut heads = Vec::new();
        if let Some((kind, block, working)) = self.attention {
            for (n, alpha) in working.alpha.iter().enumerate() {
                let (scores, is_off) = (working.head(n)?.scores()?, off.contains(&Head::new(kind, block, n)));
                heads.push(json!({ "alpha": views::matrix(alpha), "scores": views::matrix(&scores), "isOff": is_off }));
            }
        }
        Ok(json!({ "id": self.id, "shape": self.output.dim(), "heads": heads }))
    }
}

/// The encoder's and the decoder's, each from the bottom up.
pub fn towers<'a>(working: &'a TransformerWorking, p: &'a Matrix) -> [Vec<Layer<'a>>; 2] {
    let mut encoder = vec![Layer::plain("x", &working.x)];
    for (n, block) in working.encoder.blocks.iter().enumerate() {
        encoder.push(Layer::attending(AttentionKind::Encoder, n, &block.self_attention, &block.c));
        encoder.push(Layer::plain(format!("encoder-dense:{n}"), &block.u));
    }
    encoder.push(Layer::plain("u", &working.encoder.u));

    let mut decoder = vec![Layer::plain("x-prime", &working.x_prime)];
    for (n, block) in working.decoder.blocks.iter().enumerate() {
        decoder.push(Layer::attending(AttentionKind::Decoder, n, &block.self_attention, &block.c));
        decoder.push(Layer::attending(AttentionKind::Cross, n, &block.cross_attention, &block.z));
        decoder.push(Layer::plain(format!("decoder-dense:{n}"), &block.s));
    }
    decoder.extend([Layer::plain("s", &working.decoder.s), Layer::plain("p", p)]);
    [encoder, decoder]
}
