//! Lesson 12: a smaller run than the lesson's, a few steps at a time.

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use transformer_steps::prelude::*;

use crate::{input, playground, views};

const STEPS: u64 = 900;
/// The held-out pairs on which the heads are compared.
const ALIGNED_PAIRS: usize = 30;
const SOURCE: &str = "玛丽明天会在公园打网球。";
const TARGET: &str = "Mary will play tennis in the park tomorrow.";

#[derive(Deserialize)]
pub struct Question {
    step: u64,
    text: String,
}

pub struct Run {
    book: Phrasebook,
    trainer: Trainer,
}

impl Run {
    fn new() -> Result<Self> {
        let book = Phrasebook::generate(Direction::ChineseToEnglish);
        // A browser lends one core, and its vector instructions are narrow.
        let mut settings = Training::phrasebook();
        settings.config = settings.config.sized(48, 4, 1);
        (settings.config.hidden, settings.config.dropout) = (96, 0.0);
        (settings.length, settings.batch, settings.learning_rate) = (Length::Steps(STEPS), 32, 0.01);
        Ok(Self { trainer: Trainer::new(&book.train, &settings)?, book })
    }
}

pub fn answer(question: &Question, run: &mut Option<Run>) -> Result<Value> {
    input::check_words(&question.text)?;
    let Run { book, trainer } = match run.take_if(|run| run.trainer.progress().step <= question.step) {
        Some(going) => run.insert(going),
        None => run.insert(Run::new()?),
    };
    while trainer.progress().step < question.step && trainer.step()?.is_some() {}

    let (translator, progress, kind) = (trainer.translator(), trainer.progress(), AttentionKind::Cross);
    let (_, mut translation) = playground::translated(translator, &question.text, &[])?;
    // An untrained model babbles on, which needs no note.
    translation.cut_short = false;
    let target = (question.text == SOURCE).then_some(TARGET);
    let mut short = Decoding::greedy();
    short.max_tokens = Some(14);
    let seen = translator.explain_with(&question.text, target, &short)?;
    let (aligner, agreement) = translator.alignment_agreement(&book.test[..ALIGNED_PAIRS])?[0];
    let alphas = translator.model.heads(kind).into_iter().map(|head| Ok(views::matrix(&seen.head(head)?.alpha)));
    let mut held_out = book.test_corpus();
    held_out.pairs.truncate(200);
    let exact = (progress.done >= 1.0).then(|| translator.exact_share(&held_out, &Decoding::greedy())).transpose()?;
    let answer = json!({
        "step": progress.step, "steps": STEPS, "weights": translator.model.parameter_count(),
        "losses": trainer.history().records.iter().map(|record| (record.step, record.loss)).collect::<Vec<_>>(),
        "target": target, "translation": translation.text,
        "kind": views::kind(&seen.keys(kind), &seen.queries(kind), &[]), "alphas": alphas.collect::<Result<Vec<_>>>()?,
        "aligner": aligner.head, "agreement": agreement, "exact": exact, "heldOut": held_out.pairs.len(),
    });
    Ok(playground::with_notes(&translation, answer))
}
