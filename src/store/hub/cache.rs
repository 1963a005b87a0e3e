//! One model's part of the cache, laid out as Python's `huggingface_hub` lays it out.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::client::Client;
use super::download::{download, tell};
use super::failure::Failure;
use super::remote::Remote;
use crate::store::tensors::TensorFile;
use crate::whole_file::write_whole;

pub(super) struct Cache {
    model: PathBuf,
    locks: PathBuf,
}

impl Cache {
    pub(super) fn new(folder: &Path, id: &str) -> Self {
        let name = format!("models--{}", id.replace('/', "--"));
        Self { model: folder.join(&name), locks: folder.join(".locks").join(name) }
    }

    /// The commit that loads use.
    pub(super) fn main(&self) -> Option<String> {
        let commit = fs::read_to_string(self.model.join("refs/main")).ok()?;
        Some(commit.trim().to_owned()).filter(|commit| !commit.is_empty())
    }

    pub(super) fn set_main(&self, commit: &str) -> Result<(), Failure> {
        let refs = self.model.join("refs");
        fs::create_dir_all(&refs)
            .and_then(|()| write_whole(&refs.join("main"), commit))
            .map_err(Failure::at(&self.model))
    }

    pub(super) fn find(&self, commit: &str, file: &str) -> Option<PathBuf> {
        Some(self.model.join("snapshots").join(commit).join(file)).filter(|path| path.is_file())
    }

    /// The empty file which says that the model has no such file.
    pub(super) fn note_of_absence(&self, commit: &str, file: &str) -> PathBuf {
        self.model.join(".no_exist").join(commit).join(file)
    }

    /// Downloads the file beside its place, and moves it there once it is checked.
    pub(super) fn store(&self, remote: &Remote, client: &Client) -> Result<PathBuf, Failure> {
        let here = Failure::at(&self.model);
        let (blobs, snapshot) = (self.model.join("blobs"), self.model.join("snapshots").join(&remote.commit));
        [&blobs, &snapshot, &self.locks].into_iter().try_for_each(fs::create_dir_all).map_err(&here)?;
        let lock = File::create(self.locks.join(format!("{}.lock", remote.blob))).map_err(&here)?;
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            tell(format_args!("waiting for another program that is downloading {}", remote.file));
            lock.lock().map_err(&here)?;
        }

        let (path, blob) = (snapshot.join(&remote.file), blobs.join(&remote.blob));
        if !is_whole(&path) {
            if remote.check(&blob).is_err() {
                let partial = blobs.join(format!("{}.incomplete", remote.blob));
                download(client, remote, &partial)?;
                fs::rename(&partial, &blob).map_err(&here)?;
            }
            fs::remove_file(&path).ok();
            // Where links cannot be made, the file itself takes the place, as in Python.
            link(&Path::new("../../blobs").join(&remote.blob), &path)
                .or_else(|_| fs::rename(&blob, &path))
                .map_err(&here)?;
        }
        Ok(path)
    }
}

/// JSON and safetensors say where they end, so a cut one shows without a question to the hub.
pub(super) fn is_whole(path: &Path) -> bool {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("json") => {
            fs::read(path).is_ok_and(|bytes| serde_json::from_slice::<serde::de::IgnoredAny>(&bytes).is_ok())
        }
        Some("safetensors") => TensorFile::open(path).is_ok(),
        _ => path.metadata().is_ok_and(|file| file.len() > 0),
    }
}

#[cfg(unix)]
fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

#[cfg(not(unix))]
fn link(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
