//! The Transformer: token ids in, next-token probabilities out.

use ndarray::ArrayRef2;

use super::{Decoder, DecoderWorking, Encoder, EncoderWorking, MultiHeadWorking, softmax};
use crate::config::{Config, Positions};
use crate::error::{Error, Result};
use crate::limits::{MAX_PARAMETERS, at_most};
use crate::math::random::Init;
use crate::math::{Matrix, add_product, check};
use crate::parameters::parameters;
use crate::parts::dropout::Dropout;
use crate::parts::position::add_sinusoids;
use crate::parts::{AttentionKind, Embedding, Head, Pass};

/// An encoder and a decoder, between token embeddings and an output layer.
///
/// `U = Encoder(X)`, `S = Decoder(U, X')`, `p_j = softmax(W_out s_j)`
///
/// X holds the source's embeddings and X' the target's so far, beginning with the start token.
/// `p_j` is the model's belief about the token that follows target token j.
///
/// # Shapes
/// m source ids and t target ids give vocabulary × t probabilities.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let model = Transformer::seeded(&Config::paper().sized(8, 2, 1), 10, 7, 0)?;
/// let p = model.forward(&[4, 9, 2], &[0, 5])?.probabilities()?;
/// assert_eq!(p.dim(), (7, 2));
/// assert_abs_diff_eq!(p.column(1).sum(), 1.0, epsilon = 1e-6);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transformer {
    /// Reads the source.
    pub encoder: Encoder,
    /// Writes the target.
    pub decoder: Decoder,
    /// Absent when the source shares the target's table.
    source_embedding: Option<Embedding>,
    target_embedding: Embedding,
    /// W_outᵀ: a column for each token, like an embedding. Absent when tied to the target's table.
    output: Option<Embedding>,
    config: Config,
}

parameters!(Transformer: source_embedding, target_embedding, encoder, decoder, output);

/// What [`Transformer::forward`] worked out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TransformerWorking {
    /// The encoder's input, d × m.
    pub x: Matrix,
    /// The decoder's input, d × t.
    pub x_prime: Matrix,
    /// Inside the encoder.
    pub encoder: EncoderWorking,
    /// Inside the decoder.
    pub decoder: DecoderWorking,
    /// `W_out S`: a score for every token of the vocabulary, vocabulary × t.
    pub logits: Matrix,
    source: (Vec<usize>, Dropout),
    target: (Vec<usize>, Dropout),
}

impl Transformer {
    /// Runs the model on one source and the target so far.
    pub fn forward(&self, source: &[usize], target: &[usize]) -> Result<TransformerWorking> {
        self.forward_with(source, target, &mut Pass::new())
    }

    /// [`forward`](Self::forward) for a batch, with dropout, or with heads switched off.
    pub fn forward_with(&self, source: &[usize], target: &[usize], pass: &mut Pass) -> Result<TransformerWorking> {
        self.check_heads(&pass.heads_off)?;
        let (x, source_dropout) = self.embed(self.source_embedding(), source, pass.at(AttentionKind::Encoder))?;
        let (x_prime, target_dropout) = self.embed(&self.target_embedding, target, pass.at(AttentionKind::Decoder))?;
        let encoder = self.encoder.forward_with(&x, pass)?;
        let decoder = self.decoder.forward_with(&encoder.u, &x_prime, pass)?;
        let logits = self.logits(&decoder.s)?;
        let (source, target) = ((source.to_vec(), source_dropout), (target.to_vec(), target_dropout));
        Ok(TransformerWorking { x, x_prime, encoder, decoder, logits, source, target })
    }

    /// Ids to columns, with positions added.
    pub(crate) fn embed(&self, embedding: &Embedding, ids: &[usize], pass: &mut Pass) -> Result<(Matrix, Dropout)> {
        check::length("Transformer", "the source or the target", ids.len().min(1))?;
        let (spans, _) = pass.spans(ids.len(), ids.len())?;
        let mut x = embedding.forward(ids)? * self.embedding_factor();
        if self.config.positions == Positions::Sinusoidal {
            add_sinusoids(&mut x, &spans, pass.decoded);
        }
        let dropout = pass.draw_dropout(self.config.dropout);
        Ok((dropout.apply(x), dropout))
    }

    /// `W_out S`
    pub(crate) fn logits(&self, s: &ArrayRef2<f32>) -> Result<Matrix> {
        self.output_layer().table.transposed_times(&(s * self.output_factor()))
    }

    /// Back through the output layer, the decoder, the encoder and the embeddings. A table that
    /// serves twice collects both gradients.
    pub fn backward(&self, working: &TransformerWorking, d_logits: &ArrayRef2<f32>, gradient: &mut Self) -> Result<()> {
        let logits = (self.output_layer().table.ncols(), working.x_prime.ncols());
        check::shape("Transformer", "the logits' gradient", d_logits, logits)?;
        let d_output = gradient.output.as_mut().unwrap_or(&mut gradient.target_embedding);
        add_product(&mut d_output.table, &(&working.decoder.s * self.output_factor()), &d_logits.t())?;
        let d_s = self.output_layer().table.times(d_logits)? * self.output_factor();

        let (d_u, d_x_prime) = self.decoder.backward(&working.decoder, &d_s, &mut gradient.decoder)?;
        let d_x = self.encoder.backward(&working.encoder, &d_u, &mut gradient.encoder)?;

        let unembed = |embedding: &Embedding, (ids, dropout): &(Vec<usize>, Dropout), d_x, gradient: &mut Embedding| {
            embedding.backward(ids, &(dropout.apply(d_x) * self.embedding_factor()), gradient)
        };
        unembed(&self.target_embedding, &working.target, d_x_prime, &mut gradient.target_embedding)?;
        let d_source = gradient.source_embedding.as_mut().unwrap_or(&mut gradient.target_embedding);
        unembed(self.source_embedding(), &working.source, d_x, d_source)
    }

    fn embedding_factor(&self) -> f32 {
        if self.config.embedding_scale { (self.config.width as f32).sqrt() } else { 1.0 }
    }

    fn output_factor(&self) -> f32 {
        if self.config.output_scale { 1.0 / (self.config.width as f32).sqrt() } else { 1.0 }
    }
}

impl TransformerWorking {
    /// The softmax of the logits: column j is the distribution of the token after target token j.
    pub fn probabilities(&self) -> Result<Matrix> {
        softmax(&self.logits)
    }

    /// The attention layers of one kind, block by block.
    pub fn attention(&self, kind: AttentionKind) -> Vec<&MultiHeadWorking> {
        match kind {
            AttentionKind::Encoder => self.encoder.blocks.iter().map(|block| &block.self_attention).collect(),
            AttentionKind::Decoder => self.decoder.blocks.iter().map(|block| &block.self_attention).collect(),
            AttentionKind::Cross => self.decoder.blocks.iter().map(|block| &block.cross_attention).collect(),
        }
    }
}

/// Making a model, and looking inside it.
impl Transformer {
    /// With random weights, for vocabularies of these sizes.
    pub fn seeded(config: &Config, source_vocabulary: usize, target_vocabulary: usize, seed: u64) -> Result<Self> {
        Self::build(config, source_vocabulary, target_vocabulary, &mut Init::seeded(seed))
    }

    pub(crate) fn build(config: &Config, sources: usize, targets: usize, init: &mut Init) -> Result<Self> {
        Self::weights_needed(config, sources, targets)?;
        let (d, small) = (config.width, 1.0 / (config.width as f32).sqrt());
        // Embeddings and logits should both start with entries of about 1.
        let starts_small = config.embedding_scale || (config.tied_output && !config.output_scale);
        let deviation = if starts_small { small } else { 1.0 };
        Ok(Self {
            source_embedding: (!config.shared_embedding).then(|| Embedding::build(d, sources, deviation, init)),
            target_embedding: Embedding::build(d, targets, deviation, init),
            encoder: Encoder::build(config, init),
            decoder: Decoder::build(config, init),
            output: (!config.tied_output).then(|| Embedding::build(d, targets, small, init)),
            config: config.clone(),
        })
    }

    /// About how many parameters such a model has, or why there can be none.
    pub(crate) fn weights_needed(config: &Config, sources: usize, targets: usize) -> Result<usize> {
        config.validate()?;
        Embedding::check_size(config.width, sources)?;
        Embedding::check_size(config.width, targets)?;
        if config.shared_embedding {
            check::equal("a shared embedding", ("the source vocabulary", sources), ("the target vocabulary", targets))?;
        }
        let columns = usize::from(!config.shared_embedding) * sources + (2 - usize::from(config.tied_output)) * targets;
        let weights = config.weights_in_blocks() + config.width * columns;
        at_most("the number of parameters", weights, MAX_PARAMETERS).map(|()| weights)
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
        self.output.as_ref().unwrap_or(&self.target_embedding)
    }

    /// Every head of one kind, block by block.
    pub fn heads(&self, kind: AttentionKind) -> Vec<Head> {
        let blocks = if kind == AttentionKind::Encoder { self.encoder.blocks.len() } else { self.decoder.blocks.len() };
        (0..blocks).flat_map(|block| (0..self.config.heads).map(move |head| Head::new(kind, block, head))).collect()
    }

    pub(crate) fn check_heads(&self, heads: &[Head]) -> Result<()> {
        let Some(missing) = heads.iter().find(|head| !self.heads(head.kind).contains(head)) else { return Ok(()) };
        let last = self.heads(missing.kind).last().map_or(String::new(), |last| format!("; the last is {last}"));
        Err(Error::Setting(format!("the model has no head {missing}{last}")))
    }
}
