//! Starts and stops JupyterLab, on localhost and behind a token.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Child;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::process::{end_of, interrupted, pause, spawn_logged};
use super::tools::Tools;

const FIRST_NOTEBOOK: &str = "/lab/tree/notebooks/00-the-task.ipynb";

pub struct Server {
    child: Child,
    port: u16,
    token: String,
    log: PathBuf,
}

pub fn start(tools: &Tools, course: &Path, port: u16, open_browser: bool) -> Result<Server> {
    let token = format!("{:032x}", ndarray_rand::rand::random::<u128>());
    let mut command = tools.jupyter_command(course);
    command.env("JUPYTER_TOKEN", &token).args(["-m", "jupyterlab", "--ip=127.0.0.1", "--allow-root", "-y"]).args([
        &format!("--port={port}"),
        "--ServerApp.port_retries=0",
        &format!("--LabApp.default_url={FIRST_NOTEBOOK}"),
        &format!("--LabApp.open_browser={open_browser}"),
        // A sandboxed browser cannot read a redirect file in a hidden folder.
        "--ServerApp.use_redirect_file=False",
        "--LabApp.extension_manager=readonly",
        "--LanguageServerManager.autodetect=False",
        // A cell that is run during the set-up waits for the kernel, however long the build takes.
        "--MappingKernelManager.kernel_info_timeout=7200",
    ]);
    let log = tools.folder.join(format!("jupyter-{port}.log"));
    std::fs::write(&log, "")?;
    // The log repeats the token.
    #[cfg(unix)]
    std::fs::set_permissions(&log, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    let mut server = Server { child: spawn_logged(&mut command, &log)?, port, token, log };
    while server.request("GET /api/status").is_err() {
        ensure!(!interrupted(), "interrupted");
        ensure!(server.child.try_wait()?.is_none(), "JupyterLab did not start.\n{}", end_of(&server.log));
        pause();
    }
    println!("http://127.0.0.1:{port}{FIRST_NOTEBOOK}?token={}", server.token);
    eprintln!("The notebooks are at that address, and in {}. Ctrl-C here stops the lab.", course.display());
    if !tools.is_ready() {
        eprintln!("You can read them now, pictures and all. A cell that you run waits until the kernel is ready.");
    }
    Ok(server)
}

impl Server {
    fn request(&self, line: &str) -> std::io::Result<()> {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port))?;
        stream.set_read_timeout(Some(Duration::from_secs(5)))?;
        write!(
            stream,
            "{line} HTTP/1.0\r\nHost: 127.0.0.1\r\nAuthorization: token {}\r\nContent-Length: 0\r\n\r\n",
            self.token
        )?;
        stream.read_exact(&mut [0; 12])
    }

    /// Until the user stops the lab, here or from Jupyter's menu.
    pub fn wait(mut self) -> Result<()> {
        while !interrupted() {
            if let Some(status) = self.child.try_wait()? {
                ensure!(status.success() || interrupted(), "JupyterLab stopped.\n{}", end_of(&self.log));
                break;
            }
            pause();
        }
        Ok(())
    }
}

impl Drop for Server {
    /// Asks first, since a killed Jupyter would leave its kernels running.
    fn drop(&mut self) {
        let started = Instant::now();
        if matches!(self.child.try_wait(), Ok(None)) {
            drop(self.request("POST /api/shutdown"));
        }
        while matches!(self.child.try_wait(), Ok(None)) && started.elapsed().as_secs() < 15 {
            pause();
        }
        drop(self.child.kill());
    }
}
