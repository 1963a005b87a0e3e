//! Where each sentence of a batch lies among a matrix's columns.

use std::ops::Range;

/// The column ranges of sentences that stand side by side; and whether the first is the start of all the others.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Spans(Vec<Range<usize>>, pub bool);

impl Spans {
    pub(super) fn new(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut end = 0_usize;
        let spans = lengths.into_iter().map(|length| {
            let start = end;
            end = end.saturating_add(length);
            start..end
        });
        Self(spans.collect(), false)
    }

    pub(super) fn columns(&self) -> usize {
        self.0.last().map_or(0, |span| span.end)
    }

    /// Each column's position in its own sentence, which has `first` tokens before these.
    pub(super) fn positions(&self, first: usize) -> Vec<usize> {
        let starts = (0..self.len()).map(|sentence| first + self.shared_by(sentence));
        starts.zip(&self.0).flat_map(|(first, span)| first..first + span.len()).collect()
    }

    /// The matrix's first columns that are this sentence's too.
    pub(super) fn shared_by(&self, sentence: usize) -> usize {
        if self.1 && sentence > 0 { self.0[0].len() } else { 0 }
    }

    pub(super) fn longest(&self) -> usize {
        self.0.iter().map(Range::len).max().unwrap_or(0)
    }
}

impl std::ops::Deref for Spans {
    type Target = [Range<usize>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
