//! Where each sentence of a batch lies among a matrix's columns.

use std::ops::Range;

/// The column ranges of sentences that stand side by side.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Spans(Vec<Range<usize>>);

impl Spans {
    pub(super) fn new(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut end = 0_usize;
        let spans = lengths.into_iter().map(|length| {
            let start = end;
            end = end.saturating_add(length);
            start..end
        });
        Self(spans.collect())
    }

    pub(super) fn columns(&self) -> usize {
        self.0.last().map_or(0, |span| span.end)
    }

    /// Each column's position in its own sentence, which has `first` tokens before these.
    pub(super) fn positions(&self, first: usize) -> Vec<usize> {
        self.0.iter().flat_map(|span| first..first + span.len()).collect()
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
