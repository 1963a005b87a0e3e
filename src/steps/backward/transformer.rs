//! Back through the whole model: from the logits to the embeddings.

use crate::engine::View;
use crate::error::Result;
use crate::steps::{Transformer, TransformerWorking};

impl Transformer {
    /// Back through the output layer, the decoder, the encoder and the embeddings. A table that
    /// serves twice collects both gradients. [`cross_entropy`](crate::train::cross_entropy) gives `d_logits`.
    pub fn backward(&self, working: &TransformerWorking, d_logits: &View, gradient: &mut Self) -> Result<()> {
        let TransformerWorking { source, target, encoder, decoder, .. } = working;
        let (e, d_e) = (&self.target_embedding, &mut gradient.target_embedding); // the target's table, and its gradient
        let d_s = self.output.backward(e, &decoder.s, d_logits, (&mut gradient.output, d_e))?; // dS = W_outᵀ dlogits
        let (d_u, d_x_prime) = self.decoder.backward(decoder, &d_s, &mut gradient.decoder)?; // dU and dX'
        let d_x = self.encoder.backward(encoder, &d_u, &mut gradient.encoder)?; // dX
        self.target.backward(e, target, d_x_prime, (&mut gradient.target, d_e))?; // dX' goes to its tokens' columns
        let d_e = gradient.source_embedding.as_mut().unwrap_or(d_e); // the source has its own table, or shares that one
        self.source.backward(self.source_embedding(), source, d_x, (&mut gradient.source, d_e)) // and so does dX
    }
}
