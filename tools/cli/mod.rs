//! Argument parsing and printing, one file to a command. Results go to standard output; progress
//! and warnings go to standard error.

mod assignment;
mod bleu_doubts;
mod chat;
mod check;
mod classify;
mod confusion;
mod corpus;
mod counted;
mod demo;
mod explain;
mod export;
mod fill;
mod generate;
mod lines;
mod out;
mod progress;
mod score;
mod train;
mod training_data;
mod translate;
mod tune;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use clap::builder::RangedU64ValueParser;
use transformer_steps::limits::MAX_THREADS;

use transformer_steps::text::TextFile;

use crate::lab;
use crate::locale::{Language, t};

/// The Transformer, derived one step at a time. Start with `lab`.
#[derive(Parser)]
#[command(version)]
enum Command {
    Lab(lab::Arguments),
    Demo(demo::Arguments),
    Corpus(corpus::Arguments),
    Train(Box<train::Arguments>),
    Translate(translate::Arguments),
    Generate(generate::Arguments),
    Chat(chat::Arguments),
    Fill(fill::Arguments),
    Classify(classify::Arguments),
    Export(export::Arguments),
    Score(score::Arguments),
    Explain(explain::Arguments),
    Assignment(assignment::Arguments),
    #[cfg(target_os = "linux")]
    #[command(hide = true)]
    Confined(crate::classroom::check::confinement::linux::Confined),
}

pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Lab(arguments) => lab::run(arguments),
        Command::Demo(arguments) => demo::run(arguments),
        Command::Corpus(arguments) => corpus::run(arguments),
        Command::Train(arguments) => train::run(*arguments),
        Command::Translate(arguments) => translate::run(arguments),
        Command::Generate(arguments) => generate::run(arguments),
        Command::Fill(arguments) => fill::run(arguments),
        Command::Chat(arguments) => chat::run(arguments),
        Command::Classify(arguments) => classify::run(arguments),
        Command::Export(arguments) => export::run(arguments),
        Command::Score(arguments) => score::run(arguments),
        Command::Explain(arguments) => explain::run(arguments),
        Command::Assignment(arguments) => assignment::run(arguments),
        #[cfg(target_os = "linux")]
        Command::Confined(arguments) => arguments.run(),
    };
    match outcome {
        // The reader has all that it wants, as in `… | head`.
        Err(error)
            if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            tell!("{}", t!("error: {causes}", causes = format!("{error:#}")));
            ExitCode::FAILURE
        }
        Ok(()) => ExitCode::SUCCESS,
    }
}

/// Prints a line of the result. Unlike `println!`, it does not panic on a closed pipe.
fn say(line: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{line}")?)
}

/// Ends the program as for any wrong usage.
fn conflict(problem: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{problem}\n")).exit()
}

fn warn_unknown(place: &str, unknown: &[String]) {
    if !unknown.is_empty() {
        tell!("warning: {place}not in the model's vocabulary: {}", unknown.join(" "));
    }
}

fn from_one_to(most: usize) -> RangedU64ValueParser<usize> {
    (1..=most as u64).into()
}

#[derive(Clone, PartialEq, clap::Args, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
struct Encoding {
    /// The files' encoding, such as gb18030, big5 or utf-16le [default: UTF-8 if they are that, or else a guess]
    #[arg(long = "encoding", value_name = "NAME", value_parser = |name: &str| TextFile::check_encoding(name).map(|()| name.to_owned()))]
    name: Option<String>,
}

#[derive(clap::Args)]
struct Edition {
    /// The language: en, or zh for 简体中文 [default: en]
    #[arg(long, value_name = "en|zh")]
    language: Option<Language>,
}

#[derive(clap::Args)]
struct Threads {
    /// Threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = from_one_to(MAX_THREADS))]
    threads: Option<usize>,
}

impl Threads {
    fn run(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        transformer_steps::with_threads(self.threads.unwrap_or(cores), work)?
    }
}
