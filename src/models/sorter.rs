//! A classifier: a GPT's or a BERT's blocks, with an output layer that has a row for each label.

use ndarray::Axis;

use crate::config::Config;
use crate::engine::{Matrix, View, check, each_entry, spread};
use crate::error::Result;
use crate::parts::{Embedding, Input, InputWorking, Pass};
use crate::steps::{Encoder, EncoderWorking, Projection};

/// Sorts texts. Of each text it takes one column u that has seen all of it: in a BERT that of `[CLS]`, the first; in a
/// GPT, whose mask hides later tokens, the last.
///
/// `p = softmax(W_head u + b)`. A BERT that is loaded as a classifier has one more layer, and `tanh(W_pool u)` for u.
///
/// # Shapes
/// n texts give labels × n logits.
///
/// # Example
/// ```
/// # use transformer_steps::{models::*, prelude::*};
/// let bert = Bert::seeded(&Config::bert().sized(8, 2, 2), 10, 0)?;
/// let head = Projection::seeded(8, 3, 0)?;
/// let logits = Sorter::on(&bert, head.clone())?.forward(&[&[4, 9, 2]], Pass::new())?.logits;
/// assert_abs_diff_eq!(logits, head.forward(&bert.forward(&[4, 9, 2])?.u.slice(s![.., ..1]))?, epsilon = 1e-5);
/// assert!(Sorter::on(&bert, Projection::seeded(9, 3, 0)?).is_err());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Sorter {
    /// The lecture's encoder, with the causal mask if it is a GPT's.
    pub stack: Encoder,
    pub(super) embedding: Embedding,
    pub(super) input: Input,
    pub(super) pooler: Option<Projection>,
    pub(super) head: Projection,
    pub(crate) config: Config,
}

/// What [`Sorter::forward`] worked out.
#[derive(Clone, Debug)]
pub struct SorterWorking {
    /// Inside the blocks, with the texts side by side.
    pub stack: EncoderWorking,
    /// A score for every label, labels × n.
    pub logits: Matrix,
    input: InputWorking,
    columns: Vec<usize>,
    u: Matrix,
    pooled: Matrix,
}

impl Sorter {
    /// Runs the model on these texts.
    pub fn forward(&self, texts: &[&[usize]], pass: Pass) -> Result<SorterWorking> {
        let lengths: Vec<usize> = texts.iter().map(|ids| ids.len()).collect();
        let pass = &mut pass.batch(&lengths, &lengths);
        let (x, input) = self.input.forward(&self.embedding, &texts.concat(), pass)?; // X
        let stack = self.stack.forward_with(&x, pass)?; // U
        let (mut columns, mut first) = (Vec::new(), 0);
        for length in lengths {
            columns.push(if self.config.decoder_blocks == 0 { first } else { first + length - 1 });
            first += length;
        }
        let u = stack.u.select(Axis(1), &columns); // one column for each text
        let pooled = match &self.pooler {
            Some(w_pool) => each_entry(&w_pool.forward(&u)?, f32::tanh), // tanh(W_pool u)
            None => u.clone(),
        };
        Ok(SorterWorking { logits: self.head.forward(&pooled)?, stack, input, columns, u, pooled })
    }

    /// Adds every weight's gradient into `gradient`.
    pub fn backward(&self, working: &SorterWorking, d_logits: &View, gradient: &mut Self) -> Result<()> {
        let SorterWorking { stack, input, columns, u, pooled, .. } = working;
        let mut d_u = self.head.backward(pooled, d_logits, &mut gradient.head)?; // W_headᵀ dlogits
        if let Some((w_pool, d_w_pool)) = check::matching(self.pooler.as_ref(), gradient.pooler.as_mut())? {
            d_u = w_pool.backward(u, &(d_u * (1.0 - pooled * pooled)), d_w_pool)?; // the slope of tanh is 1 − tanh²
        }
        let d_u = spread(&d_u, columns, stack.u.ncols()); // 0 in every other column
        let d_x = self.stack.backward(stack, &d_u, &mut gradient.stack)?; // dX
        self.input.backward(&self.embedding, input, d_x, (&mut gradient.input, &mut gradient.embedding))
    }
}
