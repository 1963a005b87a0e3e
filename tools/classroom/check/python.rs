//! The machine's own Python, which runs answers in NumPy.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::json;

use super::confinement::{Confinement, Stage};
use super::numpy::{Interpreter, Request};
use super::run::{Ending, MOST_OUTPUT, beginning_of, bounded, length, new_file};
use crate::embedded::FILES;
use crate::locale::t;

const OLDEST: &str = "3.9";
/// It says nothing if it is too old. The current folder may be a student's, with a `numpy.py` in it.
const QUESTION: &str = "import sys
sys.path = [folder for folder in sys.path if folder]
import importlib.util, json
assert sys.version_info >= (3, 9)
numpy = importlib.util.find_spec('numpy')
print(json.dumps(dict(program=sys.executable, prefixes=[sys.base_prefix, sys.prefix], numpy=numpy and numpy.origin)))";
const MOST_REPLIES: u64 = 64 << 20;

#[derive(Deserialize)]
struct Found {
    program: PathBuf,
    /// Its installation, and its virtual environment.
    prefixes: [PathBuf; 2],
    /// NumPy's `__init__.py`.
    numpy: Option<PathBuf>,
}

pub struct Python {
    found: Found,
    packages: PathBuf,
    confinement: Option<Confinement>,
}

impl Python {
    /// The first on the PATH that has NumPy.
    pub fn find() -> Result<Self> {
        let mut without_numpy = None;
        for name in ["python3", "python", "py"] {
            let said = Command::new(name).args(["-c", QUESTION]).stdin(Stdio::null()).output();
            let Some(found) = said.ok().and_then(|said| serde_json::from_slice::<Found>(&said.stdout).ok()) else {
                continue;
            };
            match found.numpy.as_ref().and_then(|file| file.ancestors().nth(2)).map(Path::to_owned) {
                Some(packages) => return Ok(Self { found, packages, confinement: None }),
                None => without_numpy = without_numpy.or(Some(name)),
            }
        }
        if let Some(name) = without_numpy {
            bail!(t!(
                "answers in Python need NumPy. Run `{name} -m pip install numpy` or, for the system's own Python on \
                 Debian and Ubuntu, `sudo apt install python3-numpy`",
                name
            ));
        }
        let command = match std::env::consts::OS {
            "windows" => "winget install Python.Python.3.13",
            "macos" => "brew install numpy",
            _ => "sudo apt install python3 python3-numpy",
        };
        bail!(t!(
            "answers in Python need Python {oldest} or newer, and none is on the PATH. Run `{command}`, or install it \
             from https://www.python.org; then open a new terminal",
            oldest = OLDEST,
            command
        ))
    }

    /// From now on, all that it runs is confined.
    pub fn confined(self) -> Result<Self> {
        Ok(Self { confinement: Some(Confinement::new(&self.found.prefixes[0])?), ..self })
    }

    fn command(&self, scratch: &Path) -> Result<Command> {
        let mut command = Command::new(&self.found.program);
        command.args(["-I", "-S", "-B", "harness"]).arg(&self.packages).env_clear();
        // Windows needs these two to find its libraries.
        command.envs(["SystemRoot", "PATH"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        let own = [&*self.found.program, &self.packages, &self.found.prefixes[1].join("pyvenv.cfg")];
        match &self.confinement {
            Some(confinement) => confinement.wrap(&command, Stage::Running, scratch, &own),
            None => Ok(command),
        }
    }

    /// The replies to the first jobs. If one of them ended Python, its reply is the last.
    fn attempt(&self, request: &Request, seconds: u64) -> Result<Vec<String>> {
        let scratch = tempfile::tempdir()?;
        let write = |path: &str, content: &[u8]| {
            let file = scratch.path().join(path);
            fs::create_dir_all(file.with_file_name("")).and_then(|()| fs::write(file, content))
        };
        for (path, content) in FILES.iter().filter(|(path, _)| path.starts_with("assignments/harness/")) {
            write(&path["assignments/".len()..], content)?;
        }
        write("inputs", &serde_json::to_vec(request)?)?;
        let (_, outputs) = new_file(&scratch.path().join("outputs"))?;

        // Each line starts the clock again. An answer that writes lines of its own gains only so many laps.
        let (seen, laps) = (Cell::new(0), Cell::new(0));
        let lap = || {
            let grew = seen.replace(length(&outputs)) != seen.get();
            laps.set((laps.get() + usize::from(grew)).min(2 * request.jobs.len() + 1));
            laps.get()
        };
        let (ending, _) = bounded(&mut self.command(scratch.path())?, scratch.path(), lap, seconds, MOST_OUTPUT)?;
        let text = beginning_of(&outputs, MOST_REPLIES)?;
        let whole = text.split_inclusive('\n').skip(1).filter(|line| line.ends_with('\n'));
        let mut replies = Vec::from_iter(whole.take(request.jobs.len()).map(String::from));
        if replies.len() < request.jobs.len() {
            let trouble = match ending {
                Ending::TooSlow => json!({ "trouble": "slow", "seconds": seconds }),
                Ending::Flooded => json!({ "trouble": "flood" }),
                Ending::Exited { .. } => json!({ "trouble": "ended" }),
            };
            replies.push(json!({ "trouble": trouble }).to_string());
        }
        Ok(replies)
    }
}

impl Interpreter for Python {
    fn replies(&self, mut request: Request, seconds: u64) -> Result<Vec<String>> {
        let mut replies = Vec::new();
        while !request.jobs.is_empty() {
            let more = self.attempt(&request, seconds)?;
            request.jobs.drain(..more.len());
            replies.extend(more);
        }
        Ok(replies)
    }
}
