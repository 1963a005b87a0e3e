//! What each step's forward pass returns: its named intermediates. A notebook prints them, a figure
//! draws them, and the backward pass reads them.

use crate::engine::{Bands, Matrix};
use crate::parts::{InputWorking, NormWorking, ResidualWorking, Scoring, Working, Wrapped};

/// What [`Attention::forward`](crate::steps::Attention::forward) worked out.
#[derive(Clone, Debug)]
pub struct AttentionWorking {
    /// Keys, d_k × m.
    pub k: Matrix,
    /// Values, d_v × m.
    pub v: Matrix,
    /// Queries, d_k × t.
    pub q: Matrix,
    /// Weights, m × t.
    pub alpha: Matrix,
    /// Context vectors, d_v × t.
    pub c: Matrix,
    pub(crate) x: Matrix,
    pub(crate) x_prime: Matrix,
    pub(crate) scoring: Scoring,
}

/// What [`MultiHead::forward`](crate::steps::MultiHead::forward) worked out.
#[derive(Clone, Debug)]
pub struct MultiHeadWorking {
    /// Each head's weights, m × t. In a batch, the first sentence's heads, then the second's.
    pub alpha: Vec<Matrix>,
    /// The heads' context vectors, stacked: h·d_v × t.
    pub c: Matrix,
    pub(crate) mixed: Option<Matrix>,
    pub(crate) k: Matrix,
    pub(crate) v: Matrix,
    pub(crate) q: Matrix,
    pub(crate) x: Matrix,
    pub(crate) x_prime: Matrix,
    pub(crate) scoring: Scoring,
    pub(crate) bands: Bands,
}

/// What [`Dense::forward`](crate::steps::Dense::forward) worked out.
#[derive(Clone, Debug)]
pub struct DenseWorking {
    /// The input.
    pub c: Matrix,
    /// `W_U C`, before the bend.
    pub z: Matrix,
    /// `W_G C`, in a layer with a gate.
    pub g: Option<Matrix>,
    /// After the bend: `ReLU(Z)`, `GELU(Z)` or `SiLU(G) ⊙ Z`. It has a row for each neuron.
    pub hidden: Matrix,
    /// The output: `W_2 hidden`, or `hidden` itself where there is no W_2.
    pub u: Matrix,
}

/// What [`EncoderBlock::forward`](crate::steps::EncoderBlock::forward) worked out.
#[derive(Clone, Debug)]
pub struct EncoderBlockWorking {
    /// Inside the self-attention. With rotary positions, its keys and queries are the turned ones.
    pub self_attention: MultiHeadWorking,
    /// After the self-attention, d × m.
    pub c: Matrix,
    /// Inside the dense layer.
    pub dense: DenseWorking,
    /// The block's output, d × m.
    pub u: Matrix,
    pub(crate) around_c: ResidualWorking,
    pub(crate) around_u: ResidualWorking,
}

/// What [`Encoder::forward`](crate::steps::Encoder::forward) worked out.
#[derive(Clone, Debug)]
pub struct EncoderWorking {
    /// Inside each block.
    pub blocks: Vec<EncoderBlockWorking>,
    /// The output, d × m.
    pub u: Matrix,
    pub(crate) final_norm: Option<NormWorking>,
}

/// What [`DecoderBlock::forward`](crate::steps::DecoderBlock::forward) worked out.
#[derive(Clone, Debug)]
pub struct DecoderBlockWorking {
    /// Inside the self-attention.
    pub self_attention: MultiHeadWorking,
    /// After the self-attention, d × t.
    pub c: Matrix,
    /// Inside the attention on U.
    pub cross_attention: MultiHeadWorking,
    /// After the attention on U, d × t.
    pub z: Matrix,
    /// Inside the dense layer.
    pub dense: DenseWorking,
    /// The block's output, d × t.
    pub s: Matrix,
    pub(crate) around_c: ResidualWorking,
    pub(crate) around_z: ResidualWorking,
    pub(crate) around_s: ResidualWorking,
}

/// What [`Decoder::forward`](crate::steps::Decoder::forward) worked out.
#[derive(Clone, Debug)]
pub struct DecoderWorking {
    /// Inside each block.
    pub blocks: Vec<DecoderBlockWorking>,
    /// The output, d × t.
    pub s: Matrix,
    pub(crate) final_norm: Option<NormWorking>,
    pub(crate) u_shape: (usize, usize),
}

/// What [`Transformer::forward`](crate::steps::Transformer::forward) worked out.
#[derive(Clone, Debug)]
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
    pub(crate) source: InputWorking,
    pub(crate) target: InputWorking,
}

impl Working for MultiHeadWorking {
    /// `W_O C`, or C itself where there is no W_O.
    fn output(&self) -> &Matrix {
        self.mixed.as_ref().unwrap_or(&self.c)
    }
}

impl EncoderBlockWorking {
    pub(crate) fn new(c: Wrapped<MultiHeadWorking>, u: Wrapped<DenseWorking>) -> Self {
        Self {
            self_attention: c.layer,
            c: c.output,
            dense: u.layer,
            u: u.output,
            around_c: c.around,
            around_u: u.around,
        }
    }
}

impl DecoderBlockWorking {
    pub(crate) fn new(c: Wrapped<MultiHeadWorking>, z: Wrapped<MultiHeadWorking>, s: Wrapped<DenseWorking>) -> Self {
        let (self_attention, cross_attention, dense) = (c.layer, z.layer, s.layer);
        let (around_c, around_z, around_s) = (c.around, z.around, s.around);
        Self {
            self_attention,
            c: c.output,
            cross_attention,
            z: z.output,
            dense,
            s: s.output,
            around_c,
            around_z,
            around_s,
        }
    }
}

/// Implements [`Working`] from the field that holds the output.
macro_rules! outputs {
    ($($working:ty: $field:ident),+) => {
        $(impl Working for $working {
            fn output(&self) -> &Matrix {
                &self.$field
            }
        })+
    };
}

outputs!(AttentionWorking: c, DenseWorking: u);
outputs!(EncoderBlockWorking: u, EncoderWorking: u, DecoderBlockWorking: s, DecoderWorking: s);
