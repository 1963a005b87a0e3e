//! A text file, however it was saved.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, GB18030, GBK, UTF_8};

use super::unpack::unpack;
use crate::error::{Error, Result};
use crate::locale::t;

/// A file's text, with plain `\n` line ends and no byte-order mark.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextFile {
    /// The text. Bytes that the encoding cannot read have become U+FFFD.
    pub text: String,
    /// The file's name; for a zip, the name of the file inside.
    pub name: String,
    /// The encoding's name.
    pub encoding: &'static str,
    /// True if nobody said which encoding it has, and it is not UTF-8.
    pub guessed: bool,
    pub(super) path: PathBuf,
}

impl TextFile {
    /// Reads a file, or the one text file in a zip or gzip.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_as(path.as_ref(), None)
    }

    /// Reads it in the named encoding, unless a byte-order mark says otherwise.
    pub fn read_as(path: &Path, encoding: Option<&str>) -> Result<Self> {
        let named = encoding.map(encoding_named).transpose()?;
        let (name, bytes) = unpack(path)?;
        let stated = Encoding::for_bom(&bytes).map(|(marked, _)| marked).or(named);
        let encoding = stated.unwrap_or_else(|| detect(&bytes));
        let mut text = match encoding.decode_without_bom_handling(&bytes).0 {
            Cow::Owned(text) => text,
            Cow::Borrowed(_) => String::from_utf8(bytes).expect("only UTF-8 is borrowed"),
        };
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if text.contains('\r') {
            text = text.replace("\r\n", "\n");
            if Self::ends_lines_with_cr(text.as_bytes()) {
                text = text.replace('\r', "\n");
            }
        }
        if let Some(at) = text.find('\0').filter(|_| named.is_none()) {
            let line = 1 + text[..at].matches('\n').count();
            let mend = "save it as UTF-8 without them; or name its encoding, as in --encoding utf-16le";
            return Err(Error::file(path, format!("line {line} holds a NUL, which plain text does not; {mend}")));
        }
        Ok(Self {
            text,
            name,
            path: path.into(),
            encoding: encoding.name(),
            guessed: stated.is_none() && encoding != UTF_8,
        })
    }

    /// Says how it is read.
    pub fn note(&self) -> String {
        let doubt =
            if self.guessed { t!(" (a guess; if the text looks wrong, name another with --encoding)") } else { "" };
        t!("{name} is read as {encoding}{doubt}", name = self.name, encoding = self.encoding.to_uppercase(), doubt)
    }

    /// Refuses a name that [`read_as`](Self::read_as) would not know.
    pub fn check_encoding(name: &str) -> Result<()> {
        encoding_named(name).map(drop)
    }

    /// Whether lines end as on an old Mac. Otherwise a stray CR is a space, and does not shift the lines of a parallel file.
    pub fn ends_lines_with_cr(bytes: &[u8]) -> bool {
        let feeds = bytes.iter().filter(|&&byte| byte == b'\n').count();
        bytes.split(|&byte| byte == b'\r').skip(1).filter(|after| !after.starts_with(b"\n")).count() > feeds
    }

    pub(super) fn has_ending(&self, endings: &[&str]) -> bool {
        endings.iter().any(|ending| self.name.to_lowercase().trim_end_matches(".gz").ends_with(ending))
    }
}

/// chardetng's guess, from 16 KiB where ASCII ends. Told that they are from China, it reads a lone 你好 right.
fn detect(bytes: &[u8]) -> &'static Encoding {
    let rest = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(100)..];
    let (sample, mut detector) = (&rest[..rest.len().min(1 << 14)], EncodingDetector::new(Iso2022JpDetection::Deny));
    let runs = || sample.split(u8::is_ascii).map(<[u8]>::len);
    let is_a_few_pairs = runs().sum::<usize>() <= 12 && runs().all(|run| run % 2 == 0);
    detector.feed(sample, false);
    Some(detector.guess(is_a_few_pairs.then_some(b"cn"), Utf8Detection::Allow))
        .filter(|&guess| guess != GBK)
        .unwrap_or(GB18030)
}

/// The encoding that has this label in the WHATWG standard.
fn encoding_named(name: &str) -> Result<&'static Encoding> {
    let known = "utf-8, utf-16le, utf-16be, gb18030, big5, shift_jis, euc-kr, windows-1251 or windows-1252";
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or_else(|| Error::Setting(format!("no encoding is called {name:?}; try {known}")))
}
