//! The derivation, one step to a file. Read them in this order:
//!
//! | file | step | formula | notebook |
//! |---|---|---|---|
//! | `projection.rs` | [`Projection`] | `K = W_K X`, `V = W_V X`, `Q = W_Q X'` | 01 |
//! | `alpha.rs` | [`attention_weights`] | `α_j = softmax(Kᵀ q_j)` | 02 |
//! | `context.rs` | [`context_vectors`] | `c_j = V α_j` | 03 |
//! | `attention.rs` | [`Attention`] | `C = Attn(X, X')` | 03 |
//! | `self_attention.rs` | [`Attention::self_attention`] | `C = Attn(X, X)` | 04 |
//! | `multi_head.rs` | [`MultiHead`] | h heads, their outputs stacked | 05 |
//! | `dense.rs` | [`Dense`] | `u_j = ReLU(W_U c_j)` | 06 |
//! | `stack.rs` | [`stack()`] | each layer's output is the next one's input | 06 |
//! | `encoder.rs` | [`Encoder`] | blocks of self-attention and dense | 07 |
//! | `decoder.rs` | [`Decoder`] | blocks of self-attention, attention on U, and dense | 08 |
//! | `transformer.rs` | [`Transformer`] | token ids in, next-token probabilities out | 09 |
//!
//! A token is a column of d numbers. X holds the m tokens that are looked at, and X' the t tokens
//! that look. Index i runs over keys and j over queries. The *bare model* is the lecture's, and the
//! *paper* is "Attention Is All You Need".
//!
//! These are the only layers there are. Change [`softmax`], [`MultiHead`] or [`Dense`], and you change the translator,
//! T5, GPT-2, Llama and BERT, in training and in use. [`Attention`] is one head on its own: a model runs
//! [`MultiHead`], whose heads call the same `attend`.
//!
//! Five things in the code are not in the lecture:
//!
//! - A `&View` is a borrowed [`Matrix`](crate::Matrix), and `owned` copies one.
//! - A `check` refuses input of the wrong shape, and `?` hands such an error to the caller.
//! - A forward pass returns its *working*: a struct of the named intermediates, from `src/working.rs`.
//! - A [`Pass`](crate::parts::Pass) keeps the books: where each sentence of a batch begins, which block is running,
//!   and whether its working is `kept`. `forward(x)` is `forward_with(x, &mut Pass::new())`.
//! - `scoring`, `around`, `bend` and `turn` are [parts](crate::parts) that the paper and later models add. In the bare
//!   model they do nothing. Nor does `forward_if_any` for a matrix that the model lacks, such as the paper's W_O.
//!
//! `backward/` has the gradients, under the same file names. Constructors, and those short
//! `forward`s, are in `src/api/`.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod alpha;
mod attention;
mod backward;
mod context;
mod decoder;
mod dense;
mod encoder;
mod multi_head;
mod projection;
mod self_attention;
mod stack;
mod transformer;

pub use alpha::{attention_weights, scores, softmax};
pub use attention::Attention;
pub use backward::{context_vectors_backward, softmax_backward, stack_backward};
pub use context::context_vectors;
pub use decoder::{Decoder, DecoderBlock};
pub use dense::Dense;
pub use encoder::{Encoder, EncoderBlock};
pub use multi_head::MultiHead;
pub use projection::Projection;
pub use stack::stack;
pub use transformer::Transformer;

pub(crate) use crate::api::IfAny;
pub use crate::working::*;
