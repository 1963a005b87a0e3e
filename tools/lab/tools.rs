//! The tools folder: where JupyterLab, the kernel and the builds lie, and how to run them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::locale::{Language, t};
use crate::process::interrupted;

pub const EVCXR: &str = "0.22.0";
pub const JUPYTERLAB: &str = "4.7.0";

pub struct Tools {
    pub folder: PathBuf,
}

impl Tools {
    pub fn locate() -> Result<Self> {
        Ok(Self { folder: crate::home::folder()? })
    }

    /// Keeps two set-ups from running at once.
    pub fn lock(&self) -> Result<File> {
        let file = fs::create_dir_all(&self.folder).and_then(|()| File::create(self.folder.join("set-up.lock")));
        let file = file.with_context(|| {
            t!("cannot write to {folder}; set TRANSFORMER_STEPS_HOME to another folder", folder = self.folder.display())
        })?;
        let busy = || matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
        if busy() {
            tell!("{}", t!("Waiting for another `lab` to finish its set-up."));
            while busy() {
                anyhow::ensure!(!interrupted(), t!("interrupted"));
                std::thread::sleep(Duration::from_millis(50));
            }
        }
        Ok(file)
    }

    pub fn venv(&self) -> PathBuf {
        self.folder.join(format!("jupyterlab-{JUPYTERLAB}"))
    }

    pub fn python(&self) -> PathBuf {
        self.venv().join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" })
    }

    pub fn kernel_root(&self) -> PathBuf {
        self.folder.join(format!("evcxr-{EVCXR}"))
    }

    pub fn kernel(&self) -> PathBuf {
        self.kernel_root().join("bin").join(format!("evcxr_jupyter{}", std::env::consts::EXE_SUFFIX))
    }

    /// Every kernel of this course waits for this file. See `kernel.py`.
    pub fn ready(&self, course: &Path) -> PathBuf {
        self.folder.join(format!("builds/ready-{:08x}", crc32fast::hash(course.as_os_str().as_encoded_bytes())))
    }

    pub fn is_ready(&self, course: &Path) -> bool {
        self.ready(course).exists()
    }

    pub fn has_jupyter(&self) -> bool {
        self.venv().join("whole").exists() && self.python().exists()
    }

    pub fn has_kernel(&self) -> bool {
        self.kernel().exists()
    }

    /// Python, with Jupyter's folders pointed away from the user's own.
    pub fn jupyter_command(&self, course: &Path) -> Command {
        let mut command = Command::new(self.python());
        for (name, _) in std::env::vars_os() {
            if ["JUPYTER", "EVCXR", "PYTHON"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        let jupyter = self.folder.join("jupyter");
        for (name, folder) in
            [("JUPYTER_DATA_DIR", "data"), ("JUPYTER_CONFIG_DIR", "config"), ("IPYTHONDIR", "ipython")]
        {
            command.env(name, jupyter.join(folder));
        }
        command.env("TRANSFORMER_STEPS_READY", self.ready(course));
        command.env("PYTHONUTF8", "1").env(Language::VARIABLE, Language::current().code()).current_dir(course);
        command
    }

    pub fn notebook_runner(&self, course: &Path, notebooks: &str) -> Command {
        let mut command = self.jupyter_command(course);
        command.arg(self.folder.join("run_notebooks.py")).arg(course.join(notebooks));
        command
    }
}
