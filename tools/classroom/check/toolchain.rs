//! What is built once and kept: ndarray, the harness, and a program for each known mistake.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::confinement::{Confinement, Stage};
use crate::classroom::catalogue::{EXERCISES, Exercise, LAST_DEFAULT_SET, SETS, file};
use crate::classroom::code::arguments;
use crate::locale::t;

const MANIFEST: &str = r#"[package]
name = "harness"
version = "0.1.0"
edition = "2024"

[workspace]

[dependencies]
ndarray = "0.17.2"

# Unoptimised, a student's build reuses the generic code that the harness has already compiled.
[profile.dev]
debug = false
incremental = false

[profile.dev.package.matrixmultiply]
opt-level = 3
"#;

/// Cargo's report of what it built, and where. It is written last, so it also marks a whole build.
const REPORT: &str = "artifacts.json";

/// One line of that report.
#[derive(Deserialize)]
struct Artifact {
    target: Target,
    filenames: Vec<PathBuf>,
    executable: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
}

pub struct Toolchain {
    /// The compiler that built the libraries, whatever rustup would choose in a student's folder.
    rustc: PathBuf,
    sysroot: PathBuf,
    artifacts: Vec<Artifact>,
    confinement: Option<Confinement>,
}

impl Toolchain {
    pub fn prepare() -> Result<Self> {
        let sysroot = Command::new("rustc").args(["--print", "sysroot"]).output();
        let sysroot = sysroot
            .ok()
            .filter(|output| output.status.success())
            .context(t!("rustc is not on the PATH; install Rust from https://rustup.rs"))?;
        let sysroot = PathBuf::from(String::from_utf8(sysroot.stdout)?.trim());
        let rustc = sysroot.join("bin/rustc");
        let files = sources();
        let version = Command::new(&rustc).arg("-vV").output()?.stdout;
        let stamp = crc32fast::hash(&[version, format!("{files:?}").into_bytes()].concat());
        let folder = crate::home::folder()?.join(format!("checker-{stamp:08x}"));
        let artifacts = built_in(&folder).map_or_else(|| build(&folder, &rustc, &files), Ok);
        Ok(Self {
            rustc,
            sysroot,
            artifacts: artifacts.with_context(|| t!("building the checker in {folder}", folder = folder.display()))?,
            confinement: None,
        })
    }

    /// From now on, all that it compiles and runs is confined.
    pub fn confined(self) -> Result<Self> {
        Ok(Self { confinement: Some(Confinement::new(&self.sysroot)?.with_linker()?), ..self })
    }

    /// The program that has made mistake number `index` of every exercise.
    pub fn mistaken(&self, index: usize) -> Result<&Path> {
        let name = format!("mistakes-{index}");
        let artifact = self.artifacts.iter().find(|artifact| artifact.target.name == name);
        artifact.and_then(|artifact| artifact.executable.as_deref()).with_context(|| t!("cargo built no {name}", name))
    }

    /// rustc, with the harness and ndarray and no other crate, to work in `scratch`.
    pub fn rustc(&self, scratch: &Path) -> Result<Command> {
        let mut command = with_capped_memory(&self.rustc);
        command.args(["--edition=2024", "--cap-lints=allow", "-Ccodegen-units=4"]);
        let mut folders = BTreeSet::new();
        for Artifact { target: Target { name }, filenames, .. } in &self.artifacts {
            folders.extend(filenames.iter().filter_map(|file| file.parent()));
            for file in filenames.iter().filter(|_| name == "harness" || name == "ndarray") {
                command.arg("--extern").arg(format!("{name}={}", file.display()));
            }
        }
        command.args(folders.iter().map(|folder| format!("-Ldependency={}", folder.display())));
        self.wrap(command, Stage::Compiling, scratch, &Vec::from_iter(folders))
    }

    /// A program that was built with it, to work in `scratch`.
    pub fn program(&self, program: &Path, scratch: &Path) -> Result<Command> {
        let mut command = with_capped_memory(program);
        command.env_clear().envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
        self.wrap(command, Stage::Running, scratch, &[program])
    }

    fn wrap(&self, command: Command, stage: Stage, scratch: &Path, own: &[&Path]) -> Result<Command> {
        match &self.confinement {
            Some(confinement) => confinement.wrap(&command, stage, scratch, own),
            None => Ok(command),
        }
    }
}

/// A constant can make the compiler itself eat memory, and an answer's threads get theirs past the harness's count.
fn with_capped_memory(program: &Path) -> Command {
    if !cfg!(target_os = "linux") {
        return Command::new(program);
    }
    let mut command = Command::new("/bin/sh");
    command.args(["-c", "ulimit -d 2000000 2>/dev/null; exec \"$0\" \"$@\""]).arg(program);
    command
}

/// What an earlier build left in `folder`, unless some of it has been moved or deleted since.
fn built_in(folder: &Path) -> Option<Vec<Artifact>> {
    let report = fs::read_to_string(folder.join(REPORT)).ok()?;
    let artifacts: Vec<Artifact> = report.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let present = artifacts.iter().flat_map(|artifact| &artifact.filenames).all(|file| file.exists());
    (present && report.contains("build-finished")).then_some(artifacts)
}

fn build(folder: &Path, rustc: &Path, files: &[(String, String)]) -> Result<Vec<Artifact>> {
    fs::create_dir_all(folder.join("src/solutions"))?;
    let lock = File::create(folder.join("lock"))?;
    lock.lock()?;
    if let Some(artifacts) = built_in(folder) {
        return Ok(artifacts);
    }
    tell!("{}", t!("Building the checker (once; under a minute)."));
    files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
    let cargo = |offline: &[&str]| {
        let mut command = Command::new("cargo");
        command.args(["build", "--quiet", "--message-format=json-render-diagnostics", "--target-dir", "target"]);
        // Not the user's own build folder: it may be cleaned on a day when there is no network.
        command.env("CARGO_BUILD_BUILD_DIR", "target").env("RUSTC", rustc).args(offline).current_dir(folder).output()
    };
    let mut built = cargo(&["--offline"])?;
    if !built.status.success() {
        built = cargo(&[])?;
    }
    let said = String::from_utf8_lossy(&built.stderr);
    ensure!(built.status.success(), t!("cargo failed; it needs a network once, for ndarray\n{said}", said));
    fs::write(folder.join(REPORT), built.stdout)?;
    built_in(folder).context(t!("cargo did not leave the files that it reported"))
}

/// The crate root that hands these exercises' modules to the harness.
pub fn main_file<'a>(modules: impl Iterator<Item = (&'a Exercise, String)>) -> String {
    let (mut declarations, mut fields, mut own) = (String::new(), String::new(), String::new());
    // Stored homework may have a function of its own with a later set's name, which ours would clash with.
    let mut last = LAST_DEFAULT_SET;
    for (exercise @ Exercise { name, own: material, .. }, declaration) in modules {
        last = last.max(exercise.last_set_in_reach());
        declarations += &format!("{declaration}\n");
        match material {
            Some(_) => own += &format!("({name:?}, {name}::checked), "),
            None => fields += &format!("{name}: Some({name}::checked), "),
        }
    }
    format!(
        "#![allow(warnings)]\npub use harness::up_to_set_{last}::*;\n{declarations}fn main() {{ harness::run(Student {{ {fields}own: &[{own}], ..Default::default() }}) }}\n"
    )
}

/// Goes after a student's code, so that a changed signature is an error in that file.
pub fn entry_point(exercise: &Exercise) -> String {
    let names: Vec<&str> = arguments(exercise.signature()).into_iter().map(|(name, _)| name).collect();
    let types =
        exercise.signature()[exercise.name.len()..].replace("Matrix", "crate::Matrix").replace("Head", "crate::Head");
    let call = format!("{types} {{ self::{}({}) }}", exercise.name, names.join(", "));
    if exercise.own.is_none() {
        return format!("\npub fn checked{call}\n");
    }
    // The harness was built without a teacher's exercise, so its arguments are unpacked here.
    let arguments = "::harness::Argument::take(inputs), ".repeat(names.len());
    let unpacked = "(inputs: &mut ::harness::Inputs) -> Vec<crate::Matrix>";
    format!("\npub fn checked{unpacked} {{ fn typed{call} ::harness::Answer::matrices(typed({arguments})) }}\n")
}

fn sources() -> Vec<(String, String)> {
    let signatures: String = EXERCISES.iter().map(|exercise| format!("    {};\n", exercise.signature())).collect();
    let up_to = |set: usize| {
        let names = EXERCISES.iter().filter(|exercise| exercise.set <= set).map(|exercise| &*exercise.name);
        let names =
            Vec::from_iter(names.chain(["Answer", "Argument", "Head", "Inputs", "Matrix", "Student"])).join(", ");
        format!("pub mod up_to_set_{set} {{ pub use crate::{{{names}}}; }}\n")
    };
    let visible: String = (LAST_DEFAULT_SET..=SETS.len()).map(up_to).collect();
    let mut files = vec![
        ("src/lib.rs".into(), format!("{}\nexercises! {{\n{signatures}}}\n{visible}", file("templates/harness.rs"))),
        ("src/finale.rs".into(), file("templates/finale.rs").into()),
    ];
    files.extend(
        EXERCISES.iter().map(|exercise| (format!("src/solutions/{}.rs", exercise.name), exercise.solution().into())),
    );
    let mut manifest = MANIFEST.to_owned();
    for index in 0..EXERCISES.iter().map(|exercise| exercise.mistakes.len()).max().unwrap_or(0) {
        let modules = EXERCISES.iter().filter_map(|exercise| {
            let code = exercise.with(exercise.mistakes.get(index)?);
            Some((exercise, format!("mod {} {{ {code}{} }}", exercise.name, entry_point(exercise))))
        });
        files.push((format!("src/mistakes-{index}.rs"), main_file(modules)));
        manifest += &format!("\n[[bin]]\nname = \"mistakes-{index}\"\npath = \"src/mistakes-{index}.rs\"\n");
    }
    files.push(("Cargo.toml".into(), manifest));
    files
}
