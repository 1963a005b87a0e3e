//! `generate`: a language model's text, as it is written.

use std::io::{IsTerminal, Read, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use transformer_steps::generate::{Sampling, Stop, Writer, Writing, Written};
use transformer_steps::limits::{MAX_TOKENS, MAX_VOCABULARY, MAX_WRITTEN_TOKENS};

use super::{Threads, from_one_to, say, warn_unknown};

const LONGEST_PROMPT: usize = 64 * MAX_TOKENS;
const USUAL_TEMPERATURE: f32 = 0.8;
const USUAL_TOP_K: usize = 50;

/// Write text with a language model
///
/// It samples, by default at temperature 0.8 from the 50 likeliest tokens. --temperature 0 is greedy.
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// A model's folder, or a hub id such as openai-community/gpt2 or HuggingFaceTB/SmolLM2-135M-Instruct
    #[arg(long, value_name = "DIR|HUB_ID")]
    model: PathBuf,
    /// The text to go on from [default: all of standard input]
    prompt: Option<String>,
    #[command(flatten)]
    choices: Choices,
    /// Set the prompt in the model's own chat template, and write the answer
    #[arg(long)]
    chat: bool,
    #[command(flatten)]
    threads: Threads,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct Choices {
    /// The most tokens to write
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = from_one_to(MAX_WRITTEN_TOKENS))]
    max_tokens: usize,
    /// Divide the logits by this: below 1 is safer, above 1 is wilder, and 0 is greedy [default: 0.8; 1 with --top-k or --top-p]
    #[arg(long, value_name = "X", value_parser = temperature)]
    temperature: Option<f32>,
    /// Draw from only this many of the likeliest tokens
    #[arg(long, value_name = "N", value_parser = from_one_to(MAX_VOCABULARY))]
    top_k: Option<usize>,
    /// Draw from only the likeliest tokens whose probabilities add up to this
    #[arg(long, value_name = "X", value_parser = share)]
    top_p: Option<f32>,
    /// Decides the draws [default: a fresh one, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Work out every key and value again for each token, to see what the cache saves
    #[arg(long)]
    no_cache: bool,
}

fn temperature(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|number| (0.0..f32::INFINITY).contains(number)).ok_or("expected a number from 0 up")
}

fn share(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|&number| number > 0.0 && number <= 1.0).ok_or("expected a number above 0, and at most 1")
}

impl Choices {
    pub fn writing(&self) -> Writing {
        let is_cut = self.top_k.is_some() || self.top_p.is_some();
        let mut sampling = match self.temperature.or(is_cut.then_some(1.0)) {
            Some(temperature) => Sampling::at_temperature(temperature),
            None => Sampling::at_temperature(USUAL_TEMPERATURE).top_k(USUAL_TOP_K),
        };
        (sampling.top_k, sampling.top_p) = (self.top_k.or(sampling.top_k), self.top_p);
        sampling.seed = self.seed.unwrap_or_else(|| ndarray_rand::rand::random::<u32>().into());
        if sampling.temperature == 0.0 && (is_cut || self.seed.is_some()) {
            tell!("note: this run is greedy, so it draws nothing; --temperature 1 makes it sample");
        } else if sampling.temperature > 0.0 && self.seed.is_none() {
            tell!("--seed {} repeats this text", sampling.seed);
        }
        let mut writing = Writing::at_most(self.max_tokens).sampling(sampling);
        writing.cache = !self.no_cache;
        writing
    }
}

pub fn note_special_tokens(writer: &Writer, question: &str) {
    let special = writer.special_tokens_in(question).join(" ");
    if !special.is_empty() {
        tell!(
            "note: as in transformers, {special} in the question is read as the model's own mark, which can end your turn"
        );
    }
}

pub fn warn_of_an_early_stop(writer: &Writer, written: &Written, is_an_answer: bool) {
    match written.stop {
        Stop::ContextFull => {
            tell!("warning: stopped, for the model reads at most {} tokens", writer.model.config().context)
        }
        Stop::MaxTokens if is_an_answer => {
            tell!("warning: stopped after {} tokens; --max-tokens allows more", written.ids.len())
        }
        _ => {}
    }
}

fn standard_input() -> Result<String> {
    if std::io::stdin().is_terminal() {
        tell!("Type the prompt, and end it with {}.", if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" });
    }
    let mut bytes = Vec::new();
    std::io::stdin().take(LONGEST_PROMPT as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() <= LONGEST_PROMPT,
        "the prompt has over {LONGEST_PROMPT} bytes, far past the limit of {MAX_TOKENS} tokens"
    );
    let text = String::from_utf8(bytes).ok().context("standard input is not UTF-8; save it as UTF-8")?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

pub fn run(arguments: Arguments) -> Result<()> {
    let prompt = arguments.prompt.clone().map_or_else(standard_input, Ok)?;
    arguments.threads.run(|| {
        let writer =
            if arguments.chat { Writer::load_chat(&arguments.model)? } else { Writer::load(&arguments.model)? };
        if arguments.chat {
            note_special_tokens(&writer, &prompt);
        } else if writer.can_chat() && writer.special_tokens_in(&prompt).is_empty() {
            tell!(
                "note: this is a chat model, and it only goes on with the text; add --chat to have a question answered"
            );
        }
        let writing = arguments.choices.writing();
        // The prompt is shown once it is known to be fit. A pipe gets only the new text.
        let mut before = if std::io::stdout().is_terminal() && !arguments.chat { prompt.as_str() } else { "" };
        let (started, mut first_token, mut shown) = (Instant::now(), None, Ok(()));
        let written = writer.stream(&prompt, &writing, |text| {
            first_token.get_or_insert_with(|| started.elapsed());
            if !arguments.json {
                shown = write!(std::io::stdout(), "{}{text}", std::mem::take(&mut before))
                    .and_then(|()| std::io::stdout().flush());
            }
            if shown.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        shown?;
        let (reading, all) = (first_token.unwrap_or_default().as_secs_f64(), started.elapsed().as_secs_f64());
        // The first token comes with reading the prompt.
        let (later_tokens, seconds) =
            if written.ids.len() > 1 { (written.ids.len() - 1, all - reading) } else { (1, all) };
        let result = json!({
            "prompt_ids": written.prompt.ids,
            "ids": written.ids,
            "text": written.text,
            "prompt_tokens_per_second": written.prompt.ids.len() as f64 / reading,
            "tokens_per_second": later_tokens as f64 / seconds,
        });
        if arguments.json {
            say(result)?
        } else {
            say("")?
        }
        warn_unknown("", &written.prompt.unknown);
        warn_of_an_early_stop(&writer, &written, arguments.chat);
        Ok(())
    })
}
