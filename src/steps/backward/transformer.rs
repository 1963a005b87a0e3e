//! Back through the whole model: from the logits to the embeddings.

use crate::engine::View;
use crate::error::Result;
use crate::steps::{Transformer, TransformerWorking};

impl Transformer {
    /// Back through the output layer, the decoder, the encoder and the embeddings. A table that
    /// serves twice collects both gradients. [`cross_entropy`](crate::train::cross_entropy) gives `d_logits`.
    pub fn backward(&self, working: &TransformerWorking, d_logits: &View, gradient: &mut Self) -> Result<()> {
        let TransformerWorking { source, target, encoder, decoder, .. } = working;
        // The output layer is given the target's table because, in a tied model, that table is W_outᵀ.
        let (table, d_table) = (&self.target_embedding, &mut gradient.target_embedding);
        let d_s = self.output.backward(table, &decoder.s, d_logits, (&mut gradient.output, d_table))?; // W_outᵀ dlogits
        let (d_u, d_x_prime) = self.decoder.backward(decoder, &d_s, &mut gradient.decoder)?; // dU and dX'
        let d_x = self.encoder.backward(encoder, &d_u, &mut gradient.encoder)?; // dX
        // Each column of dX' and of dX is added to the column of the table that it was looked up in.
        self.target.backward(table, target, d_x_prime, (&mut gradient.target, d_table))?;
        let d_source_table = gradient.source_embedding.as_mut().unwrap_or(d_table); // its own, or the shared one
        self.source.backward(self.source_embedding(), source, d_x, (&mut gradient.source, d_source_table))
    }
}
