//! Starts and stops JupyterLab, on localhost and behind a token.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::course::notebooks;
use super::logged::{end_of, spawn_logged};
use super::tools::Tools;
use crate::locale::t;
use crate::process::{Process, interrupted};

pub struct Server {
    process: Process,
    port: u16,
    token: String,
    log: PathBuf,
}

pub fn start(tools: &Tools, course: &Path, port: u16, open_browser: bool) -> Result<Server> {
    let token = format!("{:032x}", ndarray_rand::rand::random::<u128>());
    let first_notebook = format!("/lab/tree/{}/00-the-task.ipynb", notebooks());
    let mut command = tools.jupyter_command(course);
    command.env("JUPYTER_TOKEN", &token).args(["-m", "jupyterlab", "--ip=127.0.0.1", "--allow-root", "-y"]).args([
        &format!("--port={port}"),
        "--ServerApp.port_retries=0",
        &format!("--LabApp.default_url={first_notebook}"),
        &format!("--LabApp.open_browser={open_browser}"),
        // A sandboxed browser cannot read a redirect file in a hidden folder.
        "--ServerApp.use_redirect_file=False",
        "--LabApp.extension_manager=readonly",
        "--LanguageServerManager.autodetect=False",
        // A kernel's first start copies a build folder, which can take over a minute on a slow disk.
        "--MappingKernelManager.kernel_info_timeout=600",
    ]);
    let log = tools.folder.join(format!("jupyter-{port}.log"));
    std::fs::write(&log, "")?;
    // The log repeats the token.
    #[cfg(unix)]
    std::fs::set_permissions(&log, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    let mut server = Server { process: spawn_logged(&mut command, &log)?, port, token, log };
    let answers = || request(port, &server.token, "GET /api/status").is_ok();
    let ended = server.process.wait_until(|_| interrupted() || answers())?;
    ensure!(!interrupted(), t!("interrupted"));
    ensure!(ended.is_none(), "{}\n{}", t!("JupyterLab did not start."), end_of(&server.log));
    writeln!(std::io::stdout(), "http://127.0.0.1:{port}{first_notebook}?token={}", server.token).ok();
    let folder = course.display();
    tell!("{}", t!("The notebooks are at that address, and in {folder}. Ctrl-C here stops the lab.", folder));
    if !tools.is_ready(course) {
        tell!("{}", t!("You can read them now, pictures and all. Cells cannot run until the kernel is ready."));
    }
    Ok(server)
}

fn request(port: u16, token: &str, line: &str) -> std::io::Result<()> {
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    stream.set_read_timeout(Some(Duration::from_secs(5)))?;
    write!(stream, "{line} HTTP/1.0\r\nHost: 127.0.0.1\r\nAuthorization: token {token}\r\nContent-Length: 0\r\n\r\n")?;
    stream.read_exact(&mut [0; 12])
}

impl Server {
    /// Until the user stops the lab, here or from Jupyter's menu.
    pub fn wait(mut self) -> Result<()> {
        let failed = self.process.wait_until(|_| interrupted())?.is_some_and(|status| !status.success());
        ensure!(!failed || interrupted(), "{}\n{}", t!("JupyterLab stopped."), end_of(&self.log));
        Ok(())
    }
}

impl Drop for Server {
    /// Asks first, since a killed Jupyter would leave its kernels running.
    fn drop(&mut self) {
        if matches!(self.process.wait_until(|_| true), Ok(None)) {
            match request(self.port, &self.token, "POST /api/shutdown") {
                Ok(()) => drop(self.process.wait_until(|waited| waited.as_secs() >= 15)),
                Err(_) => drop(self.process.ask_to_stop()),
            }
        }
    }
}
