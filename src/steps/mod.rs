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
//! that look. Index i runs over keys and j over queries. The *bare model* is that of lessons 01 to 09, and the
//! *paper* is "Attention Is All You Need". These are the only layers there are: change [`softmax`], [`MultiHead`] or
//! [`Dense`], and you change the translator, T5, GPT-2, Llama and BERT.
//!
//! | in the code | read it as |
//! |---|---|
//! | `&View`, `owned(x)` | a borrowed [`Matrix`](crate::Matrix), and a copy of one |
//! | `product(a, b)`, `w.times(x)` | `a.dot(b)` and `w.dot(x)`, only faster; `Weights` are a matrix that can be trained |
//! | `check…(…)?` | refuse input of the wrong shape; `?` hands the error to the caller |
//! | `impl Dense`, `Self`, `pub(crate)` | Dense's methods; Dense itself; "for this library only" |
//! | `Option`, `if let Some(b)`, `…_if_any` | a thing that may be absent, such as W_O; "if there is a b"; "if it is there" |
//! | `…Working` | the named intermediates that a forward pass returns, from `src/working.rs` |
//! | `pass` | bookkeeping: which block is running, and in a *batch* of sentences side by side, where each begins |
//! | `scoring`, `around`, `bend`, `turn` | [parts](crate::parts) of lessons 10 to 20, which add nothing to the bare model |
//!
//! `backward/` has the gradients, under the same file names. Constructors are in `src/api/`, with each
//! `forward` and `backward` that only makes a fresh pass and calls the longer one here.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod alpha;
mod attention;
pub(crate) mod backward;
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
