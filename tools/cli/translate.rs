//! `translate`: one line out for each line in.

use std::fmt::Write;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};
use std::sync::Once;

use anyhow::{Context, Result, bail, ensure};
use transformer_steps::limits::{MAX_BEAM, MAX_TOKENS};
use transformer_steps::prelude::{Decoding, Direction, Head, Positions, Translation, Translator};
use transformer_steps::store::write_whole;
use transformer_steps::text::{TextFile, is_blank};

use super::lines::{Input, Reader};
use super::out::spare_models;
use super::{Threads, from_one_to, say, warn_unknown};

const LONGEST_LINE: u64 = 1 << 20;

/// Translate TEXT, or each line of standard input
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: Model,
    /// The most sentences to work on at once
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = from_one_to(100_000))]
    batch: usize,
    /// What to translate [default: each line of standard input]
    text: Option<String>,
    #[command(flatten)]
    input: Input,
    /// Write the translations to this file, in UTF-8, in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Model {
    /// A model's folder, a hub id such as google-t5/t5-small, or a shipped model: zh-en or en-zh [default: the
    /// shipped one for the text's language]
    #[arg(long, value_name = "DIR|HUB_ID")]
    model: Option<PathBuf>,
    /// Keep this many hypotheses at each step; 1 is greedy
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = from_one_to(MAX_BEAM))]
    pub beam: usize,
    /// The most tokens to write [default: twice the input's, and 20 more; double that if spaces are tokens]
    #[arg(long, value_name = "N", value_parser = from_one_to(MAX_TOKENS))]
    pub max_tokens: Option<usize>,
    /// A task to put before each line, such as "translate English to German: "
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    pub prefix: String,
    /// Switch off a head, such as cross:1:3 (encoder, decoder or cross; block; head)
    #[arg(long, value_name = "HEAD", value_delimiter = ',')]
    pub without_head: Vec<Head>,
    #[command(flatten)]
    pub threads: Threads,
}

/// The shipped model that reads this text's script.
fn shipped_for(text: &str) -> Option<&'static str> {
    let characters = text.chars().filter(|c| ('\u{4e00}'..='\u{9fff}').contains(c)).count();
    let words = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).count();
    if words > characters { Some("en-zh") } else { (characters > 0).then_some("zh-en") }
}

impl Model {
    /// Settles the default, from the text or the start of it.
    pub fn choose_for(&mut self, text: &str) {
        self.model = self.model.take().or(shipped_for(&self.prefixed(text)).map(PathBuf::from));
    }

    pub fn path(&self) -> &Path {
        self.model.as_deref().unwrap_or(Path::new("zh-en"))
    }

    /// Says once what would make this a translation.
    pub fn hint(&self, translator: &Translator, text: &str) {
        static SAID: Once = Once::new();
        let is_t5 =
            matches!(translator.model.config().positions, Positions::Relative { .. }) && self.shipped().is_none();
        if let Some(other) =
            shipped_for(text).filter(|other| self.shipped().is_some() && self.path() != Path::new(other))
        {
            SAID.call_once(|| {
                tell!("note: {} reads the other language; this text is for --model {other}", self.path().display())
            });
        } else if is_t5 && self.prefix.is_empty() && !is_blank(text) && !text.contains(": ") {
            SAID.call_once(|| {
                tell!("note: T5 needs to be told its task, as with --prefix \"translate English to German:\"")
            });
        }
    }

    pub fn shipped(&self) -> Option<Direction> {
        match self.path().to_str().filter(|_| !self.path().exists())? {
            "zh-en" => Some(Direction::ChineseToEnglish),
            "en-zh" => Some(Direction::EnglishToChinese),
            _ => None,
        }
    }

    pub fn load(&self) -> Result<(Translator, Decoding)> {
        let translator = self.shipped().map_or_else(|| Translator::load(self.path()), Translator::phrasebook)?;
        let mut decoding = Decoding::beam(self.beam).without_heads(&self.without_head);
        decoding.max_tokens = self.max_tokens;
        Ok((translator, decoding))
    }

    pub fn prefixed(&self, text: &str) -> String {
        let text = text.trim_start_matches('\u{feff}').trim();
        if is_blank(text) || self.prefix.is_empty() {
            text.to_owned()
        } else {
            format!("{} {text}", self.prefix.trim_end())
        }
    }
}

pub fn warn(place: &str, translation: &Translation) {
    warn_unknown(place, &translation.unknown);
    if let Some(note) = &translation.note {
        tell!("note: {place}{note}");
    }
    if translation.cut_short {
        tell!(
            "warning: {place}stopped after {} tokens; --max-tokens allows more, up to the context",
            translation.ids.len()
        );
    }
}

pub fn run(Arguments { mut model, batch, text, input, out }: Arguments) -> Result<()> {
    if let Some(out) = &out {
        spare_models(out)?;
        let is_the_input =
            input.file.as_ref().and_then(|file| Some(file.canonicalize().ok()? == out.canonicalize().ok()?));
        ensure!(is_the_input != Some(true), "--out {} would destroy the input; choose another name", out.display());
        ensure!(
            out.with_file_name(".").is_dir() && !out.is_dir(),
            "--out {} is not a file in a folder that exists",
            out.display()
        );
    }
    let mut input = input.open()?;
    match &text {
        Some(text) => model.choose_for(text),
        None if model.model.is_none() => model.choose_for(&String::from_utf8_lossy(input.fill_buf()?)),
        None => {}
    }
    let mut written = String::new();
    let mut write = |line: &str| if out.is_some() { Ok(writeln!(written, "{line}")?) } else { say(line) };
    let outcome = model.threads.run(|| {
        let (translator, mut decoding) = model.load()?;
        decoding.batch = batch;
        let Some(text) = &text else { return translate_lines(&model, &translator, &decoding, input, write) };
        let translation = translator.translate_with(&model.prefixed(text), &decoding)?;
        model.hint(&translator, &model.prefixed(text));
        warn("", &translation);
        write(&translation.text)
    });
    // A refused line is a failure, and the other lines are still wanted.
    if let Some(out) = out.filter(|_| outcome.is_ok() || !written.is_empty()) {
        write_whole(&out, written).with_context(|| format!("cannot write {}", out.display()))?;
    }
    outcome
}

fn translate_lines(
    model: &Model,
    translator: &Translator,
    decoding: &Decoding,
    mut input: Reader,
    mut write: impl FnMut(&str) -> Result<()>,
) -> Result<()> {
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = input.fill_buf()? {
        bail!("standard input is UTF-16; save it as UTF-8, or name the file with --input");
    }
    let line_end = if TextFile::ends_lines_with_cr(input.buffer()) { b'\r' } else { b'\n' };
    let (mut number, mut refused) = (0, 0);
    while !input.fill_buf()?.is_empty() {
        // Only lines that have already arrived join a batch, so that someone typing gets an answer.
        let mut texts = Vec::new();
        while texts.len() < decoding.batch && !input.buffer().is_empty() {
            number += 1;
            let text = read_line(&mut input, line_end)?.and_then(|line| {
                let text = model.prefixed(&line);
                model.hint(translator, &text);
                let (tokens, context) = (translator.source.encode(&text)?.ids.len(), translator.model.config().context);
                ensure!(tokens <= context, "it has {tokens} tokens, past this model's context of {context}");
                Ok(text)
            });
            texts.push(text.unwrap_or_else(|error| {
                tell!("error: line {number}: {error}");
                refused += 1;
                String::new()
            }));
        }
        for (line, translation) in (number + 1 - texts.len()..).zip(translator.translate_all(&texts, decoding)?) {
            warn(&format!("line {line}: "), &translation);
            write(&translation.text.replace(['\n', '\r'], " "))?;
        }
    }
    ensure!(refused == 0, "{refused} of {number} lines were refused; each has an empty line in the output");
    Ok(())
}

/// The outer error ends the input; the inner one refuses this line only.
fn read_line(input: &mut Reader, line_end: u8) -> Result<Result<String>> {
    let mut bytes = Vec::new();
    if input.take(LONGEST_LINE).read_until(line_end, &mut bytes)? as u64 == LONGEST_LINE
        && !bytes.ends_with(&[line_end])
    {
        input.skip_until(line_end)?;
        return Ok(Err(anyhow::anyhow!("it has over {LONGEST_LINE} bytes, far past the limit of {MAX_TOKENS} tokens")));
    }
    if line_end == b'\r' && input.buffer().starts_with(b"\n") {
        input.consume(1);
    }
    Ok(String::from_utf8(bytes).map_err(|_| anyhow::anyhow!("it is not UTF-8; save the input as UTF-8")))
}
