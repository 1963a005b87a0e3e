//! `chat`: a conversation, with a turn for each line.

use std::io::{IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::json;
use transformer_steps::Error;
use transformer_steps::generate::{Answer, Chat, Writer};
use transformer_steps::text::Message;

use super::generate::{Choices, note_special_tokens, warn_of_an_early_stop};
use super::lines::{Input, Lines};
use super::{Threads, say, warn_unknown};

/// Talk with a chat model. Each line of standard input is a turn
///
/// It samples, by default at temperature 0.8 from the 50 likeliest tokens. --temperature 0 is greedy.
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// A model's folder, or a hub id such as HuggingFaceTB/SmolLM2-135M-Instruct
    #[arg(long, value_name = "DIR|HUB_ID")]
    model: PathBuf,
    /// What the model is told before the first turn [default: what its template says]
    #[arg(long, value_name = "TEXT")]
    system: Option<String>,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    threads: Threads,
    /// Print a JSON object for each answer
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    arguments.threads.run(|| {
        let (writer, mut writing) = (Writer::load_chat(&arguments.model)?, arguments.choices.writing());
        let (mut chat, mut lines, is_typed) =
            (Chat::new(&writer), Lines::of(&Input { file: None })?, std::io::stdin().is_terminal());
        chat.messages.extend(arguments.system.iter().map(|text| Message::new("system", text)));
        if is_typed {
            tell!(
                "Type a line for each turn. {} ends the chat.",
                if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" }
            );
        }
        let mut unanswered = 0;
        loop {
            if is_typed {
                write!(std::io::stderr(), "> ")?;
            }
            let Some(question) = lines.next()? else { break };
            if question.is_empty() {
                continue;
            }
            note_special_tokens(&writer, &question);
            let mut shown = Ok(());
            let answer = chat.stream(&question, &writing, |text| {
                if !arguments.json {
                    shown = write!(std::io::stdout(), "{text}").and_then(|()| std::io::stdout().flush());
                }
                if shown.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            shown?;
            match answer {
                // One long line must not cost the whole conversation.
                Err(cause @ Error::TooLarge { .. }) => {
                    tell!("warning: line {} is left out: {cause}", lines.number);
                    unanswered += 1;
                }
                answer => arguments.print(&writer, &question, &answer?)?,
            }
            writing.sampling.seed = writing.sampling.seed.wrapping_add(1);
        }
        ensure!(unanswered == 0, "lines that were too long to answer: {unanswered}");
        Ok(())
    })
}

impl Arguments {
    fn print(&self, writer: &Writer, question: &str, Answer { written, forgotten, cached }: &Answer) -> Result<()> {
        let (text, ids, prompt) = (&written.text, &written.ids, &written.prompt);
        let object =
            json!({"text": text, "ids": ids, "prompt_ids": prompt.ids, "cached": cached, "forgotten": forgotten});
        say(if self.json { object.to_string() } else { String::new() })?;
        warn_unknown("", &Vec::from_iter(prompt.unknown.iter().filter(|&piece| question.contains(piece)).cloned()));
        if *forgotten > 0 {
            let turns = if *forgotten == 1 { "turn has".into() } else { format!("{forgotten} turns have") };
            let window = writer.model.config().context;
            tell!(
                "note: the oldest {turns} fallen out of the window of {window} tokens; the model no longer sees what was said there"
            );
        }
        warn_of_an_early_stop(writer, written, true);
        Ok(())
    }
}
