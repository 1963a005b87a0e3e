//! `assignment check`: one student's folder, once or at every save.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use transformer_steps::prelude::{Direction, Translator};

use super::counted::Counted;
use super::say;
use crate::classroom::catalogue::{EXERCISES, LAST_DEFAULT_SET};
use crate::classroom::check::build::Build;
use crate::classroom::check::judge::Judge;
use crate::classroom::check::numpy::NumPy;
use crate::classroom::check::runners::Runners;
use crate::classroom::check::{finale, report, run};
use crate::classroom::wording::{Phrase, clauses};
use crate::classroom::work::{Sources, Work, no_exercise, unasked_notice};
use crate::classroom::{edition, listing};
use crate::locale::{Language, t};

#[derive(clap::Args)]
pub struct Check {
    /// The homework folder, a zip of it, or one file of answers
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
    fn is_one_file(&self) -> bool {
        self.dir.is_file() && listing::code_stem(&self.dir.to_string_lossy()).is_some()
    }

    /// Where its settings are looked for, and where the finale is drawn.
    fn folder(&self) -> &Path {
        match self.dir.parent().filter(|_| self.is_one_file()) {
            Some(folder) if folder == Path::new("") => Path::new("."),
            folder => folder.unwrap_or(&self.dir),
        }
    }

    /// The student's own, or else the assignment's.
    pub fn language(&self) -> Option<Language> {
        (if self.is_one_file() { edition::remembered(self.folder()) } else { listing::language_of(&self.dir) })
            .or_else(|| self.counted.language(Path::new(".")))
    }

    pub fn run(&self) -> Result<()> {
        let assignment = self.counted.read(self.folder())?;
        let mut work = Work::read(&self.dir, &assignment)?;
        // Whoever checks only some of the sets knows that others are left out.
        if assignment.sets().len() >= LAST_DEFAULT_SET {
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
        let runners = Runners::default();
        if !self.watch {
            ensure!(self.once(&runners, &work)?, t!("not every exercise is right yet"));
            return Ok(());
        }
        loop {
            if let Err(error) = self.once(&runners, &work) {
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
    fn once(&self, runners: &Runners, work: &Work) -> Result<bool> {
        let (started, assignment) = (Instant::now(), self.counted.read(self.folder())?);
        let seed = self.seed.unwrap_or_else(|| ndarray_rand::rand::random::<u32>().into());
        let (verdicts, build) = Judge::new(runners, &assignment, seed)?.judge(&work.sources)?;
        let again = t!("--seed {seed} repeats these inputs", seed);
        let notes = clauses(work.notes.iter().map(Phrase::text).chain([&*again]));
        let right = || verdicts.iter().filter(|verdict| verdict.fault.is_none());
        if self.json {
            say(report::json(&verdicts, &notes, started.elapsed().as_secs_f64()))?;
        } else {
            say(t!("{report} ({notes})", report = report::text(&verdicts), notes))?;
            let needed = EXERCISES.iter().filter(|exercise| exercise.is_default()).count();
            if right().filter(|verdict| verdict.exercise.is_default()).count() == needed && self.folder().is_dir() {
                self.finale(runners, &work.sources, build)?;
            }
        }
        Ok(right().count() == verdicts.len())
    }

    fn finale(&self, runners: &Runners, sources: &Sources, build: Option<Build>) -> Result<()> {
        let needed = EXERCISES.iter().filter(|exercise| exercise.is_default());
        let in_python =
            needed.clone().filter_map(|exercise| Some((exercise, sources.exercises.get(&exercise.name)?.script()?)));
        let in_python = Vec::from_iter(in_python);
        if (1..needed.count()).contains(&in_python.len()) {
            return say(format!("\n{}", t!("The finale needs the answers to sets 1 to 4 in one language.")));
        }
        let finale =
            finale::translate(&Translator::phrasebook(Direction::ChineseToEnglish)?, &self.translate, |inputs| {
                if !in_python.is_empty() {
                    let numpy = NumPy { python: runners.python()?, modules: &sources.modules };
                    return numpy.run("finale", &in_python, vec![inputs], finale::SECONDS);
                }
                let program = build.as_ref().and_then(|build| build.programs.get("greedy")?.as_ref().ok());
                run::exercise(
                    runners.rust()?,
                    program.context(t!("nothing was built"))?,
                    "finale",
                    [inputs].into_iter(),
                    finale::SECONDS,
                )
            })?;
        finale.notes.iter().for_each(|note| tell!("{note}"));
        finale.figure.save(self.folder().join("finale.svg"))?;
        let told = t!(
            "The finale. Your functions translate {sentence} as:\n  {translation}\n\
             Their attention is drawn in finale.svg.",
            sentence = &self.translate,
            translation = finale.translation
        );
        say(format!("\n{told}"))
    }
}
