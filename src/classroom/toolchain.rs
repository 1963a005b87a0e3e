//! What is built once and kept: ndarray, the harness, and a program for each known mistake.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::catalogue::{EXERCISES, file};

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

pub struct Toolchain {
    folder: PathBuf,
    /// The compiler that built the libraries, whatever rustup would choose in a student's folder.
    rustc: PathBuf,
}

impl Toolchain {
    pub fn prepare() -> Result<Self> {
        let sysroot = Command::new("rustc").args(["--print", "sysroot"]).output();
        let sysroot = sysroot
            .ok()
            .filter(|output| output.status.success())
            .context("rustc is not on the PATH; install Rust from https://rustup.rs")?;
        let rustc = Path::new(String::from_utf8(sysroot.stdout)?.trim()).join("bin/rustc");
        let files = sources();
        let version = Command::new(&rustc).arg("-vV").output()?.stdout;
        let stamp = crc32fast::hash(&[version, format!("{files:?}").into_bytes()].concat());
        let folder = crate::home::folder()?.join(format!("checker-{stamp:08x}"));
        let toolchain = Self { folder, rustc };
        if !toolchain.folder.join("whole").exists() {
            toolchain
                .build(&files)
                .with_context(|| format!("building the checker in {}", toolchain.folder.display()))?;
        }
        Ok(toolchain)
    }

    fn build(&self, files: &[(String, String)]) -> Result<()> {
        fs::create_dir_all(self.folder.join("src/solutions"))?;
        let lock = File::create(self.folder.join("lock"))?;
        lock.lock()?;
        if self.folder.join("whole").exists() {
            return Ok(());
        }
        eprintln!("Building the checker (once; under a minute).");
        files.iter().try_for_each(|(name, text)| fs::write(self.folder.join(name), text))?;
        let cargo = |offline: &[&str]| {
            let mut command = Command::new("cargo");
            command.args(["build", "--quiet", "--target-dir", "target"]).args(offline).env("RUSTC", &self.rustc);
            command.current_dir(&self.folder).output()
        };
        if !cargo(&["--offline"])?.status.success() {
            let online = cargo(&[])?;
            ensure!(
                online.status.success(),
                "cargo failed; it needs a network once, for ndarray\n{}",
                String::from_utf8_lossy(&online.stderr)
            );
        }
        Ok(fs::write(self.folder.join("whole"), "")?)
    }

    /// The program that has made mistake number `index` of every exercise.
    pub fn mistaken(&self, index: usize) -> PathBuf {
        self.folder.join(format!("target/debug/mistakes-{index}{}", std::env::consts::EXE_SUFFIX))
    }

    /// rustc, with the harness and ndarray and no other crate.
    pub fn rustc(&self) -> Result<Command> {
        let mut command = Command::new(&self.rustc);
        if cfg!(target_os = "linux") {
            // A constant can make the compiler itself eat memory.
            command = Command::new("sh");
            command.args(["-c", "ulimit -d 2000000; exec \"$0\" \"$@\""]).arg(&self.rustc);
        }
        let libraries = self.folder.join("target/debug/deps");
        command
            .args(["--edition=2024", "--cap-lints=allow", "-Ccodegen-units=4", "-L"])
            .arg(format!("dependency={}", libraries.display()));
        for name in ["harness", "ndarray"] {
            let is_it = |file: &String| file.starts_with(&format!("lib{name}-")) && file.ends_with(".rlib");
            let found =
                fs::read_dir(&libraries)?.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).find(is_it);
            let found = found.with_context(|| format!("the checker is damaged; delete {}", self.folder.display()))?;
            command.arg("--extern").arg(format!("{name}={}", libraries.join(found).display()));
        }
        Ok(command)
    }
}

/// The crate root that hands these exercises' modules to the harness.
pub fn main_file<'a>(modules: impl Iterator<Item = (&'a str, String)>) -> String {
    let (mut declarations, mut fields) = (String::new(), String::new());
    for (name, declaration) in modules {
        declarations += &format!("{declaration}\n");
        fields += &format!("{name}: Some({name}::checked), ");
    }
    format!(
        "#![allow(warnings)]\npub use harness::*;\n{declarations}fn main() {{ harness::run(Student {{ {fields}..Default::default() }}) }}\n"
    )
}

/// The compiler quotes this with any error in the [`entry_point`].
pub const ENTRY_POINT: &str = "the checker calls your function like this";

/// Goes after a student's code, so that a changed signature is an error in that file.
pub fn entry_point(exercise: &super::catalogue::Exercise) -> String {
    let names: Vec<&str> = exercise.arguments().into_iter().map(|(name, _)| name).collect();
    let types =
        exercise.signature()[exercise.name.len()..].replace("Matrix", "crate::Matrix").replace("Head", "crate::Head");
    format!("\n/* {ENTRY_POINT} */ pub fn checked{types} {{ self::{}({}) }}\n", exercise.name, names.join(", "))
}

fn sources() -> Vec<(String, String)> {
    let signatures: String = EXERCISES.iter().map(|exercise| format!("    {};\n", exercise.signature())).collect();
    let mut files = vec![
        ("src/lib.rs".into(), format!("{}\nexercises! {{\n{signatures}}}\n", file("templates/harness.rs"))),
        ("src/finale.rs".into(), file("templates/finale.rs").into()),
    ];
    files.extend(
        EXERCISES.iter().map(|exercise| (format!("src/solutions/{}.rs", exercise.name), exercise.solution().into())),
    );
    let mut manifest = MANIFEST.to_owned();
    for index in 0..EXERCISES.iter().map(|exercise| exercise.mistakes.len()).max().unwrap_or(0) {
        let modules = EXERCISES.iter().filter_map(|exercise| {
            let (name, code) = (exercise.name.as_str(), exercise.with(exercise.mistakes.get(index)?));
            Some((name, format!("mod {name} {{ {code}{} }}", entry_point(exercise))))
        });
        files.push((format!("src/mistakes-{index}.rs"), main_file(modules)));
        manifest += &format!("\n[[bin]]\nname = \"mistakes-{index}\"\npath = \"src/mistakes-{index}.rs\"\n");
    }
    files.push(("Cargo.toml".into(), manifest));
    files
}
