//! Making a model, and looking inside it.

use crate::config::Config;
use crate::engine::random::Init;
use crate::engine::{Matrix, View, check};
use crate::error::Result;
use crate::parameters::parameters;
use crate::parts::{AttentionKind, Embedding, Head, Input, Output, Pass};
use crate::steps::{Decoder, Encoder, MultiHeadWorking, Transformer, TransformerWorking};

parameters!(Transformer, |model|
    source_embedding: model.source_embedding, target_embedding: model.target_embedding,
    source_positions: model.source.positions, target_positions: model.target.positions,
    encoder: model.encoder, decoder: model.decoder, output: model.output.own,
);

impl TransformerWorking {
    /// The attention layers of one kind, block by block.
    pub fn attention(&self, kind: AttentionKind) -> Vec<&MultiHeadWorking> {
        match kind {
            AttentionKind::Encoder => self.encoder.blocks.iter().map(|block| &block.self_attention).collect(),
            AttentionKind::Decoder => self.decoder.blocks.iter().map(|block| &block.self_attention).collect(),
            AttentionKind::Cross => self.decoder.blocks.iter().map(|block| &block.cross_attention).collect(),
        }
    }
}

impl Transformer {
    /// Runs the model on one source and the target so far.
    pub fn forward(&self, source: &[usize], target: &[usize]) -> Result<TransformerWorking> {
        self.forward_with(source, target, &mut Pass::new())
    }

    /// The logits that the model would give if the decoder ended with the block whose output this is.
    pub fn logits_from(&self, block_output: &View) -> Result<Matrix> {
        self.output.forward(&self.target_embedding, &self.decoder.around.normed(block_output)?.0)
    }

    /// With random weights, for vocabularies of these sizes.
    pub fn seeded(config: &Config, source_vocabulary: usize, target_vocabulary: usize, seed: u64) -> Result<Self> {
        Self::build(config, source_vocabulary, target_vocabulary, &mut Init::seeded(seed))
    }

    pub(crate) fn build(config: &Config, sources: usize, targets: usize, init: &mut Init) -> Result<Self> {
        init.check_room(Self::weights_needed(config, sources, targets)?)?;
        let (d, small) = (config.width, 1.0 / (config.width as f32).sqrt());
        // Embeddings and logits should both start with entries of about 1.
        let starts_small = config.embedding_scale || (config.tied_output && !config.output_scale);
        let deviation = if starts_small { small } else { 1.0 };
        Ok(Self {
            source_embedding: (!config.shared_embedding).then(|| Embedding::build(d, sources, deviation, init)),
            target_embedding: Embedding::build(d, targets, deviation, init),
            source: Input::build(config, AttentionKind::Encoder, init),
            target: Input::build(config, AttentionKind::Decoder, init),
            encoder: Encoder::build(config, init),
            decoder: Decoder::build(config, init),
            output: Output::build(config, targets, init),
            config: config.clone(),
        })
    }

    /// About how many parameters such a model has, or why there can be none.
    pub(crate) fn weights_needed(config: &Config, sources: usize, targets: usize) -> Result<usize> {
        config.validate_as_translator()?;
        Embedding::check_size(config.width, sources)?;
        Embedding::check_size(config.width, targets)?;
        if config.shared_embedding {
            check::equal("a shared embedding", ("the source vocabulary", sources), ("the target vocabulary", targets))?;
        }
        let columns = usize::from(!config.shared_embedding) * sources + (2 - usize::from(config.tied_output)) * targets;
        config.weights_with(columns)
    }

    /// The settings it was made with.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The source tokens' columns.
    pub fn source_embedding(&self) -> &Embedding {
        self.source_embedding.as_ref().unwrap_or(&self.target_embedding)
    }

    /// The target tokens' columns.
    pub fn target_embedding(&self) -> &Embedding {
        &self.target_embedding
    }

    /// The output layer. Its table is W_outᵀ, d × vocabulary.
    pub fn output_layer(&self) -> &Embedding {
        self.output.layer(&self.target_embedding)
    }

    /// Every head of one kind, block by block.
    pub fn heads(&self, kind: AttentionKind) -> Vec<Head> {
        let blocks = if kind == AttentionKind::Encoder { self.encoder.blocks.len() } else { self.decoder.blocks.len() };
        Head::all(kind, blocks, self.config.heads)
    }

    pub(crate) fn check_heads(&self, heads: &[Head]) -> Result<()> {
        heads.iter().try_for_each(|&head| Head::check_among(&[head], || self.heads(head.kind)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_without_working_keeps_no_block_and_changes_no_digit() {
        let model = Transformer::seeded(&Config::paper().sized(8, 2, 3), 9, 9, 0).unwrap();
        let [whole, bare] = [Pass::new(), Pass::new().without_working()]
            .map(|mut pass| model.forward_with(&[4, 5, 6], &[1, 7], &mut pass).unwrap());
        assert_eq!(bare.logits, whole.logits);
        assert_eq!([&whole, &bare].map(|working| working.encoder.blocks.len() + working.decoder.blocks.len()), [6, 0]);
    }
}
