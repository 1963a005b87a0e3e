//! Writes a file whole, or leaves it as it was.

use std::fs::{self, File};
use std::io::{Result, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Like [`fs::write`], but through a rename: a full disk or a kill cannot spoil what was there.
pub fn write_whole(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    static WRITES: AtomicUsize = AtomicUsize::new(0);
    let old = fs::metadata(path).ok();
    // A rename would put a file in place of a pipe or a device.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, content);
    }
    // It would also replace a link, and pass over a file's being read-only.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if old.is_some() {
        File::options().write(true).open(&path)?;
    }
    let number = WRITES.fetch_add(1, Ordering::Relaxed);
    let partial = path.with_file_name(format!(".{}-{number}.partial", std::process::id()));
    let written = File::create(&partial).and_then(|mut file| {
        file.write_all(content.as_ref())?;
        let Some(old) = old else { return Ok(()) };
        // Some drives have no permissions to copy.
        file.set_permissions(old.permissions()).ok();
        file.sync_all()
    });
    written.and_then(|()| fs::rename(&partial, &path)).inspect_err(|_| drop(fs::remove_file(&partial)))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_link_stays_a_link_and_a_private_file_private() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        write_whole(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
        symlink(&file, &link).unwrap();
        write_whole(&link, "new").unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
        assert_eq!((link.is_symlink(), folder.path().read_dir().unwrap().count()), (true, 2));
    }
}
