//! Runs a trainer with a progress bar in a terminal, or whole lines in a pipe.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use transformer_steps::train::{Trainable, Trainer};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on Ctrl-C ends training after the step in hand. A second one ends the program.
pub fn begin(trainer: &mut Trainer<impl Trainable>, out: &Path) -> Result<()> {
    if let Some(own) = trainer.folder().filter(|&own| own != out) {
        tell!(
            "the model in {} stays until this run, which is saved in {}, has ended well",
            out.display(),
            own.display()
        );
    }
    trainer.take_set_aside().inspect(|aside| tell!("the unfinished run that was there is kept in {}", aside.display()));
    Ok(ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(1);
        }
    })?)
}

pub fn end(trainer: &mut Trainer<impl Trainable>) -> Result<()> {
    if !trainer.beats_guessing()? {
        tell!(
            "note: so few steps only try the command out, and the model is no better than guessing; train for longer"
        );
    }
    trainer.take_set_aside().inspect(|aside| {
        tell!("the old model may be the better one, or the base of a LoRA, and is kept in {}", aside.display())
    });
    Ok(())
}

/// Trains until this share of the run is done. Returns false if it was interrupted.
pub fn train_until(trainer: &mut Trainer<impl Trainable>, done: f64) -> Result<bool> {
    let bar = ProgressBar::new(1000).with_style(ProgressStyle::with_template("{bar:20} {wide_msg}")?);
    let mut printed = Instant::now();
    while trainer.progress().done < done && !INTERRUPTED.load(Ordering::Relaxed) {
        let Some(progress) = trainer.step()? else { break };
        bar.set_position((1000.0 * progress.done) as u64);
        bar.set_message(progress.to_string());
        let is_news = progress.dev_loss.is_some() || progress.done >= 1.0;
        if is_news || (bar.is_hidden() && printed.elapsed().as_secs() >= 10) {
            bar.suspend(|| tell!("{progress}"));
            printed = Instant::now();
        }
    }
    bar.finish_and_clear();
    Ok(trainer.progress().done >= done)
}
