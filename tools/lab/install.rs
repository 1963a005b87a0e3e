//! Installs JupyterLab and builds the kernel and the library. Each step leaves a marker when it is
//! whole, so an interrupted set-up goes on from where it stopped.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::json;

use super::course::{LIBRARY, checksum, replace};
use super::logged::{output_of, run_logged};
use super::preflight;
use super::tools::{EVCXR, JUPYTERLAB, Tools};
use crate::locale::{CATALOGUE, t};

/// Cargo finds this above every kernel's folder. It optimises the library, and neither the cells (`ctx`) nor the
/// macros, which only lengthens the wait.
const CARGO_CONFIG: &str = "profile.dev.opt-level = 3
profile.dev.debug-assertions = false
profile.dev.overflow-checks = false
profile.dev.package.\"*\".incremental = false
profile.dev.package.ctx = { opt-level = 0, debug-assertions = true, overflow-checks = true }
";

/// Crates that do no heavy work for the notebooks' library, and so are not optimised.
const IDLE_IN_LIBRARY: &str = "aho-corasick fancy-regex icu_locale_core idna indicatif libc libm minijinja \
    minijinja-contrib nom rand_distr regex-automata regex-syntax rustix rustls rustls-webpki safetensors tempfile tokenizers \
    typed-path ureq url zerocopy zip";
/// The same for the kernel, whose time goes into parsing the standard library and resolving its names.
const IDLE_IN_KERNEL: &str = "backtrace cargo_metadata chrono evcxr evcxr_jupyter futures-util gimli icu_locale_core \
    idna notify object petgraph pulldown-cmark ra_ap_hir ra_ap_hir_ty ra_ap_ide ra_ap_ide_assists ra_ap_ide_completion \
    ra_ap_ide_db ra_ap_ide_diagnostics ra_ap_ide_ssr ra_ap_intern ra_ap_project_model ra_ap_test_utils ra_ap_vfs-notify \
    regex-automata regex-syntax rustix serde_core serde_json tokio toml tracing-subscriber url winnow zerocopy zeromq";

/// A line of cargo's settings for each crate.
fn unoptimised(profile: &str, crates: &str) -> Vec<String> {
    crates.split(' ').map(|name| format!("profile.{profile}.package.{name}.opt-level = 0")).collect()
}

impl Tools {
    pub fn install_jupyter(&self) -> Result<()> {
        if !self.has_jupyter() {
            let (version, folder) = (JUPYTERLAB, self.folder.display());
            tell!("{}", t!("Installing JupyterLab {version} in {folder} (once; about a minute).", version, folder));
            let log = self.folder.join("jupyter-install.log");
            let mut venv = Command::new(preflight::python()?);
            run_logged(
                venv.args(["-m", "venv", "--clear"]).arg(self.venv()),
                &log,
                t!("Python could not make a virtual environment."),
            )?;
            let mut pip = Command::new(self.python());
            pip.args(["-m", "pip", "install", "--no-input", "--no-compile", &format!("jupyterlab=={JUPYTERLAB}")])
                .env("PIP_USER", "0");
            run_logged(
                &mut pip,
                &log,
                t!("pip could not install JupyterLab. Check the network, or set PIP_INDEX_URL to a mirror."),
            )?;
            fs::write(self.venv().join("whole"), "")?;
        }
        let launcher = self.folder.join("kernel.py");
        let argv = json!([self.python(), launcher, self.kernel(), "{connection_file}"]);
        let spec = json!({ "argv": argv, "display_name": "Rust", "language": "rust", "interrupt_mode": "message" });
        let settings = json!({
            "@jupyterlab/apputils-extension:notification": { "fetchNews": "false", "checkForUpdates": false },
            // A laptop's window shows about 100 characters, and would hide the end of a longer line.
            "@jupyterlab/notebook-extension:tracker": { "codeCellConfig": { "lineWrap": true } },
        });
        replace(&launcher, include_bytes!("kernel.py"))?;
        replace(&self.folder.join("stand_in.py"), include_bytes!("stand_in.py"))?;
        replace(&self.folder.join("messages.py"), include_bytes!("messages.py"))?;
        replace(&self.folder.join("chinese.json"), &serde_json::to_vec(CATALOGUE.chinese())?)?;
        replace(&self.folder.join("run_notebooks.py"), include_bytes!("run_notebooks.py"))?;
        replace(&self.folder.join("jupyter/data/kernels/rust/kernel.json"), spec.to_string().as_bytes())?;
        replace(&self.venv().join("share/jupyter/lab/settings/overrides.json"), settings.to_string().as_bytes())
    }

    pub fn install_kernel(&self, course: &Path) -> Result<()> {
        if self.has_kernel() {
            return Ok(());
        }
        tell!(
            "{}",
            t!("Building the Rust kernel, evcxr {version} (once; 2 to 6 minutes on 2 cores).", version = EVCXR)
        );
        let (log, target) = (self.folder.join("kernel-install.log"), self.folder.join("kernel-target"));
        let mut cargo = Command::new("cargo");
        cargo
            .args(["install", "--locked", "--force", "evcxr_jupyter", "--version", EVCXR, "--root"])
            .arg(self.kernel_root());
        // docs/lab.md has the measurements behind these settings.
        cargo.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1").env("CARGO_PROFILE_RELEASE_LTO", "off");
        for setting in unoptimised("release", IDLE_IN_KERNEL) {
            cargo.arg("--config").arg(setting);
        }
        // Or a `build-dir` of the user's would keep what is deleted below.
        cargo.arg("--target-dir").arg(&target).env("CARGO_BUILD_BUILD_DIR", &target).current_dir(course);
        run_logged(
            &mut cargo,
            &log,
            t!("cargo could not build the kernel. Check the network, or set a mirror in ~/.cargo/config.toml."),
        )?;
        Ok(fs::remove_dir_all(target)?)
    }

    /// Names the compiler, the course folder and the library's source.
    fn stamp(course: &Path) -> Result<String> {
        let mut sums = Vec::new();
        let unread = |part: &str| t!("cannot read the course's {part}", part);
        // An earlier release has no `locales`.
        for part in LIBRARY.into_iter().chain(["models"]).filter(|part| course.join(part).exists()) {
            add_checksums(&course.join(part), &mut sums).with_context(|| unread(part))?;
        }
        sums.sort_unstable();
        // A deleted and rewritten course has new file times, and cargo goes by those.
        let written = fs::metadata(course.join("src/lib.rs")).with_context(|| unread("src/lib.rs"))?.modified()?;
        Ok(format!("{:?} {} {written:?} {sums:x?}", preflight::rust_version(), course.display()))
    }

    pub fn forget_stale_build(&self, course: &Path) -> Result<()> {
        let stamp = Self::stamp(course)?;
        if fs::read_to_string(self.ready(course)).is_ok_and(|built| built != stamp || !self.has_kernel()) {
            fs::remove_file(self.ready(course))?;
        }
        Ok(())
    }

    /// Runs a first cell once, so that each notebook starts from a finished build.
    pub fn build_library(&self, course: &Path) -> Result<()> {
        if self.is_ready(course) {
            return Ok(());
        }
        tell!("{}", t!("Building the library for the notebooks (1 or 2 minutes the first time)."));
        let log = self.folder.join("library-build.log");
        let fetch = |offline: &[&str]| {
            let mend = t!(
                "cargo could not download the library's crates. Check the network, or set a mirror in ~/.cargo/config.toml."
            );
            run_logged(Command::new("cargo").arg("fetch").args(offline).current_dir(course), &log, mend)
        };
        fetch(&[]).or_else(|error| fetch(&["--offline"]).map_err(|_| error))?;
        offer_rust_src(&log);
        let config = format!("{CARGO_CONFIG}{}\n", unoptimised("dev", IDLE_IN_LIBRARY).join("\n"));
        replace(&self.folder.join("builds/.cargo/config.toml"), config.as_bytes())?;
        let mend = t!(
            "The kernel did not start, or the library does not build. If you changed a file in the course's src/, mend it, or delete it to get ours again."
        );
        run_logged(self.notebook_runner(course, "notebooks").arg("--warm-up"), &log, mend)?;
        replace(&self.ready(course), Self::stamp(course)?.as_bytes())?;
        tell!("{}", t!("The kernel is ready: cells run now."));
        Ok(())
    }
}

/// Of the files that are there, which may be an earlier release's, or include the student's own.
fn add_checksums(path: &Path, sums: &mut Vec<u32>) -> std::io::Result<()> {
    if !path.is_dir() {
        return fs::read(path).map(|content| sums.push(checksum(&content)));
    }
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        if !entry.file_name().to_string_lossy().starts_with('.') {
            add_checksums(&entry.path(), sums)?;
        }
    }
    Ok(())
}

/// The kernel infers a variable's type from the standard library's source, where it has that.
fn offer_rust_src(log: &Path) {
    let sysroot = output_of(Command::new("rustc").args(["--print", "sysroot"])).unwrap_or_default();
    let present = std::env::var_os("RUST_SRC_PATH").is_some()
        || Path::new(&sysroot).join("lib/rustlib/src/rust/library").exists();
    if !present && run_logged(Command::new("rustup").args(["component", "add", "rust-src"]), log, "").is_err() {
        let without = t!(
            "rust-src could not be installed. The notebooks run without it, but in your own cells write each type: `let n: usize = 3;`"
        );
        tell!("{without}");
    }
}
