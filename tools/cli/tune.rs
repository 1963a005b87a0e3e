//! `train --from`: teaches a pretrained model the user's labels, text or answers.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use transformer_steps::generate::Writer;
use transformer_steps::prelude::{Tokenizer, Trainer, Training};
use transformer_steps::text::{Conversation, Labelled};
use transformer_steps::train::{Task, Trainable, Tuning};

use super::confusion::Confusion;
use super::say;
use super::train::Arguments;
use super::training_data::Texts;

/// With fewer than these, a chat model is also taught its own answers.
const FEW_CONVERSATIONS: usize = 100;

pub fn run(arguments: &Arguments, settings: &Training, tuning: &Tuning) -> Result<()> {
    match tuning.task {
        Task::Classifier => classifier(arguments, settings),
        Task::LanguageModel => language_model(arguments, settings),
        Task::Chat => chat(arguments, settings, &tuning.from),
    }
}

fn classifier(arguments: &Arguments, settings: &Training) -> Result<()> {
    let (rows, dev, settings) = arguments.data.rows(settings, Labelled::read)?;
    let [rows, dev] = match dev {
        Some(mut dev) => {
            // As within one file, another spelling makes no other label.
            let labels = HashSet::<&String>::from_iter(rows.iter().map(|row| &row.label));
            for row in &mut dev {
                let same = labels.iter().find(|label| Labelled::plain(label) == Labelled::plain(&row.label));
                same.inspect(|label| row.label.clone_from(label));
            }
            apart(rows, dev, |row| row.text.clone())
        }
        None => Labelled::split(&rows),
    };
    tell!("{}", counted_labels(&rows));
    tell!("it learns that {:?} is {:?}", beginning(&rows[0].text), rows[0].label);
    let trainer = match arguments.resume {
        true => Trainer::resume_classifier(&arguments.out, &rows, &settings)?,
        false => Trainer::classifier(&rows, &settings)?,
    };
    warn_of_another_language(&trainer.kept().tokenizer, &rows);
    let trainer = trained(arguments, trainer.with_dev_rows(&dev)?, [rows.len(), dev.len()], "rows")?;
    let confusion = Confusion::of(&trainer.kept(), &rows, &dev)?;
    if confusion.accuracies().is_some_and(|[accuracy, guessing]| accuracy <= guessing) {
        tell!(
            "warning: it does no better than guessing; give it more rows or more --epochs, or another --learning-rate"
        );
    }
    arguments.report(&trainer, with_counts(&trainer, confusion.json()), "")?;
    confusion.text().filter(|_| !arguments.json).map_or(Ok(()), say)
}

fn chat(arguments: &Arguments, saved: &Training, from: &Path) -> Result<()> {
    let (rows, dev, mut settings) = arguments.data.rows(saved, Conversation::read)?;
    let [mut rows, dev] = match dev {
        Some(dev) => apart(rows, dev, |row| format!("{row:?}")),
        None => Conversation::split(&rows),
    };
    if let [.., question, answer] = &rows[0].0[..] {
        tell!("it learns to answer {:?} with {:?}", beginning(&question.content), beginning(&answer.content));
    }
    let (own, mut reminders) =
        (rows.len(), Vec::<Conversation>::deserialize(&saved.reading["reminders"]).unwrap_or_default());
    if own < FEW_CONVERSATIONS && !arguments.resume && !arguments.no_reminders {
        reminders = Writer::load(from)?.reminders()?;
        reminders.retain(|reminder| rows.iter().all(|row| row.question() != reminder.question()));
    }
    if let count @ 1.. = reminders.len() {
        tell!(
            "{count} of its own answers to everyday questions remind it of what it knows; --no-reminders leaves them out"
        );
    }
    settings.reading["reminders"] = json!(reminders);
    rows.extend(reminders);
    let trainer = match arguments.resume {
        true => Trainer::resume_chat(&arguments.out, &rows, &settings)?,
        false => Trainer::chat(&rows, &settings)?,
    };
    report_losses(arguments, &trained(arguments, trainer.with_dev_chats(&dev)?, [own, dev.len()], "conversations")?)
}

fn language_model(arguments: &Arguments, settings: &Training) -> Result<()> {
    let (trainer, Texts { text, dev, is_held_out }) = arguments.text(settings)?;
    let sizes = [text.chars().count(), if is_held_out { dev.chars().count() } else { 0 }];
    report_losses(arguments, &trained(arguments, trainer, sizes, "characters")?)
}

fn warn_of_another_language(tokenizer: &Tokenizer, rows: &[Labelled]) {
    let sample = Vec::from_iter(rows.iter().step_by(rows.len().div_ceil(100)));
    let unknown = sample.iter().filter_map(|row| tokenizer.encode(&row.text).ok()?.unknown.into_iter().next());
    let unknown = Vec::from_iter(unknown);
    if 2 * unknown.len() > sample.len() {
        let some = unknown[..unknown.len().min(5)].join(" ");
        tell!(
            "warning: most texts have words that this model does not know, such as {some}; start from one that knows their language"
        );
    }
}

/// A misspelt label shows here, as one with a single row.
fn counted_labels(rows: &[Labelled]) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    rows.iter().for_each(|row| *counts.entry(&row.label).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| count);
    let shown = Vec::from_iter(counts.iter().take(20).map(|(label, count)| format!("{:?} {count}", beginning(label))));
    format!(
        "rows to learn from, for the rarest labels first: {}{}",
        shown.join(", "),
        if counts.len() > 20 { " …" } else { "" }
    )
}

/// Leaves out of `dev` what is trained on.
fn apart<T>(rows: Vec<T>, mut dev: Vec<T>, key: impl Fn(&T) -> String) -> [Vec<T>; 2] {
    let (trained_on, all) = (HashSet::<String>::from_iter(rows.iter().map(&key)), dev.len());
    dev.retain(|row| !trained_on.contains(&key(row)));
    if let seen @ 1.. = all - dev.len() {
        tell!("warning: {seen} of --dev's {all} rows are not held out, for they are trained on; its figures omit them");
    }
    [rows, dev]
}

fn beginning(text: &str) -> String {
    text.chars().take(60).chain(text.chars().nth(60).map(|_| '…')).collect()
}

fn trained<T: Trainable>(
    arguments: &Arguments,
    trainer: Trainer<T>,
    sizes: [usize; 2],
    unit: &str,
) -> Result<Trainer<T>> {
    let mut trainer = arguments.claim(trainer)?;
    let ([all, trained], [size, held_out]) = (trainer.parameters(), sizes);
    trainer.notes().iter().for_each(|note| tell!("warning: {note}"));
    tell!("training {trained} of {all} parameters on {size} {unit}, with {held_out} held out");
    if held_out == 0 {
        tell!("note: with nothing held out, nothing measures what it learns; --dev FILE gives it something");
    }
    arguments.train(&mut trainer)?;
    if let epochs @ ..0.995 = trainer.progress().epochs {
        tell!("note: the time allowed for {:.0}% of the {unit}; --epochs 1 goes through them all", 100.0 * epochs);
    }
    Ok(trainer)
}

fn report_losses(arguments: &Arguments, trainer: &Trainer<Writer>) -> Result<()> {
    let (before, after) = (trainer.history().dev_loss_before, trainer.dev_loss()?);
    if before.is_some() && after > before {
        tell!(
            "warning: the held-out loss is higher than before training; try fewer --epochs, or a lower --learning-rate"
        );
    }
    let was = before.map_or(String::new(), |before| format!(", from {before:.3}"));
    let said = after.map_or(String::new(), |after| format!(", held-out loss {after:.3}{was}"));
    arguments.report(trainer, with_counts(trainer, json!({"dev_loss_before": before, "dev_loss": after})), &said)
}

fn with_counts(trainer: &Trainer<impl Trainable>, mut result: Value) -> Value {
    let ([all, trained], end) = (trainer.parameters(), trainer.progress());
    (result["parameters"], result["trained_parameters"]) = (all.into(), trained.into());
    result["tokens_per_second"] = (end.tokens as f64 / end.seconds).into();
    result
}
