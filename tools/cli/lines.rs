//! Standard input, a line at a time.

use std::io::{BufRead, BufReader, Read, Stdin};

use anyhow::{Context, Result, ensure};
use transformer_steps::limits::MAX_TOKENS;

const LONGEST_LINE: usize = 1024 * MAX_TOKENS;

pub struct Lines {
    input: BufReader<Stdin>,
    /// That of the last line that was given out, counting from 1.
    pub number: usize,
}

impl Lines {
    pub fn new() -> Self {
        Self { input: BufReader::with_capacity(1 << 16, std::io::stdin()), number: 0 }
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
