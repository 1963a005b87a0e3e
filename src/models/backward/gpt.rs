//! Back through a GPT: from the logits to the two tables.

use crate::engine::{View, add_product, check};
use crate::error::Result;
use crate::models::{Gpt, GptWorking};
use crate::parts::input::embed_backward;
use crate::parts::learned_positions;

impl Gpt {
    /// Back through the output layer, the blocks and the embeddings.
    /// [`cross_entropy`](crate::train::cross_entropy) gives `d_logits`.
    pub fn backward(&self, working: &GptWorking, d_logits: &View, gradient: &mut Self) -> Result<()> {
        let GptWorking { blocks, s, input, positions, final_norm, .. } = working;
        let (w_out_t, factor) = (&self.output_layer().table, self.config.output_factor());
        check::shape("GPT", "the logits' gradient", d_logits, (w_out_t.ncols(), s.ncols()))?;
        let d_w_out_t = &mut gradient.output.as_mut().unwrap_or(&mut gradient.embedding).table;
        add_product(d_w_out_t, &(s * factor), &d_logits.t())?; // dW_outᵀ += S dlogitsᵀ
        let d_s = w_out_t.times(d_logits)? * factor; // dS = W_outᵀ dlogits

        let d_x = self.stacking.backward(
            &self.blocks,
            (blocks, final_norm.as_ref()),
            &d_s,
            (&mut gradient.blocks, &mut gradient.stacking),
            |block, working, d_s, d_block, pass| block.backward(working, positions, d_s, d_block, pass),
        )?;

        if let Some((p, d_p)) = check::matching(self.positions.as_ref(), gradient.positions.as_mut())? {
            learned_positions::add_backward(p, positions, &d_x, d_p)?; // dP
        }
        embed_backward(&self.embedding, input, &self.config, d_x, &mut gradient.embedding) // dE
    }
}
