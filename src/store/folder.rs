//! Replaces a checkpoint's files all at once.
//!
//! They are written in full in one hidden folder. Renaming that folder is the moment of saving: from then on readers
//! take each file from it, until the file has moved into its place.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

pub(crate) const DESCRIPTION: &str = "model.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";
pub(crate) const TRAINING: &str = "training.safetensors";
const FILES: [&str; 3] = [DESCRIPTION, WEIGHTS, TRAINING];
const WRITING: &str = ".writing";
const SAVED: &str = ".saved";

/// Opens one of a checkpoint's files.
pub(crate) fn open<T>(folder: &Path, name: &str, open: impl Fn(&Path) -> Result<T>) -> Result<T> {
    open(&folder.join(SAVED).join(name)).or_else(|_| open(&folder.join(name)))
}

pub(crate) fn has(folder: &Path, name: &str) -> bool {
    folder.join(SAVED).join(name).exists() || folder.join(name).exists()
}

pub(crate) fn holds_a_model(folder: &Path) -> bool {
    FILES.iter().any(|name| has(folder, name))
}

/// Ends a save that was cut short after its rename.
fn settle(folder: &Path) -> io::Result<()> {
    let saved = folder.join(SAVED);
    for name in FILES.into_iter().filter(|name| saved.join(name).exists()) {
        fs::rename(saved.join(name), folder.join(name))?;
    }
    if saved.exists() { fs::remove_dir_all(saved) } else { Ok(()) }
}

/// A folder that this process alone may save to.
#[derive(Debug)]
pub(crate) struct Folder {
    pub(crate) path: PathBuf,
    /// The system lets go of it when the process ends, however it ends.
    lock: Option<File>,
}

impl Folder {
    pub(crate) fn claim(path: &Path, may_hold_a_model: bool) -> Result<Self> {
        if !may_hold_a_model && holds_a_model(path) {
            return Err(Self::taken(path));
        }
        fs::create_dir_all(path).map_err(Error::io(path))?;
        let lock = File::create(path.join(".lock")).map_err(Error::io(path))?;
        // Some network drives cannot lock. Saving is still atomic there.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::file(path, "another run is saving to this folder"));
        }
        fs::remove_dir_all(path.join(WRITING)).ok();
        settle(path).map_err(Error::io(path))?;
        Ok(Self { path: path.to_owned(), lock: Some(lock) })
    }

    pub(crate) fn taken(path: &Path) -> Error {
        Error::file(path, "it already holds a model; choose another folder, or ask to resume or overwrite")
    }

    pub(super) fn replace(&self, files: &[(&str, Vec<u8>)]) -> Result<()> {
        let writing = self.path.join(WRITING);
        let write = |(name, bytes): &(&str, Vec<u8>)| {
            let mut file = File::create(writing.join(name))?;
            file.write_all(bytes).and_then(|()| file.sync_all())
        };
        let saved = settle(&self.path)
            .and_then(|()| fs::create_dir_all(&writing))
            .and_then(|()| files.iter().try_for_each(write))
            .and_then(|()| fs::rename(&writing, self.path.join(SAVED)));
        if let Err(cause) = saved {
            fs::remove_dir_all(writing).ok();
            return Err(Error::file(&self.path, format!("cannot save ({cause}); any earlier checkpoint is untouched")));
        }
        settle(&self.path).map_err(Error::io(&self.path))
    }

    /// Copies the checkpoint into a new folder inside `parent`, and returns that.
    pub(crate) fn set_aside(&self, parent: &Path) -> Result<PathBuf> {
        let mut names = (1..).map(|number| parent.join(format!("replaced-{number}")));
        let aside = names.find(|path| !path.exists()).expect("there is no end to the names");
        fs::create_dir(&aside).map_err(Error::io(&aside))?;
        for name in FILES.into_iter().filter(|name| has(&self.path, name)) {
            fs::copy(self.path.join(name), aside.join(name)).map_err(Error::io(&aside))?;
        }
        Ok(aside)
    }

    /// Deletes the checkpoint, and the folder if it holds nothing else.
    pub(crate) fn discard(&mut self) {
        // Without the first there is no run to resume, so a kill from there on leaves nothing in the way.
        for name in [TRAINING, WEIGHTS, DESCRIPTION, ".lock"] {
            fs::remove_file(self.path.join(name)).ok();
        }
        // On Windows and on network drives, a deleted file can stay in its folder until it is closed.
        drop(self.lock.take());
        fs::remove_dir(&self.path).ok();
    }
}
