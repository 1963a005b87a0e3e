//! The backward pass of each step. Read each file beside the forward pass of the same name, which it undoes.
//!
//! `d_c` is dC, the gradient of the loss with respect to C, and has C's shape. A `backward` takes the
//! forward pass's working and its output's gradient. It adds the weights' gradients into `gradient`,
//! a zeroed copy of the layer, and returns the input's gradient. Where a matrix was used twice, its two gradients add.
//!
//! You can pass over every `pass`. It is bookkeeping for the self-attention of a whole stack, and no formula needs it.

mod alpha;
mod attention;
mod context;
pub(crate) mod decoder;
mod dense;
pub(crate) mod encoder;
mod multi_head;
mod projection;
mod self_attention;
mod stack;
mod transformer;

pub use alpha::softmax_backward;
pub use context::context_vectors_backward;
pub use stack::stack_backward;
