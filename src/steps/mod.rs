//! The derivation, one step to a file. Read them in this order:
//!
//! | step | formula | notebook |
//! |---|---|---|
//! | [`Projection`] | `K = W_K X`, `V = W_V X`, `Q = W_Q X'` | 01 |
//! | [`attention_weights`] | `α_j = softmax(Kᵀ q_j)` | 02 |
//! | [`context_vectors`] | `c_j = V α_j` | 03 |
//! | [`Attention`] | `C = Attn(X, X')` | 03 |
//! | [`Attention::self_attention`] | `C = Attn(X, X)` | 04 |
//! | [`MultiHead`] | h heads, their outputs stacked | 05 |
//! | [`Dense`] | `u_j = ReLU(W_U c_j)` | 06 |
//! | [`stack()`] | each layer's output is the next one's input | 06 |
//! | [`Encoder`] | blocks of self-attention and dense | 07 |
//! | [`Decoder`] | blocks of self-attention, attention on U, and dense | 08 |
//! | [`Transformer`] | token ids in, next-token probabilities out | 09 |
//!
//! A token is a column. Index i runs over keys and j over queries.
//!
//! Each `forward` returns its working: a struct of the named intermediates. The `backward` beside
//! it takes that working and the gradient of the loss with respect to the output, written `d_c`
//! for an output `c`. It adds the weights' gradients into `gradient`, a
//! [`zeroed`](crate::Parameters::zeroed) copy of the layer, and returns the input's gradient.

mod alpha;
mod attention;
mod context;
mod decoder;
mod dense;
mod encoder;
mod multi_head;
mod projection;
mod self_attention;
mod stack;
mod transformer;

pub use alpha::{attention_weights, scores, softmax, softmax_backward};
pub use attention::{Attention, AttentionWorking};
pub use context::{context_vectors, context_vectors_backward};
pub use decoder::{Decoder, DecoderBlock, DecoderBlockWorking, DecoderWorking};
pub use dense::{Dense, DenseWorking};
pub use encoder::{Encoder, EncoderBlock, EncoderBlockWorking, EncoderWorking};
pub use multi_head::{MultiHead, MultiHeadWorking};
pub use projection::Projection;
pub use stack::stack;
pub use transformer::{Transformer, TransformerWorking};
