//! What the explorer shows, whichever model it comes from.

use crate::locale::t;
use crate::parts::{AttentionKind, Head};
use crate::plot::caption;
use crate::steps::MultiHeadWorking;
use crate::translate::Explanation;

pub(in crate::plot) struct Subject<'a> {
    pub attentions: Vec<Attention<'a>>,
    pub caption: Vec<(String, String)>,
    /// What its tokens are called, and how many there are of each.
    pub lengths: Vec<(&'static str, usize)>,
    /// For each query, tokens and their probabilities. A translator has none.
    pub likeliest: Vec<Vec<(String, f32)>>,
    pub note: Option<String>,
    pub unknown: &'a [String],
    pub heads_off: &'a [Head],
}

/// One kind of attention, in every block.
pub(in crate::plot) struct Attention<'a> {
    pub kind: AttentionKind,
    /// Its entry in `guide.js`.
    pub about: &'static str,
    pub layers: Vec<&'a MultiHeadWorking>,
    pub keys: Vec<String>,
    /// In a decoder, the token that each query predicts.
    pub queries: Vec<String>,
    /// In a decoder, the token that each query reads.
    pub reads: Vec<String>,
}

impl<'a> Subject<'a> {
    pub(super) fn of(explanation: &'a Explanation) -> Self {
        let Explanation { translation, source_tokens, target_tokens, working, heads_off, .. } = explanation;
        let kinds =
            [(AttentionKind::Cross, "cross"), (AttentionKind::Encoder, "encoder"), (AttentionKind::Decoder, "decoder")];
        let attentions = kinds.map(|(kind, about)| {
            // Both of the decoder's attentions have the same queries, so they get the same labels.
            let (queries, reads) = match kind {
                AttentionKind::Encoder => (explanation.queries(kind), Vec::new()),
                _ => (explanation.queries(AttentionKind::Cross), target_tokens.clone()),
            };
            Attention { kind, about, layers: working.attention(kind), keys: explanation.keys(kind), queries, reads }
        });
        Self {
            attentions: attentions.into(),
            caption: caption::lines(explanation, 600).into(),
            lengths: vec![(t!("source tokens"), source_tokens.len()), (t!("target tokens"), target_tokens.len())],
            likeliest: Vec::new(),
            note: translation.note.as_ref().map(|note| t!("The input is {note}.", note)),
            unknown: &translation.unknown,
            heads_off,
        }
    }
}
