//! `fill`: a BERT's guesses for each `[MASK]`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use transformer_steps::generate::{Filler, Guess};
use transformer_steps::limits::MAX_VOCABULARY;

use super::{Threads, from_one_to, say, warn_unknown};

/// Guess the hidden tokens of a text, with a BERT
#[derive(clap::Args)]
pub struct Arguments {
    /// A BERT's folder, or a hub id such as google-bert/bert-base-chinese or google-bert/bert-base-uncased
    #[arg(long, value_name = "DIR|HUB_ID")]
    model: PathBuf,
    #[arg(help = "The text, with [MASK] for each hidden token. In Chinese a token is one character")]
    text: String,
    /// Guesses to show for each mask
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = from_one_to(MAX_VOCABULARY))]
    top: usize,
    #[command(flatten)]
    threads: Threads,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { model, text, top, threads, json }: Arguments) -> Result<()> {
    threads.run(|| {
        let filled = Filler::load(&model)?.fill(&text, top)?;
        warn_unknown("", &filled.input.unknown);
        if json {
            return say(json!({"masks": guesses_as_json(&filled.masks), "ids": filled.input.ids, "text": filled.text}));
        }
        say(&filled.text)?;
        (1..).zip(&filled.masks).try_for_each(|(number, guesses)| {
            say(format!("mask {number}:"))?;
            guesses.iter().try_for_each(|guess| say(line(guess)))
        })
    })
}

pub fn line(guess: &Guess) -> String {
    format!("  {:.3}  {}", guess.probability, guess.token)
}

pub fn guesses_as_json(places: &[Vec<Guess>]) -> Value {
    let one = |guess: &Guess| json!({"token": guess.token, "probability": guess.probability});
    places.iter().map(|guesses| guesses.iter().map(one).collect::<Value>()).collect()
}
