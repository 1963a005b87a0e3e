//! Standard input, or a file in its place, a line at a time.

use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use transformer_steps::limits::MAX_TOKENS;
use transformer_steps::text::TextFile;

const LONGEST_LINE: usize = 1024 * MAX_TOKENS;

pub type Reader = BufReader<Box<dyn Read>>;

/// PowerShell has no `<`, and the one that comes with Windows turns Chinese into question marks in a pipe.
#[derive(clap::Args)]
pub struct Input {
    /// Read the lines of this file, in any usual encoding, in place of standard input
    #[arg(long = "input", id = "input", value_name = "FILE", conflicts_with = "text")]
    pub file: Option<PathBuf>,
}

impl Input {
    pub fn open(&self) -> Result<Reader> {
        let Some(path) = &self.file else { return Ok(BufReader::with_capacity(1 << 16, Box::new(std::io::stdin()))) };
        let file = TextFile::read(path)?;
        if file.guessed {
            tell!(
                "warning: {} is not UTF-8, and is read as {}; if that is wrong, save it as UTF-8",
                path.display(),
                file.encoding
            );
        }
        Ok(BufReader::with_capacity(1 << 16, Box::new(Cursor::new(file.text))))
    }
}

pub struct Lines {
    input: Reader,
    /// That of the last line that was given out, counting from 1.
    pub number: usize,
}

impl Lines {
    pub fn of(input: &Input) -> Result<Self> {
        Ok(Self { input: input.open()?, number: 0 })
    }

    /// Without the spaces around it. None at the end.
    pub fn next(&mut self) -> Result<Option<String>> {
        let (mut bytes, number) = (Vec::new(), self.number + 1);
        if (&mut self.input).take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        ensure!(bytes.len() <= LONGEST_LINE, "line {number} is past the limit of {LONGEST_LINE} bytes");
        let line =
            String::from_utf8(bytes).ok().with_context(|| format!("line {number} is not UTF-8; save it as UTF-8"))?;
        self.number = number;
        Ok(Some(line.trim_start_matches('\u{feff}').trim().to_owned()))
    }

    /// Whether the next has come already, so that asking for it keeps nobody waiting.
    pub fn has_another(&self) -> bool {
        self.input.buffer().contains(&b'\n')
    }
}
