//! `assignment`: for students, and for their teacher.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use chrono::NaiveDateTime;

use super::check::Check;
use super::counted::Counted;
use super::{from_one_to, say};
use crate::classroom::answer::Dialect;
use crate::classroom::assignment::{self, Assignment};
use crate::classroom::catalogue::{SETS, THE_SETS};
use crate::classroom::check::judge::Judge;
use crate::classroom::check::runners::Runners;
use crate::classroom::check::stored::stored;
use crate::classroom::class::import::{Column, IMPORT};
use crate::classroom::class::roster::{Roster, Student};
use crate::classroom::class::{dates, entries, export, gradebook};
use crate::classroom::work::unasked_notice;
use crate::classroom::{edition, gradescope, hand_out, pattern, worksheet};
use crate::locale::{Language, t};

/// Exercises that name the student's mistake, and grading for a whole class
#[derive(clap::Args)]
#[command(after_help = format!("The sets: {THE_SETS}.\nSets 5 and 6 are given and marked only when they are named, as in `new DIR --set 5`."))]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// The language: en, or zh for 简体中文. `new` stores it in the folder [default: the homework folder's, or else en]
    #[arg(long, global = true, value_name = "en|zh")]
    language: Option<Language>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a folder of exercises, or add a set to one. No file is replaced
    New {
        dir: PathBuf,
        #[arg(help = format!("{THE_SETS} [default: 1,2,3,4]"))]
        #[arg(long, alias = "sets", value_name = "N", value_delimiter = ',', value_parser = from_one_to(SETS.len()))]
        set: Vec<usize>,
        /// Hand out a teacher's assignment, with its points and its own exercises but not their solutions
        #[arg(long, value_name = "FILE", conflicts_with = "set")]
        assignment: Option<PathBuf>,
        /// For answers in Python, with NumPy, and not in Rust [default: as the folder has them]
        #[arg(long)]
        python: bool,
    },
    /// Check the exercises, and name each mistake. Exits with 1 unless all are right
    Check(Check),
    /// Give a hint for one exercise
    Hint {
        name: String,
        /// Give the hints up to this one
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = from_one_to(99))]
        stage: usize,
        /// The homework folder, for an exercise of your teacher's own
        #[arg(long, value_name = "DIR", default_value = ".")]
        assignment: PathBuf,
        /// For an answer in NumPy [default: as the folder has them]
        #[arg(long)]
        python: bool,
    },
    /// Grade a class. Each submission is confined: it has no network, and none of your files
    Grade(Grade),
    /// Write printable problems with different numbers for each student, and a key
    Worksheet {
        #[command(flatten)]
        class: Class,
        /// Mixed into every student's numbers [default: the one saved with the key, or else a new one]
        #[arg(long, value_name = "TEXT")]
        secret: Option<String>,
        /// Show the bug to find in NumPy [default: as the assignment's folder has its answers]
        #[arg(long)]
        python: bool,
    },
    /// Write an autograder for Gradescope
    Gradescope {
        #[command(flatten)]
        counted: Counted,
        /// The zip to write
        #[arg(long, value_name = "FILE", default_value = "autograder.zip")]
        out: PathBuf,
    },
    /// Build the checker now, so that checking needs no network later
    Prepare,
}

impl Command {
    /// That of the homework folder which it works on.
    fn language(&self) -> Option<Language> {
        let here = Path::new(".");
        match self {
            Self::New { dir, assignment, .. } => {
                edition::remembered(dir).or_else(|| edition::remembered(assignment.as_ref()?))
            }
            Self::Check(check) => check.language(),
            Self::Hint { assignment, .. } => edition::remembered(assignment),
            Self::Grade(Grade { class, .. }) | Self::Worksheet { class, .. } => class.counted.language(here),
            Self::Gradescope { counted, .. } => counted.language(here),
            Self::Prepare => edition::remembered(here),
        }
    }
}

#[derive(clap::Args)]
struct Class {
    #[command(flatten)]
    counted: Counted,
    /// The class list: a name on each line, a CSV with name and id columns, or a platform's own
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace earlier results in DIR
    #[arg(long)]
    overwrite: bool,
}

impl Class {
    fn read(&self) -> Result<(Assignment, Option<Roster>)> {
        Ok((self.counted.read(Path::new("."))?, self.roster.as_deref().map(Roster::read).transpose()?))
    }

    /// The files of an earlier run, which a teacher may have edited since: these, and one for each student in `folder`.
    fn earlier(&self, results: &[&str], folder: &str) -> Result<Vec<PathBuf>> {
        let files = std::fs::read_dir(self.out.join(folder)).into_iter().flatten().flatten();
        let names = files.filter_map(|file| file.file_name().into_string().ok());
        let names = Vec::from_iter(
            names.filter(|name| pattern!(r"^[0-9]{3,}-[\p{Alphabetic}\p{N}_]*\.(?:txt|html)$").is_match(name)),
        );
        // `001-Ann_edited.txt` beside `001-Ann.txt` is the teacher's own.
        let is_copy =
            |name: &str| names.iter().any(|ours| name.starts_with(&ours.replace(".txt", "_").replace(".html", "_")));
        let ours = names.iter().filter(|name| !is_copy(name));
        let results = results.iter().map(|result| self.out.join(result)).filter(|path| path.exists());
        let earlier = Vec::from_iter(results.chain(ours.map(|name| self.out.join(folder).join(name))));
        let roster = self.roster.as_ref().and_then(|roster| roster.canonicalize().ok());
        for path in &earlier {
            let place = path.display();
            ensure!(self.overwrite, t!("{place} exists; choose another folder, or pass --overwrite", place));
            ensure!(
                roster.is_none() || path.canonicalize().ok() != roster,
                t!("{place} is the roster, and would be replaced; choose another folder", place)
            );
        }
        Ok(earlier)
    }
}

#[derive(clap::Args)]
struct Grade {
    /// A platform's export, or any folder or zip that holds each student's work under their name or id
    submissions: PathBuf,
    #[command(flatten)]
    class: Class,
    /// Flag work that came in after this, such as "2026-03-01 23:59". No mark changes
    #[arg(long, value_name = "TIME", value_parser = dates::last_second_of)]
    due: Option<NaiveDateTime>,
    /// The roster's column that gets the marks in import.csv [default: Moodle's Grade, or a new one]
    #[arg(long, value_name = "HEADING", requires = "roster")]
    column: Option<String>,
    /// What that column is out of, if the roster does not say. The marks are scaled to it
    #[arg(long, value_name = "POINTS", requires = "roster", value_parser = points)]
    out_of: Option<f64>,
    /// Adds this seed's inputs to those that `check` always has
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Run the submissions with all your rights. Only for a container or a throw-away account
    #[arg(long)]
    unconfined: bool,
}

fn points(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|points| (0.01..=1e6).contains(points)).ok_or("it must be a number from 0.01 to 1000000")
}

pub fn run(arguments: Arguments) -> Result<()> {
    arguments.language.or_else(|| arguments.command.language()).unwrap_or_default().choose();
    match arguments.command {
        Command::New { dir, set, assignment, python } => {
            let assignment =
                assignment.map_or_else(|| Ok(Assignment::of_sets(&set)), |path| Assignment::read(&path))?;
            let written = assignment.hand_out(&dir, dialect(&dir, python), stored(&assignment, None)?)?;
            if edition::remember(&dir)? {
                let note = t!("note: the folder is now in English. The files that it had stay as they were; delete a \
                    handout or an untouched starter and run this again to get it in English");
                tell!("{note}");
            }
            let readme = dir.join("README.md");
            say(t!("wrote {written} files and replaced none; begin with {readme}", written, readme = readme.display()))
        }
        Command::Check(check) => check.run(),
        Command::Hint { name, stage, assignment, python } => {
            hint(&assignment, &name, stage, dialect(&assignment, python))
        }
        Command::Grade(grade) => grade.run(),
        Command::Worksheet { class, secret, python } => {
            worksheets(&class, secret, dialect(class.counted.folder(), python))
        }
        Command::Gradescope { counted, out } => {
            let assignment = counted.read(Path::new("."))?;
            gradescope::write(&assignment, &stored(&assignment, Some(0))?, &out)?;
            say(t!("upload {file} as the assignment's autograder", file = out.display()))
        }
        Command::Prepare => {
            Runners::default().prepare(dialect(Path::new("."), false))?;
            say(t!("the checker is ready"))
        }
    }
}

fn dialect(folder: &Path, python: bool) -> Dialect {
    if python { Dialect::Python } else { hand_out::dialect_of(folder) }
}

fn hint(folder: &Path, name: &str, stage: usize, dialect: Dialect) -> Result<()> {
    let exercise = assignment::find(folder, name.trim_start_matches("src/").trim_end_matches(".rs"))?;
    let count = exercise.hints.len();
    for (number, hint) in (1..=stage).zip(exercise.hints(dialect)) {
        say(t!("Hint {number} of {count}: {hint}", number, count, hint))?;
    }
    match () {
        () if stage < count => say(t!("For the next, add --stage {next}.", next = stage + 1)),
        () if exercise.own.is_none() => say(t!("Notebook {notebook} teaches this.", notebook = &exercise.notebook)),
        () if count == 0 => say(t!("This exercise has no hints.")),
        () => Ok(()),
    }
}

fn worksheets(class: &Class, secret: Option<String>, dialect: Dialect) -> Result<()> {
    let earlier = class.earlier(&[worksheet::KEY, worksheet::ALL], "sheets")?;
    let (assignment, roster) = class.read()?;
    ensure!(
        !assignment.sets().is_empty(),
        t!("worksheets are for the course's sets, and this assignment has none; pass --set")
    );
    let students =
        roster.map_or_else(|| vec![Student { name: "_".repeat(24), ..Student::default() }], |roster| roster.students);
    worksheet::write(&students, &assignment.sets(), dialect, secret, &class.out, &earlier)?;
    let (count, folder) = (students.len(), class.out.display());
    say(t!("the worksheets ({count}) are in {folder}: print print-all.html, and keep key/ to yourself", count, folder))
}

impl Grade {
    fn run(&self) -> Result<()> {
        let earlier = self.class.earlier(&["gradebook.csv", IMPORT, "received.csv", "mistakes.csv"], "feedback")?;
        let (assignment, roster) = self.class.read()?;
        let column =
            roster.as_ref().map(|roster| Column::choose(roster, self.column.as_deref(), self.out_of, &assignment));
        let column = column.transpose()?;
        let students = roster.as_ref().map_or(&[][..], |roster| &roster.students);
        let pieces = export::read(&self.submissions, students, &assignment)?;
        let runners = if self.unconfined { Runners::default() } else { Runners::confined() };
        tell!("{}", t!("Grading {count} exercises.", count = assignment.0.len()));
        let judge = Judge::new(&runners, &assignment, self.seed)?;
        let unasked: BTreeSet<usize> = pieces.iter().flat_map(|piece| &piece.work.unasked).copied().collect();
        let entries = entries::gather(students, pieces, &assignment, self.due);
        say(gradebook::grade(&judge, &assignment, entries, column, &self.class.out, &earlier)?)?;
        unasked.into_iter().for_each(|set| tell!("{}", unasked_notice(set)));
        Ok(())
    }
}
