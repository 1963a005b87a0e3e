//! What `train` learns from and what it holds out, read as the run first read it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use transformer_steps::generate::Writer;
use transformer_steps::prelude::{Corpus, Pair, Trainer, Training};
use transformer_steps::text::{Reading, TextFile, is_blank};

use super::corpus::{Files, Found, Options, report};

/// The most that is held out when there is no --dev.
const MOST_HELD_OUT_PAIRS: usize = 250;
const MOST_HELD_OUT_BYTES: usize = 100_000;
/// A pretrained model is far slower to measure.
const MOST_HELD_OUT_BYTES_WHEN_TUNING: usize = 20_000;

#[derive(clap::Args)]
pub struct Data {
    #[command(flatten)]
    files: Files,
    /// Held-out data to measure on, read with the same options [default: a part of FILE]
    #[arg(long, value_name = "FILE")]
    dev: Option<PathBuf>,
    /// Train even if a side is all numbers or one repeated code
    #[arg(long)]
    any_text: bool,
}

/// A checkpoint's record of how its file was read.
#[derive(Serialize, Deserialize)]
struct Record {
    options: Options,
    found: Found,
}

type Reader<T> = fn(PathBuf, &Reading) -> transformer_steps::Result<(Vec<T>, Vec<String>)>;

/// A text to learn from, and one to measure the loss on.
pub struct Texts {
    pub text: String,
    pub dev: String,
    pub is_held_out: bool,
}

impl Data {
    /// The first way of reading the file that `start` accepts; a resumed run accepts only what it began with.
    fn first_reading<T>(
        &self,
        settings: &Training,
        may_be_backwards: bool,
        mut start: impl FnMut(&Files, Found) -> Result<T>,
    ) -> Result<T> {
        let mut files = self.files.clone();
        let Ok(Record { options, found }) = Record::deserialize(&settings.reading) else {
            // A run without a record may have taken a JSON file's fields by the alphabet.
            return start(&files, Found::default()).or_else(|error| {
                files.options.reverse ^= true;
                if may_be_backwards { start(&files, Found::default()).map_err(|_| error) } else { Err(error) }
            });
        };
        files.options = files.options.or(options.clone());
        // The same text may have been saved again, in another way.
        let remembered = (files.options == options).then(|| start(&files, found).ok()).flatten();
        remembered.map_or_else(|| start(&files, Found::default()), Ok)
    }

    /// A translator's run, with its numbers of pairs to learn from and held out.
    pub fn pairs(
        &self,
        settings: &Training,
        resumes: bool,
        start: impl Fn(&Corpus, Training) -> Result<Trainer>,
    ) -> Result<(Trainer, [usize; 2])> {
        let (trainer, said, corpus, mut dev) = self.first_reading(settings, resumes, |files, found| {
            let (corpus, found) = files.read(found).map_err(with_plain_text_hint)?;
            let mut said = vec![self.checked(&corpus, "", resumes)?];
            let (corpus, dev) = match &self.dev {
                Some(path) => (corpus, files.read_alike(path, &found)?),
                None => corpus.split((corpus.pairs.len() / 20).min(MOST_HELD_OUT_PAIRS), 0),
            };
            said.extend(self.dev.as_ref().map(|_| self.checked(&dev, "in --dev, ", resumes)).transpose()?);
            Ok((start(&corpus, recorded(settings, files, found)?)?, said, corpus, dev))
        })?;
        tell!("{}", said.join("\n"));
        let unknown = |text: fn(&Pair) -> &str| -> usize {
            let encoded = dev.pairs.iter().filter_map(|pair| trainer.translator().source.encode(text(pair)).ok());
            encoded.map(|encoded| encoded.unknown.len()).sum()
        };
        ensure!(
            self.dev.is_none() || unknown(|pair| &pair.source) <= 3 * unknown(|pair| &pair.target) + 10,
            "the sides of --dev are swapped: its targets are in the language of the sources; swap them, or head both files alike"
        );
        let first = &corpus.pairs[0];
        tell!("it learns to turn {:?} into {:?}; --reverse swaps the sides", first.source, first.target);
        let (trained_on, all) =
            (HashSet::<_>::from_iter(corpus.pairs.iter().map(|pair| &pair.source)), dev.pairs.len());
        dev.pairs.retain(|pair| !trained_on.contains(&pair.source));
        if let seen @ 1.. = all - dev.pairs.len() {
            tell!(
                "warning: {seen} of --dev's {all} sentences are not held out, for they are trained on; its loss omits them"
            );
        }
        Ok((trainer.with_dev(&dev)?, [corpus.pairs.len(), dev.pairs.len()]))
    }

    /// The report on a corpus that is fit to train on.
    fn checked(&self, corpus: &Corpus, place: &str, resumes: bool) -> Result<String> {
        if let Some(fault) = corpus.no_language().filter(|_| !self.any_text && !resumes) {
            bail!(
                "{place}{fault}. Choose the sentences with --columns SOURCE,TARGET, or train on this with --any-text"
            );
        }
        Ok(report(corpus, 10))
    }

    /// The file's examples, any of --dev, and the settings with their record of the reading.
    pub fn rows<T>(&self, settings: &Training, read: Reader<T>) -> Result<(Vec<T>, Option<Vec<T>>, Training)> {
        let mut files = self.files.clone();
        if let Ok(Record { options, .. }) = Record::deserialize(&settings.reading) {
            files.options = files.options.or(options);
        }
        let (file, reading) = files.examples();
        let told =
            |path: &Path| read(path.into(), &reading).map(|(rows, notes)| (tell!("{}", notes.join("\n")), rows).1);
        Ok((told(file)?, self.dev.as_deref().map(told).transpose()?, recorded(settings, &files, Found::default())?))
    }

    /// A language model's run.
    pub fn text(
        &self,
        settings: &Training,
        start: impl Fn(&str, Training) -> Result<Trainer<Writer>>,
    ) -> Result<(Trainer<Writer>, Texts)> {
        let (trainer, said, text, dev) = self.first_reading(settings, false, |files, found| {
            let (file, found) = files.text(None, found)?;
            ensure!(!is_blank(&file.text), "the file has no text to train on");
            let (mut said, mut text) = (described(&file), file.text);
            let dev = match &self.dev {
                Some(path) => {
                    let (file, _) = files.text(Some(path), Found::default())?;
                    ensure!(!is_blank(&file.text), "{} has no text to measure the loss on", path.display());
                    said = format!("{said}\n{}", described(&file));
                    file.text
                }
                None => {
                    let most =
                        if settings.tuning.is_some() { MOST_HELD_OUT_BYTES_WHEN_TUNING } else { MOST_HELD_OUT_BYTES };
                    text.split_off(text.ceil_char_boundary(text.len() - (text.len() / 20).min(most)))
                }
            };
            Ok((start(&text, recorded(settings, files, found)?)?, said, text, dev))
        })?;
        tell!("{said}");
        let is_held_out = self.dev.is_none() || !is_mostly_in(&dev, &text);
        if !is_held_out {
            tell!("warning: --dev is not held out, for most of it is trained on; leave it out to hold out a part");
        }
        let trainer = if dev.is_empty() || !is_held_out { trainer } else { trainer.with_dev_text(&dev)? };
        Ok((trainer, Texts { text, dev, is_held_out }))
    }
}

fn recorded(settings: &Training, files: &Files, found: Found) -> Result<Training> {
    let mut settings = settings.clone();
    settings.reading = serde_json::to_value(Record { options: files.options.clone(), found })?;
    Ok(settings)
}

/// Judged by up to 40 stretches of 100 bytes.
fn is_mostly_in(dev: &str, text: &str) -> bool {
    let stretch = |start| &dev[dev.floor_char_boundary(start)..dev.floor_char_boundary(start + 100)];
    let stretches: Vec<&str> = (0..dev.len()).step_by((dev.len() / 40).max(100)).map(stretch).collect();
    2 * stretches.iter().filter(|&stretch| text.contains(stretch)).count() > stretches.len()
}

fn described(file: &TextFile) -> String {
    let start: String = file.text.split_whitespace().flat_map(|word| word.chars().chain([' '])).take(40).collect();
    let said = format!("{}; it begins {:?}", file.note(), start.trim_end());
    let Some((first, _)) = file.text.split_once(char::REPLACEMENT_CHARACTER) else { return said };
    let (count, line) = (file.text.matches(char::REPLACEMENT_CHARACTER).count(), 1 + first.matches('\n').count());
    format!(
        "{said}\nwarning: damaged characters: {count}, the first on line {line}; if the file is sound, name its --encoding"
    )
}

/// A book that is read as pairs fails in many ways, none of which names the flag that was left out.
fn with_plain_text_hint(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(transformer_steps::Error::File { .. }) => {
            anyhow::anyhow!(
                "{error}\n(For plain text and not pairs, add --language-model. For labels or answers, see --from.)"
            )
        }
        _ => error,
    }
}
