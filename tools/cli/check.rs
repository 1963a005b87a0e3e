//! `assignment check`: one student's folder, once or at every save.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::counted::Counted;
use super::say;
use crate::classroom::catalogue::{EXERCISES, LAST_DEFAULT_SET};
use crate::classroom::check::judge::Judge;
use crate::classroom::check::toolchain::Toolchain;
use crate::classroom::check::{finale, report};
use crate::classroom::listing;
use crate::classroom::wording::{Phrase, clauses};
use crate::classroom::work::{Work, no_exercise, unasked_notice};
use crate::locale::{Language, t};

#[derive(clap::Args)]
pub struct Check {
    #[arg(default_value = ".")]
    dir: PathBuf,
    #[command(flatten)]
    counted: Counted,
    /// Print Gradescope's results.json
    #[arg(long)]
    json: bool,
    /// Check again whenever a file is saved
    #[arg(long, conflicts_with = "json")]
    watch: bool,
    /// Decides the inputs [default: fresh ones]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The Chinese sentence for the finale
    #[arg(long, value_name = "TEXT", default_value = finale::SENTENCE)]
    translate: String,
}

impl Check {
    /// The student's own, or else the assignment's.
    pub fn language(&self) -> Option<Language> {
        listing::language_of(&self.dir).or_else(|| self.counted.language(Path::new(".")))
    }

    pub fn run(&self) -> Result<()> {
        let assignment = self.counted.read(&self.dir)?;
        let mut work = Work::read(&self.dir, &assignment)?;
        // Whoever checks only some of the sets knows that others are left out.
        if assignment.sets().len() == LAST_DEFAULT_SET {
            work.unasked.iter().for_each(|&set| tell!("{}", unasked_notice(set)));
        }
        let is_empty = |work: &Work| work.sources.exercises.is_empty();
        if is_empty(&work) && work.notes.is_empty() {
            work.notes.push(no_exercise());
        }
        ensure!(
            self.json || !is_empty(&work),
            t!("{name}: {value}", name = self.dir.display(), value = clauses(&work.notes))
        );
        let toolchain = Toolchain::prepare()?;
        if !self.watch {
            ensure!(self.once(&toolchain, &work)?, t!("not every exercise is right yet"));
            return Ok(());
        }
        loop {
            if let Err(error) = self.once(&toolchain, &work) {
                tell!("{}", t!("error: {causes}", causes = format!("{error:#}")));
            }
            tell!("{}\n", t!("Watching {folder}. Ctrl-C stops.", folder = self.dir.display()));
            let checked = work.sources.clone();
            // An editor may remove a file for a moment while it saves.
            while work.sources == checked || is_empty(&work) {
                std::thread::sleep(Duration::from_millis(200));
                work = Work::read(&self.dir, &assignment)?;
            }
        }
    }

    /// Returns whether every exercise is right.
    fn once(&self, toolchain: &Toolchain, work: &Work) -> Result<bool> {
        let (started, assignment) = (Instant::now(), self.counted.read(&self.dir)?);
        let seed = self.seed.unwrap_or_else(|| ndarray_rand::rand::random::<u32>().into());
        let (verdicts, build) = Judge::new(toolchain, &assignment, seed)?.judge(&work.sources)?;
        let again = t!("--seed {seed} repeats these inputs", seed);
        let notes = clauses(work.notes.iter().map(Phrase::text).chain([&*again]));
        let right = || verdicts.iter().filter(|verdict| verdict.fault.is_none());
        if self.json {
            say(report::json(&verdicts, &notes, started.elapsed().as_secs_f64()))?;
        } else {
            say(t!("{report} ({notes})", report = report::text(&verdicts), notes))?;
            let needed = EXERCISES.iter().filter(|exercise| exercise.is_default()).count();
            if right().filter(|verdict| verdict.exercise.is_default()).count() == needed && self.dir.is_dir() {
                let (translation, figure) = finale::translate(toolchain, &build, &self.translate)?;
                figure.save(self.dir.join("finale.svg"))?;
                let told = t!(
                    "The finale. Your functions translate {sentence} as:\n  {translation}\n\
                     Their attention is drawn in finale.svg.",
                    sentence = &self.translate,
                    translation
                );
                say(format!("\n{told}"))?;
            }
        }
        Ok(right().count() == verdicts.len())
    }
}
