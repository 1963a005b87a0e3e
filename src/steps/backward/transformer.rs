//! Back through the whole model: from the logits to the embeddings.

use crate::engine::{View, add_product, check};
use crate::error::Result;
use crate::parts::input::embed_backward;
use crate::steps::{Transformer, TransformerWorking};

impl Transformer {
    /// Back through the output layer, the decoder, the encoder and the embeddings. A table that
    /// serves twice collects both gradients. [`cross_entropy`](crate::train::cross_entropy) gives `d_logits`.
    pub fn backward(&self, working: &TransformerWorking, d_logits: &View, gradient: &mut Self) -> Result<()> {
        let (w_out_t, factor) = (&self.output_layer().table, self.config.output_factor()); // 1 except in T5
        check::shape("Transformer", "the logits' gradient", d_logits, (w_out_t.ncols(), working.x_prime.ncols()))?;
        let d_w_out_t = &mut gradient.output.as_mut().unwrap_or(&mut gradient.target_embedding).table;
        add_product(d_w_out_t, &(&working.decoder.s * factor), &d_logits.t())?; // dW_outᵀ += S dlogitsᵀ
        let d_s = w_out_t.times(d_logits)? * factor; // dS = W_outᵀ dlogits

        let (d_u, d_x_prime) = self.decoder.backward(&working.decoder, &d_s, &mut gradient.decoder)?; // dU, dX'
        let d_x = self.encoder.backward(&working.encoder, &d_u, &mut gradient.encoder)?; // dX

        let d_target = &mut gradient.target_embedding;
        embed_backward(self.target_embedding(), &working.target, &self.config, d_x_prime, d_target)?;
        let d_source = gradient.source_embedding.as_mut().unwrap_or(d_target);
        embed_backward(self.source_embedding(), &working.source, &self.config, d_x, d_source)
    }
}
