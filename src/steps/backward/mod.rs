//! The backward pass of each step. Each file takes the lines of the forward pass of the same name in reverse.
//!
//! `d_c` is dC, the gradient of the loss with respect to C, and has C's shape. A `backward` takes the
//! forward pass's working and its output's gradient. It adds the weights' gradients into `gradient`,
//! a zeroed copy of the layer, and returns the input's gradient. Where a matrix was used twice, its two gradients add.
//!
//! No formula needs the `pass`. It runs the loop over heads, and collects what a whole stack shares (lesson 15).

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
