//! Names for a model's attention layers and heads.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};

/// The three places where a Transformer has attention.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum AttentionKind {
    /// The encoder's self-attention: source on source.
    Encoder,
    /// The decoder's self-attention: target on target.
    Decoder,
    /// The decoder's attention on the encoder's output: keys from the source, queries from the target.
    #[default]
    Cross,
}

impl fmt::Display for AttentionKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Encoder => "encoder",
            Self::Decoder => "decoder",
            Self::Cross => "cross",
        })
    }
}

/// One head of a model, written `cross:1:3` for head 3 of block 1. Both count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Head {
    /// Which attention it is in.
    pub kind: AttentionKind,
    /// Its block.
    pub block: usize,
    /// Its number within the layer.
    pub head: usize,
}

impl Head {
    /// Names a head.
    pub fn new(kind: AttentionKind, block: usize, head: usize) -> Self {
        Self { kind, block, head }
    }

    /// Those of a stack, block by block.
    pub(crate) fn all(kind: AttentionKind, blocks: usize, heads: usize) -> Vec<Self> {
        (0..blocks).flat_map(|block| (0..heads).map(move |head| Self::new(kind, block, head))).collect()
    }

    /// Each of `heads` is one of a model's, which are `all`.
    pub(crate) fn check_among(heads: &[Self], all: impl FnOnce() -> Vec<Self>) -> Result<()> {
        let all = if heads.is_empty() { Vec::new() } else { all() };
        let Some(missing) = heads.iter().find(|head| !all.contains(head)) else { return Ok(()) };
        let last = all.iter().rfind(|head| head.kind == missing.kind).or(all.last());
        let last = last.map_or(String::new(), |last| format!("; the last is {last}"));
        Err(Error::Setting(format!("the model has no head {missing}{last}")))
    }
}

impl fmt::Display for Head {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}:{}:{}", self.kind, self.block, self.head))
    }
}

impl FromStr for Head {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let read = || {
            let [kind, block, head] = text.split(':').collect::<Vec<_>>()[..] else { return None };
            let kinds = [AttentionKind::Encoder, AttentionKind::Decoder, AttentionKind::Cross];
            let kind = kinds.into_iter().find(|known| known.to_string() == kind)?;
            Some(Self::new(kind, block.parse().ok()?, head.parse().ok()?))
        };
        read().ok_or_else(|| {
            Error::Setting(format!(
                "{text:?} names no head; write encoder, decoder or cross, a block and a head: cross:1:3"
            ))
        })
    }
}
