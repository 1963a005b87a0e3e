//! One text with all of a GPT's or a BERT's attention, labelled.

use super::sampling::likeliest;
use crate::config::Config;
use crate::engine::{Matrix, check};
use crate::error::{Error, Result};
use crate::limits::{MAX_INSPECTED_TOKENS, MAX_TOKENS, at_most};
use crate::models::BlockWorking;
use crate::parts::{AttentionKind, Head};
use crate::steps::{AttentionWorking, MultiHeadWorking};
use crate::text::{Encoded, Tokenizer};
use crate::translate::explanation::{head_of, most_telling};

const GUESSES: usize = 5;

/// A token, and how likely a model finds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Guess {
    /// Its id.
    pub id: usize,
    /// Its [label](Tokenizer::labels).
    pub token: String,
    /// From 0 to 1.
    pub probability: f32,
}

impl Guess {
    pub(super) fn of_each_column(p: &Matrix, top: usize, tokenizer: &Tokenizer) -> Vec<Vec<Self>> {
        let guesses = p.columns().into_iter().map(|p| {
            let ids = likeliest(&p.to_vec(), top);
            let labelled = ids.iter().zip(tokenizer.labels(&ids));
            labelled.map(|(&id, token)| Self { id, token, probability: p[id] }).collect()
        });
        guesses.collect()
    }
}

/// What a GPT or a BERT worked out for one text.
#[derive(Clone, Debug)]
pub struct Inspection {
    /// [`AttentionKind::Decoder`] for a GPT, and [`AttentionKind::Encoder`] for a BERT.
    pub kind: AttentionKind,
    /// The tokens that it read.
    pub ids: Vec<usize>,
    /// Their [labels](Tokenizer::labels).
    pub labels: Vec<String>,
    /// Pieces of the text that the model does not know.
    pub unknown: Vec<String>,
    /// Inside each block.
    pub blocks: Vec<BlockWorking>,
    /// For each token the five likeliest, likeliest first: in a GPT after it, and in a BERT in its place.
    pub likeliest: Vec<Vec<Guess>>,
    /// What a GPT wrote, or the text with its masks filled.
    pub output: Option<String>,
    pub(crate) model_name: Option<String>,
    pub(crate) input: String,
    pub(crate) heads_off: Vec<Head>,
}

impl Inspection {
    pub(super) fn new(
        kind: AttentionKind,
        text: &str,
        Encoded { ids, unknown }: Encoded,
        tokenizer: &Tokenizer,
        blocks: Vec<BlockWorking>,
        p: &Matrix,
    ) -> Self {
        let (labels, likeliest) = (tokenizer.labels(&ids), Guess::of_each_column(p, GUESSES, tokenizer));
        let (input, heads_off) = (text.to_owned(), Vec::new());
        Self { kind, ids, labels, unknown, blocks, likeliest, output: None, model_name: None, input, heads_off }
    }

    pub(super) fn check_size(tokens: usize) -> Result<()> {
        at_most("the number of tokens to show", tokens, MAX_INSPECTED_TOKENS)
    }

    pub(crate) fn layers(&self) -> Vec<&MultiHeadWorking> {
        self.blocks.iter().map(|block| &block.self_attention).collect()
    }

    /// One head's keys, values, queries, weights and context vectors.
    pub fn head(&self, head: Head) -> Result<AttentionWorking> {
        if head.kind != self.kind {
            let problem = format!("there is no head {head}: this model has only {} attention", self.kind);
            return Err(Error::Setting(problem));
        }
        head_of(&self.layers(), head)
    }

    /// The head whose queries differ most in where they look.
    pub fn most_telling_head(&self) -> Head {
        most_telling(&self.layers(), self.kind)
    }
}

/// Refuses a very long text before the time is spent to cut it up.
pub(super) fn check_length(name: &str, text: &str) -> Result<()> {
    at_most(&format!("the number of bytes in {name}"), text.len(), 64 * MAX_TOKENS)
}

pub(super) fn check_tokens(name: &'static str, ids: &[usize], config: &Config) -> Result<()> {
    check::length("the model", name, ids.len().min(1))?;
    at_most(&format!("the number of tokens in {name}, which must fit the model's context,"), ids.len(), config.context)
}
