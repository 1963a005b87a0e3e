//! `assignment`: for students, and for their teacher.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::{from_one_to, say};
use crate::classroom::assignment::{Assignment, SETTINGS};
use crate::classroom::judge::{Judge, Toolchain};
use crate::classroom::roster::{self, Student};
use crate::classroom::submissions::{self, Submission};
use crate::classroom::{catalogue, finale, gradebook, gradescope, report, worksheet};

/// Exercises that name the student's mistake, and grading for a whole class
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a crate of exercises, or add a set to one. No file is replaced
    New {
        dir: PathBuf,
        /// 1 attention, 2 width and depth, 3 the paper's parts, 4 learning [default: all]
        #[arg(long, alias = "sets", value_name = "N", value_delimiter = ',', value_parser = from_one_to(4))]
        set: Vec<usize>,
    },
    /// Check the exercises, and name each mistake. Exits with 1 unless all are right
    Check(Check),
    /// Give a hint for one exercise
    Hint {
        name: String,
        /// Give the hints up to this one
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = from_one_to(99))]
        stage: usize,
    },
    /// Grade a class. Submissions run as code: use a container or a throw-away account
    Grade {
        /// A folder or zip that holds a folder or zip for each student
        submissions: PathBuf,
        #[command(flatten)]
        class: Class,
        /// Decides the inputs
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
    },
    /// Write printable problems with different numbers for each student, and a key
    Worksheet {
        #[command(flatten)]
        class: Class,
        /// Mixed into every student's numbers [default: a new one, saved with the key]
        #[arg(long, value_name = "TEXT")]
        secret: Option<String>,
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

#[derive(clap::Args)]
struct Counted {
    /// The assignment.toml, or its folder, that says which exercises count and for how many points
    #[arg(long, value_name = "FILE")]
    assignment: Option<PathBuf>,
    /// Count these sets, with their usual points
    #[arg(long, alias = "sets", value_name = "N", value_delimiter = ',', value_parser = from_one_to(4), conflicts_with = "assignment")]
    set: Vec<usize>,
}

impl Counted {
    /// Without either option: the settings in `folder` if it has them, or else every set.
    fn read(&self, folder: &Path) -> Result<Assignment> {
        let nearby = Some(folder.join(SETTINGS)).filter(|path| self.set.is_empty() && path.exists());
        self.assignment
            .clone()
            .or(nearby)
            .map_or_else(|| Ok(Assignment::of_sets(&self.set)), |path| Assignment::read(&path))
    }
}

#[derive(clap::Args)]
struct Class {
    #[command(flatten)]
    counted: Counted,
    /// The class list: a name on each line, or a CSV with name and id columns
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
    /// `result` is the file that marks an earlier run, which a teacher may have edited since.
    fn read(&self, result: &str) -> Result<(Assignment, Vec<Student>)> {
        let earlier = self.out.join(result);
        ensure!(
            self.overwrite || !earlier.exists(),
            "{} exists; choose another folder, or pass --overwrite",
            earlier.display()
        );
        Ok((
            self.counted.read(Path::new("."))?,
            self.roster.as_deref().map(roster::read).transpose()?.unwrap_or_default(),
        ))
    }
}

#[derive(clap::Args)]
struct Check {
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

pub fn run(arguments: Arguments) -> Result<()> {
    match arguments.command {
        Command::New { dir, set } => {
            let written = Assignment::of_sets(&set).hand_out(&dir)?;
            say(format!("wrote {written} files and replaced none; begin with {}", dir.join("README.md").display()))
        }
        Command::Check(check) => check.run(),
        Command::Hint { name, stage } => hint(&name, stage),
        Command::Grade { submissions, class, seed } => {
            let (assignment, roster) = class.read(gradebook::GRADEBOOK)?;
            let work = submissions::all(&submissions)?;
            ensure!(!work.is_empty(), "{} holds no submissions", submissions.display());
            eprintln!(
                "Grading sets {:?}. Submissions run as code, with your rights: use a container or a throw-away account.",
                assignment.sets()
            );
            let toolchain = Toolchain::prepare()?;
            say(gradebook::grade(
                &Judge::new(&toolchain, &assignment, seed)?,
                &assignment,
                &roster::assign(&roster, work),
                &class.out,
            )?)
        }
        Command::Worksheet { class, secret } => worksheets(&class, secret),
        Command::Gradescope { counted, out } => {
            gradescope::write(&counted.read(Path::new("."))?, &out)?;
            say(format!("upload {} as the assignment's autograder", out.display()))
        }
        Command::Prepare => Toolchain::prepare().and_then(|_| say("the checker is ready")),
    }
}

fn hint(name: &str, stage: usize) -> Result<()> {
    let exercise = catalogue::find(name.trim_start_matches("src/").trim_end_matches(".rs"))?;
    let count = exercise.hints.len();
    (1..=stage).zip(&exercise.hints).try_for_each(|(number, hint)| say(format!("Hint {number} of {count}: {hint}")))?;
    say(if stage < count {
        format!("For the next, add --stage {}.", stage + 1)
    } else {
        format!("Notebook {} teaches this.", exercise.notebook)
    })
}

fn worksheets(class: &Class, secret: Option<String>) -> Result<()> {
    let (assignment, mut students) = class.read("key/key.html")?;
    if students.is_empty() {
        students.push(Student { name: "_".repeat(24), id: String::new() });
    }
    let write = |name: &str, text: String| {
        let path = class.out.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| fs::write(&path, text))
            .with_context(|| path.display().to_string())
    };
    let secret = secret.map_or_else(
        || {
            let secret = format!("{:032x}", ndarray_rand::rand::random::<u128>());
            write("key/secret.txt", secret.clone()).map(|()| secret)
        },
        Ok,
    )?;
    let (mut sheets, mut keys) = (Vec::new(), Vec::new());
    for (number, student) in (1..).zip(&students) {
        let [sheet, key] = worksheet::sheet(student, &secret, &assignment.sets())?;
        write(
            &format!("sheets/{}.html", student.file_stem(number)),
            worksheet::page("Worksheet", std::slice::from_ref(&sheet)),
        )?;
        sheets.push(sheet);
        keys.push(key);
    }
    write("print-all.html", worksheet::page("Worksheets", &sheets))?;
    write("key/key.html", worksheet::page("Key", &keys))?;
    say(format!(
        "the worksheets ({}) are in {}: print print-all.html, and keep key/ to yourself",
        students.len(),
        class.out.display()
    ))
}

impl Check {
    fn run(&self) -> Result<()> {
        let mut work = submissions::one(&self.dir)?;
        ensure!(self.json || !work.sources.is_empty(), "{}: {}", self.dir.display(), work.notes.join("; "));
        let toolchain = Toolchain::prepare()?;
        if !self.watch {
            ensure!(self.once(&toolchain, &work)?, "not every exercise is right yet");
            return Ok(());
        }
        loop {
            if let Err(error) = self.once(&toolchain, &work) {
                eprintln!("error: {error:#}");
            }
            eprintln!("Watching {}. Ctrl-C stops.\n", self.dir.display());
            let checked = work.sources.clone();
            // An editor may remove a file for a moment while it saves.
            while work.sources == checked || work.sources.is_empty() {
                std::thread::sleep(Duration::from_millis(200));
                work = submissions::one(&self.dir)?;
            }
        }
    }

    /// Returns whether every exercise is right.
    fn once(&self, toolchain: &Toolchain, work: &Submission) -> Result<bool> {
        let (started, assignment) = (Instant::now(), self.counted.read(&self.dir)?);
        let seed = self.seed.unwrap_or_else(|| ndarray_rand::rand::random::<u32>().into());
        let (verdicts, build) = Judge::new(toolchain, &assignment, seed)?.judge(&work.sources)?;
        let notes = [work.notes.clone(), vec![format!("--seed {seed} repeats these inputs")]].concat().join("; ");
        let right = verdicts.iter().filter(|verdict| verdict.fault.is_none()).count();
        if self.json {
            say(report::json(&verdicts, &notes, started.elapsed().as_secs_f64()))?;
        } else {
            say(format!("{} ({notes})", report::text(&verdicts)))?;
            if right == catalogue::EXERCISES.len() && self.dir.is_dir() {
                let (translation, figure) = finale::translate(&build, &self.translate)?;
                figure.save(self.dir.join("finale.svg"))?;
                say(format!(
                    "\nThe finale. Your functions translate {} as:\n  {translation}\nTheir attention is drawn in finale.svg.",
                    self.translate
                ))?;
            }
        }
        Ok(right == verdicts.len())
    }
}
