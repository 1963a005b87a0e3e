//! What the [steps](crate::steps) need that is no formula: constructors, shape checks, ways to look
//! inside, the names that checkpoints store, and the `forward` that makes its own `Pass`.

mod attention;
mod decoder;
mod dense;
mod encoder;
mod multi_head;
mod projection;
mod transformer;

pub(crate) use projection::IfAny;
