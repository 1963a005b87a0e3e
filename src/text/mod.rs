//! Text: tokenizers, corpora, the generated phrasebook, and scores for translations.

mod bleu;
pub(crate) mod byte_pairs;
mod chrf;
mod corpus;
mod encoded;
mod lexicon;
mod ngrams;
mod phrasebook;
pub(crate) mod pieces;
#[cfg(feature = "pretrained")]
pub(crate) mod pretrained;
#[cfg(feature = "corpus")]
mod reading;
mod rows;
pub(crate) mod tokenizer;
pub(crate) mod words;

pub use bleu::{BleuTokens, bleu};
pub use byte_pairs::BytePairs;
pub use chrf::chrf;
pub use corpus::{Corpus, Pair, Skipped};
pub use encoded::Encoded;
pub use lexicon::{Lexicon, Sentence};
pub(crate) use phrasebook::note_if_outside;
pub use phrasebook::{AlignedPair, Direction, Phrasebook};
pub use pieces::{is_blank, is_unspaced};
#[cfg(feature = "corpus")]
pub use reading::{Layout, Reading, TextFile};
pub use rows::{Conversation, Labelled, Message};
pub use tokenizer::Tokenizer;
