//! Makes a corpus of rows, and accounts for each that gives no pair.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::limits::{MAX_CORPUS_TOKENS, MAX_LISTED_ROWS};
use crate::locale::t;
use crate::text::pieces::{SPACE, split};
use crate::text::{Corpus, Pair, Skipped};

const DAMAGED: &str = "damaged characters";
static TOO_LONG: LazyLock<String> = LazyLock::new(|| format!("longer than {MAX_CORPUS_TOKENS} tokens"));

#[derive(Default)]
pub(super) struct Tally {
    corpus: Corpus,
    skipped: BTreeMap<&'static str, usize>,
}

impl Tally {
    pub(super) fn add(&mut self, line: usize, pair: Pair, objection: Option<&'static str>) {
        let sides = [&pair.source, &pair.target];
        let tokens = |text: &str| split(text, |_| false).iter().filter(|piece| *piece != SPACE).count();
        let too_long = |text: &&String| {
            text.len() > 64 * MAX_CORPUS_TOKENS || (text.len() > MAX_CORPUS_TOKENS && tokens(text) > MAX_CORPUS_TOKENS)
        };
        let reason = match (objection, sides.map(|text| text.is_empty())) {
            (Some(objection), _) => objection,
            (_, [true, true]) => t!("empty"),
            (_, [true, false]) => t!("the first side is empty"),
            (_, [false, true]) if self.corpus.pairs.is_empty() => t!("a title, or the second side is empty"),
            (_, [false, true]) => t!("the second side is empty"),
            _ if sides.iter().any(|text| text.contains('\u{fffd}')) => DAMAGED,
            _ if sides.iter().any(too_long) => TOO_LONG.as_str(),
            _ => return self.corpus.pairs.push(pair),
        };
        let count = self.skipped.entry(reason).or_default();
        *count += 1;
        if *count <= MAX_LISTED_ROWS {
            self.corpus.skipped.push(Skipped { line, reason: reason.into() });
        }
    }

    /// The corpus; or, if it has no pair, what became of the rows.
    pub(super) fn finish(mut self, mut notes: Vec<String>) -> Result<Corpus, String> {
        let damage = self
            .skipped
            .contains_key(DAMAGED)
            .then_some("if no file is damaged, name the right encoding with --encoding");
        if self.corpus.pairs.is_empty() {
            let mut reasons: Vec<&Skipped> =
                self.corpus.skipped.iter().filter(|row| row.reason != t!("empty")).collect();
            reasons.dedup_by_key(|row| &row.reason);
            let first: Vec<String> =
                reasons.iter().take(3).map(|row| format!("line {}: {}", row.line, row.reason)).collect();
            let first = if first.is_empty() { "it is empty".into() } else { first.join("; ") };
            let header = self.skipped.contains_key(t!("a header")).then_some("--no-header reads a header as a pair");
            let mend = damage.or(header).unwrap_or("each row needs a sentence and its translation");
            return Err(format!("no sentence pairs ({first}); {mend}"));
        }
        notes.extend(damage.map(|mend| format!("some rows have {DAMAGED}; {mend}")));
        self.corpus.notes = notes;
        self.corpus.skipped_counts = self.skipped.into_iter().map(|(reason, count)| (reason.into(), count)).collect();
        Ok(self.corpus)
    }
}
