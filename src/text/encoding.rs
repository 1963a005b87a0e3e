//! Reads a text file however it was saved: zipped or not, in whatever encoding.

use std::io::{Cursor, Read};
use std::path::Path;

use encoding_rs::{Encoding, GB18030, GBK, UTF_8, UTF_16BE, UTF_16LE};

use crate::error::{Error, Result};
use crate::limits::{MAX_TEXT_BYTES, at_most};

/// A file's text, with plain `\n` line ends and no byte-order mark.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextFile {
    /// The text. Bytes that the encoding cannot read have become U+FFFD.
    pub text: String,
    /// The file's name; for a zip, the name of the file inside.
    pub name: String,
    /// The encoding's name.
    pub encoding: &'static str,
    /// True if the file did not say which encoding it has, and is not UTF-8.
    pub guessed: bool,
}

impl TextFile {
    /// Reads a file of at most [`MAX_TEXT_BYTES`], or the one text file in a zip.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = std::fs::File::open(path).map_err(Error::io(path))?;
        let size = file.metadata().map_err(Error::io(path))?.len();
        let mut bytes = read_bounded(file, size, path)?;
        let mut name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if bytes.starts_with(b"PK\x03\x04") {
            (name, bytes) = unzip(bytes, path)?;
        }
        let refuse = |problem: &str| Err(Error::file(path, problem));
        match bytes[..] {
            [0xd0, 0xcf, 0x11, 0xe0, ..] => return refuse(WORKBOOK),
            [0x1f, 0x8b, ..] => return refuse("this file is compressed with gzip; unpack it first"),
            [b'%', b'P', b'D', b'F', ..] => return refuse("this is a PDF, not a text file"),
            _ => {}
        }
        let (encoding, guessed) = detect(&bytes);
        let text = encoding.decode_with_bom_removal(&bytes).0;
        if text.contains('\0') {
            return refuse("this is not a text file in an encoding that can be read; save it as UTF-8");
        }
        let mut text = text.replace("\r\n", "\n");
        // A stray CR inside a line must not shift the lines of a parallel file.
        if text.matches('\r').count() > text.matches('\n').count() && !text.contains("\r\n") {
            text = text.replace('\r', "\n");
        }
        Ok(Self { text, name, encoding: encoding.name(), guessed })
    }

    pub(super) fn note(&self) -> String {
        let doubt = if self.guessed { " (a guess; if the text looks wrong, save the file as UTF-8)" } else { "" };
        format!("{} is read as {}{doubt}", self.name, self.encoding.to_uppercase())
    }
}

const WORKBOOK: &str =
    "this is a spreadsheet or office file (.xlsx, .xls, .ods), not text; save the sheet as CSV UTF-8";

fn read_bounded(reader: impl Read, stated_size: u64, path: &Path) -> Result<Vec<u8>> {
    let what = format!("the number of bytes in {}", path.display());
    at_most(&what, usize::try_from(stated_size).unwrap_or(usize::MAX), MAX_TEXT_BYTES)?;
    let mut bytes = Vec::new();
    reader.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
    at_most(&what, bytes.len(), MAX_TEXT_BYTES).map(|()| bytes)
}

fn unzip(bytes: Vec<u8>, path: &Path) -> Result<(String, Vec<u8>)> {
    let damaged = |cause| Error::file(path, format!("the zip cannot be read ({cause}); download it again"));
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let names =
        archive.file_names().map(|name| name.map(String::from)).collect::<Result<Vec<_>, _>>().map_err(damaged)?;
    if names.iter().any(|name| name == "[Content_Types].xml" || name == "mimetype") {
        return Err(Error::file(path, WORKBOOK));
    }
    let is_data = |name: &&String| {
        let file = name.rsplit('/').next().unwrap_or_default().to_lowercase();
        !file.is_empty() && !["_about", ".", "readme", "licen"].iter().any(|start| file.starts_with(start))
    };
    match names.iter().filter(is_data).collect::<Vec<_>>()[..] {
        [name] => {
            let entry = archive.by_name(name).map_err(damaged)?;
            let size = entry.size();
            Ok((name.clone(), read_bounded(entry, size, path)?))
        }
        ref others => {
            let (count, first) = (others.len(), &others[..others.len().min(5)]);
            Err(Error::file(
                path,
                format!("the zip holds {count} data files {first:?}; unpack it and name the one to read"),
            ))
        }
    }
}

/// The encoding, and whether it is a guess.
fn detect(bytes: &[u8]) -> (&'static Encoding, bool) {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return (encoding, false);
    }
    // In UTF-16 every tab and line end has a zero byte, always on the same side.
    let units = |unit: fn(u8) -> [u8; 2]| {
        bytes.chunks_exact(2).filter(|pair| b"\n\t ,".iter().any(|&c| **pair == unit(c))).count()
    };
    if bytes.contains(&0) && bytes.len().is_multiple_of(2) {
        let (little, big) = (units(|c| [c, 0]), units(|c| [0, c]));
        if little.max(big) * 500 > bytes.len() {
            return (if little > big { UTF_16LE } else { UTF_16BE }, true);
        }
    }
    let (mut good, mut bad) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        good += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        bad += chunk.invalid().len();
    }
    // A few damaged bytes do not make a UTF-8 file something else.
    if bad * 4 <= good {
        return (UTF_8, false);
    }
    let sample = &bytes[..bytes.len().min(1 << 20)];
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    let guess = detector.guess(None, chardetng::Utf8Detection::Deny);
    // The detector needs more than a few characters; high bytes in pairs are then most likely Chinese.
    let high = sample.iter().filter(|byte| !byte.is_ascii()).count();
    let paired = sample.windows(2).filter(|pair| !pair[0].is_ascii() && !pair[1].is_ascii()).count();
    let short_chinese = high < 60 && 2 * paired >= high && !GB18030.decode_without_bom_handling(sample).1;
    (if guess == GBK || short_chinese { GB18030 } else { guess }, true)
}
