//! The backward pass of each step, in a file of the same name. Lesson 11 begins here.
//!
//! `d_c` is dC, the gradient of the loss with respect to C, and has C's shape. A `backward` takes the
//! forward pass's working and its output's gradient. It adds the weights' gradients into `gradient`,
//! a zeroed copy of the layer, and returns the input's gradient.
//!
//! Read each file beside its forward pass: it has the same lines, from the last to the first. As there, a `pass` keeps the
//! books, and `backward` is `backward_with` a fresh one. Where a matrix was used twice, its two gradients add.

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

pub use alpha::softmax_backward;
pub use context::context_vectors_backward;
pub use stack::stack_backward;
