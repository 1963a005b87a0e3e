//! Back through a GPT and a BERT: the output layer, the blocks, and the input.

use ndarray::Axis;

use super::{Bert, BertWorking, Gpt, GptWorking};
use crate::engine::{View, spread};
use crate::error::Result;

impl Gpt {
    /// Adds every weight's gradient into `gradient`. [`cross_entropy`](crate::train::cross_entropy) gives `d_logits`.
    pub fn backward(&self, working: &GptWorking, d_logits: &View, gradient: &mut Self) -> Result<()> {
        let (e, d_e) = (&self.embedding, &mut gradient.embedding);
        let s = working.s.select(Axis(1), &working.columns); // all of S, unless only answers are learned
        let d_s = self.output.backward(e, &s, d_logits, (&mut gradient.output, d_e))?; // dS = W_outᵀ dlogits
        let d_s = spread(&d_s, &working.columns, working.s.ncols()); // 0 in any other column
        let d_x = self.stack.backward_through(&working.blocks, &working.final_norm, &d_s, &mut gradient.stack)?; // dX
        self.input.backward(e, &working.input, d_x, (&mut gradient.input, d_e)) // dE and dP
    }
}

impl Bert {
    /// Adds every weight's gradient into `gradient`. A column of `d_logits` is 0 for a token that need not be guessed.
    pub fn backward(&self, working: &BertWorking, d_logits: &View, gradient: &mut Self) -> Result<()> {
        let (e, d_e) = (&self.embedding, &mut gradient.embedding);
        let d_f = self.output.backward(e, &working.normed.y, d_logits, (&mut gradient.output, d_e))?; // W_outᵀ dlogits
        gradient.output_bias.add_columns(d_logits)?; // db += Σ_j dlogits_j
        let d_guess = self.guess_norm.backward(&working.normed, &d_f, &mut gradient.guess_norm)?;
        let d_u = self.guess.backward(&working.guess, &d_guess, &mut gradient.guess)?; // back through GELU(W_P U)
        let d_x = self.stack.backward_through(&working.blocks, &working.final_norm, &d_u, &mut gradient.stack)?; // dX
        self.input.backward(e, &working.input, d_x, (&mut gradient.input, d_e)) // dE, dP and da
    }
}
