//! What the models need that is no formula: constructors, checks and the names that checkpoints store.

use super::{Bert, BertWorking, Gpt, GptWorking, Sorter};
use crate::config::{Activation, Config, NormKind};
use crate::engine::random::Init;
use crate::engine::{Matrix, View, Weights, check};
use crate::error::{Error, Result};
use crate::parameters::parameters;
use crate::parts::{AroundStack, AttentionKind, Embedding, Head, Input, Lora, Norm, Output, Pass};
use crate::steps::{Dense, Encoder, EncoderBlock, Projection};

parameters!(Gpt, |gpt|
    embedding: gpt.embedding, positions: gpt.input.positions, blocks: gpt.stack.blocks,
    relative: gpt.stack.around.relative, final_norm: gpt.stack.around.final_norm, output: gpt.output.own,
);
parameters!(Bert, |bert|
    embedding: bert.embedding, positions: bert.input.positions, sentences: bert.input.sentences,
    first_norm: bert.input.norm, blocks: bert.stack.blocks, relative: bert.stack.around.relative, final_norm: bert.stack.around.final_norm,
    w_p: bert.guess.w_u, guess_norm: bert.guess_norm, output: bert.output.own, output_bias: bert.output_bias,
);
parameters!(Sorter, |all|
    embedding: all.embedding, positions: all.input.positions, sentences: all.input.sentences, first_norm: all.input.norm,
    blocks: all.stack.blocks, relative: all.stack.around.relative, final_norm: all.stack.around.final_norm,
    pooler: all.pooler, head: all.head,
);

/// The half that a model with these settings is.
pub(crate) fn half(config: &Config) -> AttentionKind {
    if config.decoder_blocks == 0 { AttentionKind::Encoder } else { AttentionKind::Decoder }
}

/// About how many parameters a model with this one half has, or why there can be none.
pub(crate) fn weights_needed(config: &Config, half: AttentionKind, vocabulary: usize) -> Result<usize> {
    let (others, start) = match half {
        AttentionKind::Encoder => (config.decoder_blocks, "a BERT has no decoder blocks; start from Config::bert()"),
        _ => (config.encoder_blocks, "a GPT has no encoder blocks; start from Config::gpt2()"),
    };
    if others > 0 {
        return Err(Error::Setting(format!("{start}, for these settings have {others}")));
    }
    config.validate()?;
    Embedding::check_size(config.width, vocabulary)?;
    config.weights_with((2 - usize::from(config.tied_output)) * vocabulary)
}

fn stack(config: &Config, kind: AttentionKind, init: &mut Init) -> Encoder {
    let count = config.encoder_blocks + config.decoder_blocks;
    let mut blocks: Vec<EncoderBlock> = (0..count).map(|_| EncoderBlock::build(config, init)).collect();
    if config.residuals && init.generator.is_some() {
        // As in GPT-2: 2n layers add to each column, and at first their sum should not drown the token.
        let factor = 1.0 / (2.0 * count as f32).sqrt();
        let last_matrices = blocks.iter_mut().flat_map(|block| [&mut block.self_attention.w_o, &mut block.dense.w_2]);
        last_matrices.flatten().for_each(|projection| projection.w.matrix_mut().mapv_inplace(|w| w * factor));
    }
    Encoder { blocks, around: AroundStack::build(config, kind, init) }
}

/// The methods that are the same in both.
macro_rules! family {
    ($model:ty, $working:ty, $kind:expr) => {
        impl $model {
            /// With random weights. Start from [`Config::gpt2`], [`Config::smollm2`] or [`Config::bert`].
            pub fn seeded(config: &Config, vocabulary: usize, seed: u64) -> Result<Self> {
                Self::build(config, vocabulary, &mut Init::seeded(seed))
            }

            /// Runs the model on one text.
            pub fn forward(&self, ids: &[usize]) -> Result<$working> {
                self.forward_with(ids, &mut Pass::new())
            }

            /// The settings it was made with.
            pub fn config(&self) -> &Config {
                &self.config
            }

            /// E, the tokens' columns.
            pub fn embedding(&self) -> &Embedding {
                &self.embedding
            }

            /// P, a column for each position, if they are learned.
            pub fn positions(&self) -> Option<&Embedding> {
                self.input.positions.as_ref()
            }

            /// The output layer. Its table is W_outᵀ, d × vocabulary.
            pub fn output_layer(&self) -> &Embedding {
                self.output.layer(&self.embedding)
            }

            /// Every head, block by block. A GPT's kind is [`AttentionKind::Decoder`], and a BERT's the encoder's.
            pub fn heads(&self) -> Vec<Head> {
                Head::all($kind, self.stack.blocks.len(), self.config.heads)
            }
        }
    };
}
family!(Gpt, GptWorking, AttentionKind::Decoder);
family!(Bert, BertWorking, AttentionKind::Encoder);

impl Gpt {
    pub(crate) fn build(config: &Config, vocabulary: usize, init: &mut Init) -> Result<Self> {
        init.check_room(weights_needed(config, AttentionKind::Decoder, vocabulary)?)?;
        Ok(Self {
            embedding: Embedding::small(config, vocabulary, init),
            input: Input::build(config, AttentionKind::Decoder, init),
            stack: stack(config, AttentionKind::Decoder, init),
            output: Output::build(config, vocabulary, init),
            config: config.clone(),
        })
    }

    /// The logits that the model would give if it ended with the block whose output this is.
    pub fn logits_from(&self, block_output: &View) -> Result<Matrix> {
        self.output.forward(&self.embedding, &self.stack.around.normed(block_output)?.0)
    }
}

impl Bert {
    pub(crate) fn build(config: &Config, vocabulary: usize, init: &mut Init) -> Result<Self> {
        init.check_room(weights_needed(config, AttentionKind::Encoder, vocabulary)?)?;
        let guess_norm = Norm::build(config.norm.unwrap_or(NormKind::Layer), config);
        let embedding = Embedding::small(config, vocabulary, init);
        let mut input = Input::build(config, AttentionKind::Encoder, init);
        (input.sentences, input.norm) = (Some(Embedding::small(config, 2, init)), Some(guess_norm.clone()));
        let stack = stack(config, AttentionKind::Encoder, init);
        let w_u = Projection::build(config.width, config.width, config.biases, init);
        let guess = Dense { w_u, w_g: None, w_2: None, bend: Activation::Gelu };
        let (output, output_bias) = (Output::build(config, vocabulary, init), Matrix::zeros((vocabulary, 1)).into());
        Ok(Self { embedding, input, stack, guess, guess_norm, output, output_bias, config: config.clone() })
    }

    /// The logits that the model would give if it ended with the block whose output this is.
    pub fn logits_from(&self, block_output: &View) -> Result<Matrix> {
        Ok(self.guess_from(&self.stack.around.normed(block_output)?.0)?.0)
    }
}

impl Sorter {
    /// A copy of this BERT, with `head` in the place of the layers that guess hidden tokens.
    pub fn on(bert: &Bert, head: Projection) -> Result<Self> {
        let Bert { stack, embedding, input, config, .. } = bert.clone();
        check::equal("the classifier", ("the columns of W_head", head.inputs()), ("the rows of U", config.width))?;
        Ok(Self { stack, embedding, input, pooler: None, head, config })
    }

    /// The layers after the stack are drawn from `seed`.
    pub(crate) fn build(config: &Config, vocabulary: usize, labels: usize, init: &mut Init, seed: u64) -> Result<Self> {
        let is_bert = half(config) == AttentionKind::Encoder;
        let (embedding, input, stack) = match is_bert {
            true => Bert::build(config, vocabulary, init).map(|bert| (bert.embedding, bert.input, bert.stack))?,
            false => Gpt::build(config, vocabulary, init).map(|gpt| (gpt.embedding, gpt.input, gpt.stack))?,
        };
        let init = &mut Init::seeded(seed);
        let pooler = is_bert.then(|| Projection::build(config.width, config.width, true, init));
        // Small, so that every label starts about as likely as any other.
        let w = init.matrix(labels, config.width, if is_bert { 0.02 } else { 0.001 });
        let head = Projection { w, ..Projection::build(config.width, labels, is_bert, init) };
        Ok(Self { stack, embedding, input, pooler, head, config: config.clone() })
    }
}

impl Encoder {
    fn projections(&mut self) -> impl Iterator<Item = &mut Projection> {
        self.blocks.iter_mut().flat_map(|EncoderBlock { self_attention: heads, dense, .. }| {
            let others = [&mut heads.w_o, &mut dense.w_g, &mut dense.w_2].into_iter().flatten();
            [&mut heads.w_q, &mut heads.w_k, &mut heads.w_v, &mut dense.w_u].into_iter().chain(others)
        })
    }

    /// The rank of its LoRA, or 0.
    pub(crate) fn rank(&self) -> usize {
        self.blocks.first().and_then(|block| block.dense.w_u.lora.as_ref()).map_or(0, |lora| lora.a.dim().0)
    }

    /// Merges any LoRA, and unless `rank` is 0 gives every projection a new one. A is drawn as in peft.
    pub(crate) fn renew_lora(&mut self, rank: usize, seed: u64) {
        let init = &mut Init::seeded(seed);
        for layer in self.projections() {
            let (inputs, outputs) = (layer.inputs(), layer.outputs());
            let a = init.matrix(rank, inputs, (3.0 * inputs as f32).powf(-0.5));
            let lora = (rank > 0).then(|| Lora { a, b: Weights::zeros((outputs, rank), false), s: 2.0 });
            *layer = Projection { lora, ..layer.merged() };
        }
    }
}
