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
