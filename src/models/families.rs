//! Three real models, as changes to the paper's settings.

use crate::config::{Activation, Config, NormKind, NormPlacement, Positions};

impl Config {
    /// GPT-2's smallest size (Radford and others, 2019): no encoder, and the norm before each layer.
    pub fn gpt2() -> Self {
        Self {
            encoder_blocks: 0,
            positions: Positions::Learned,
            activation: Activation::GeluTanh,
            norm_placement: NormPlacement::Before,
            final_norms: true,
            tied_output: true,
            ..Self::paper().sized(768, 12, 12)
        }
    }

    /// SmolLM2-135M (Allal and others, 2025), which has Llama's design: GPT-2 with four parts swapped and no biases.
    pub fn smollm2() -> Self {
        Self {
            positions: Positions::Rotary { base: 100_000 },
            norm: Some(NormKind::Rms),
            activation: Activation::Gate,
            key_heads: Some(3),
            biases: false,
            dropout: 0.0,
            hidden: 1536,
            ..Self::gpt2().sized(576, 9, 30)
        }
    }

    /// BERT's base size (Devlin and others, 2019): no decoder, and so no mask.
    pub fn bert() -> Self {
        Self {
            decoder_blocks: 0,
            causal_mask: false,
            positions: Positions::Learned,
            activation: Activation::Gelu,
            norm_epsilon: 1e-12,
            tied_output: true,
            context: 512,
            ..Self::paper().sized(768, 12, 12)
        }
    }
}
