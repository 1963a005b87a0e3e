//! Brings a file's bytes, going on from where an earlier try stopped.

use std::fmt::Arguments;
use std::fs::{self, File};
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::client::{Client, Next};
use super::failure::{Failure, MAX_TRIES, persist};
use super::remote::Remote;
use crate::limits::MAX_PARAMETERS;

/// The largest model, in 64-bit numbers.
const MAX_FILE_BYTES: u64 = 8 * MAX_PARAMETERS as u64;

/// On success, `partial` holds the file, checked.
pub(super) fn download(client: &Client, remote: &Remote, partial: &Path) -> Result<(), Failure> {
    if let Some(size) = remote.size.filter(|&size| size > MAX_FILE_BYTES) {
        return Err(Failure::Here(format!("{} has {size} bytes; the limit is {MAX_FILE_BYTES}", remote.file)));
    }
    let length = || fs::metadata(partial).map_or(0, |file| file.len());
    loop {
        let (inherited, mut furthest) = (length(), length());
        persist(MAX_TRIES, |advanced| {
            let result = receive(client, remote, partial);
            *advanced = length() > furthest;
            furthest = furthest.max(length());
            result
        })?;
        let Err(cause) = remote.check(partial) else { return Ok(()) };
        fs::remove_file(partial).map_err(Failure::at(partial))?;
        // The bytes that an earlier run left may be the wrong ones.
        if inherited == 0 {
            return Err(cause);
        }
    }
}

fn receive(client: &Client, remote: &Remote, partial: &Path) -> Result<(), Failure> {
    let here = Failure::at(partial);
    // Not opened to append, as Windows then refuses to shorten it.
    let mut out = File::options().create(true).write(true).truncate(false).open(partial).map_err(&here)?;
    let (kept, size) = (out.metadata().map_err(&here)?.len(), remote.size.unwrap_or(MAX_FILE_BYTES));
    if kept >= size {
        return Ok(());
    }
    let get = |from_byte| client.request("GET", remote.address.clone(), from_byte, |_, _| Next::Follow);
    let goes_on = |answer: &ureq::Response| {
        answer.header("content-range").is_none_or(|range| range.starts_with(&format!("bytes {kept}-")))
    };
    let (answer, mut received) = match get(kept) {
        Ok(answer) if answer.status() != 206 => (answer, 0),
        Ok(answer) if goes_on(&answer) => (answer, kept),
        Ok(_) | Err(Failure::Status(416)) => (get(0)?, 0),
        Err(cause) => return Err(cause),
    };
    out.set_len(received).and_then(|()| out.seek(SeekFrom::Start(received))).map_err(&here)?;

    // One byte too many is enough for the check to refuse.
    let (mut body, mut piece) = (answer.into_reader().take(size - received + 1), vec![0; 1 << 16]);
    while let count @ 1.. = body.read(&mut piece).map_err(broken)? {
        out.write_all(&piece[..count]).map_err(&here)?;
        let before = 10 * received / size;
        received += count as u64;
        let tenths = 10 * received / size;
        // Whole lines, which a notebook can show too.
        if remote.size > Some(10_000_000) && tenths > before {
            tell(format_args!("downloading {}: {tenths}0% of {} MB", remote.file, size / 1_000_000));
        }
    }
    if remote.size.is_some() && received < size {
        return Err(Failure::Network(format!("the last {} bytes did not come", size - received)));
    }
    out.sync_all().map_err(&here)
}

fn broken(cause: std::io::Error) -> Failure {
    Failure::Network(match cause.kind() {
        ErrorKind::TimedOut | ErrorKind::WouldBlock => "nothing came for HF_HUB_DOWNLOAD_TIMEOUT seconds".into(),
        _ => cause.to_string(),
    })
}

/// A closed standard error must not end a download.
pub(super) fn tell(news: Arguments) {
    writeln!(std::io::stderr(), "{news}").ok();
}
