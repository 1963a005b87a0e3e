//! A file's bytes, out of its zip or gzip.

use std::io::{Cursor, Read};
use std::path::Path;

use crate::error::{Error, Result};
use crate::limits::{MAX_TEXT_BYTES, at_most};

const WORKBOOK: &str = "this is a spreadsheet or office file (.xlsx, .ods, .docx, .epub), not text; \
    save the sheet as CSV UTF-8, or the document as plain text";

/// The name and content of a file of at most [`MAX_TEXT_BYTES`], or of the one that it holds.
pub(super) fn unpack(path: &Path) -> Result<(String, Vec<u8>)> {
    let file = std::fs::File::open(path).map_err(Error::io(path))?;
    let size = file.metadata().map_err(Error::io(path))?.len();
    let mut bytes = read_bounded(file, size, path, Error::io(path))?;
    let mut name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if bytes.starts_with(b"PK\x03\x04") {
        (name, bytes) = unzip(bytes, path)?;
    }
    if bytes.starts_with(b"\x1f\x8b") {
        bytes = read_bounded(flate2::read::MultiGzDecoder::new(&bytes[..]), 0, path, damaged(path, "gzip"))?;
    }
    let packed = |kind| format!("this is {kind}, and only zip and gzip are opened; unpack it first");
    let problem = match bytes[..] {
        [0xd0, 0xcf, 0x11, 0xe0, ..] => WORKBOOK.into(),
        [b'%', b'P', b'D', b'F', ..] => "this is a PDF, not a text file".into(),
        [b'P', b'A', b'R', b'1', 0x15, ..] => "this is a Parquet file; export it as JSON Lines or CSV".into(),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => packed("a bzip2 file"),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => packed("an xz file"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => packed("a zstd file"),
        [b'7', b'z', 0xbc, 0xaf, ..] => packed("a 7z archive"),
        [b'R', b'a', b'r', b'!', 0x1a, ..] => packed("a RAR archive"),
        _ if bytes.get(256..262) == Some(b"\0ustar") => packed("a tar archive"),
        _ => return Ok((name, bytes)),
    };
    Err(Error::file(path, problem))
}

fn damaged<E: std::fmt::Display>(path: &Path, kind: &'static str) -> impl Fn(E) -> Error + Copy {
    move |cause| Error::file(path, format!("the {kind} cannot be read ({cause}); download it again"))
}

fn read_bounded(
    reader: impl Read,
    stated_size: u64,
    path: &Path,
    failed: impl FnOnce(std::io::Error) -> Error,
) -> Result<Vec<u8>> {
    let what = format!("the number of bytes in {}", path.display());
    at_most(&what, usize::try_from(stated_size).unwrap_or(usize::MAX), MAX_TEXT_BYTES)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(stated_size as usize).map_err(|cause| Error::io(path)(cause.into()))?;
    reader.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(failed)?;
    at_most(&what, bytes.len(), MAX_TEXT_BYTES).map(|()| bytes)
}

fn unzip(bytes: Vec<u8>, path: &Path) -> Result<(String, Vec<u8>)> {
    let failed = damaged(path, "zip");
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(failed)?;
    let names =
        archive.file_names().map(|name| name.map(String::from)).collect::<Result<Vec<_>, _>>().map_err(failed)?;
    if names.iter().any(|name| name == "[Content_Types].xml" || name == "mimetype") {
        return Err(Error::file(path, WORKBOOK));
    }
    let is_data = |name: &&String| {
        let file = name.rsplit('/').next().unwrap_or_default().to_lowercase();
        !file.is_empty() && !["_about", ".", "readme", "licen"].iter().any(|start| file.starts_with(start))
    };
    match names.iter().filter(is_data).collect::<Vec<_>>()[..] {
        [name] => {
            let entry = archive.by_name(name).map_err(failed)?;
            let size = entry.size();
            Ok((name.clone(), read_bounded(entry, size, path, damaged(path, "zip"))?))
        }
        ref others => {
            let (count, first) = (others.len(), &others[..others.len().min(5)]);
            let problem = format!("the zip holds {count} data files {first:?}; unpack it and name the one to read");
            Err(Error::file(path, problem))
        }
    }
}
