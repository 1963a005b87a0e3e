//! The sizes past which input is refused. A later release may raise them.

use crate::error::{Error, Result};

/// Tokens in one sentence. Every head keeps a weight for each pair of them.
pub const MAX_TOKENS: usize = 1024;
/// Tokens on either side of a pair that is read from a corpus file. Longer rows are skipped and counted.
pub const MAX_CORPUS_TOKENS: usize = 256;
/// Skipped rows that a corpus lists by line, for each reason. Further ones are only counted.
pub const MAX_LISTED_ROWS: usize = 10_000;
/// Rows of a token's vector, and of a dense layer's hidden vector.
pub const MAX_WIDTH: usize = 16_384;
/// Blocks in an encoder or a decoder.
pub const MAX_BLOCKS: usize = 64;
/// Tokens in a vocabulary.
pub const MAX_VOCABULARY: usize = 1_000_000;
/// Parameters in a model: 2 GB of `f32`.
pub const MAX_PARAMETERS: usize = 500_000_000;
/// Hypotheses that a beam search keeps.
pub const MAX_BEAM: usize = 64;
/// Threads that work at once.
pub const MAX_THREADS: usize = 256;
/// Labels that a classifier tells apart.
pub const MAX_LABELS: usize = 1000;
/// The rank of LoRA.
pub const MAX_RANK: usize = 256;
/// Bytes in the text or the examples that a language model or a classifier is trained on.
pub const MAX_TRAINING_TEXT_BYTES: usize = 64 << 20;
/// Tokens in a learned byte-pair vocabulary.
pub const MAX_SUBWORDS: usize = 65_536;
/// Tokens that a language model is asked to write at once.
pub const MAX_WRITTEN_TOKENS: usize = 1_000_000;
/// Tokens for which a GPT or a BERT keeps every head's weights, to show them.
pub const MAX_INSPECTED_TOKENS: usize = 256;
/// Bytes in a text file, after unzipping.
pub const MAX_TEXT_BYTES: usize = 512 << 20;

pub(crate) fn at_most(what: &str, size: usize, limit: usize) -> Result<()> {
    if size > limit {
        return Err(Error::TooLarge { what: what.to_owned(), size, limit });
    }
    Ok(())
}

pub(crate) fn from_one_to(what: &str, size: usize, limit: usize) -> Result<()> {
    if size == 0 {
        return Err(Error::Setting(format!("{what} is 0; it must be at least 1")));
    }
    at_most(what, size, limit)
}
