//! What the hub says of a file, and whether a file here is that file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sha1::Sha1;
use sha2::{Digest, Sha256};
use ureq::Response;
use url::Url;

use super::client::{Client, Next};
use super::failure::{Failure, persist};

pub(super) struct Remote {
    pub file: String,
    pub address: Url,
    pub commit: String,
    pub size: Option<u64>,
    /// Its name in the cache: its hash, where the hub gives one.
    pub blob: String,
}

/// The headers that matter, gathered along a chain of redirects.
#[derive(Default)]
struct Heard {
    commit: Option<String>,
    etag: Option<String>,
    size: Option<u64>,
}

impl Heard {
    fn add(&mut self, answer: &Response, is_endpoint: bool) -> Next {
        let commit = answer.header("x-repo-commit");
        // A redirect's length and tag are those of its own few words, and a storage server's tag is not the hub's hash.
        let is_file = answer.status() == 200;
        let etag = answer.header("etag").filter(|_| is_file && (is_endpoint || commit.is_some()));
        let etag = answer.header("x-linked-etag").or(etag).map(|tag| tag.trim_start_matches("W/").trim_matches('"'));
        let size = answer.header("x-linked-size").or(answer.header("content-length").filter(|_| is_file));
        // Both become names in the cache.
        let if_hex = |text: &str| (!text.is_empty() && is_hex(text)).then(|| text.to_lowercase());
        self.commit = self.commit.take().or(commit.and_then(if_hex));
        self.etag = self.etag.take().or(etag.and_then(if_hex));
        self.size = self.size.or(size.and_then(|size| size.parse().ok()).filter(|&size| size > 0));
        if self.commit.is_some() && self.etag.is_some() && self.size.is_some() { Next::Stop } else { Next::Follow }
    }
}

fn is_hex(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_hexdigit())
}

impl Remote {
    /// Asks without a token first.
    pub(super) fn describe(client: &Client, address: Url, file: &str, tries: u32) -> Result<Self, Failure> {
        match Self::ask(client, address.clone(), file, tries) {
            Err(Failure::Status(401 | 403)) if client.starts_to_use_the_token()? => {
                Self::ask(client, address, file, tries)
            }
            answer => answer,
        }
    }

    fn ask(client: &Client, address: Url, file: &str, tries: u32) -> Result<Self, Failure> {
        let mut heard = Heard::default();
        // Some mirrors name the commit only to a HEAD, and others name the size only to a GET or refuse a HEAD.
        for method in ["HEAD", "GET"] {
            let answer = persist(tries, |_| {
                client.request(method, address.clone(), 0, |url, answer| heard.add(answer, client.is_endpoint(url)))
            });
            match answer {
                Ok(_) if heard.commit.is_some() && heard.size.is_some() => break,
                Ok(_) => {}
                Err(Failure::Status(403 | 405 | 501)) if method == "HEAD" => {}
                Err(cause) => return Err(cause),
            }
        }
        let commit =
            heard.commit.ok_or_else(|| Failure::Network("the server names no commit, as a hub does".into()))?;
        let blob = heard.etag.unwrap_or_else(|| format!("{commit}-{file}"));
        let remote = Self { file: file.to_owned(), address, commit, size: heard.size, blob };
        if remote.size.is_none() && !remote.has_hash() {
            return Err(Failure::Network("the server names neither its size nor its hash".into()));
        }
        Ok(remote)
    }

    fn has_hash(&self) -> bool {
        is_hex(&self.blob) && [40, 64].contains(&self.blob.len())
    }

    /// The hub names a large file by its SHA-256, and a small one as git does.
    pub(super) fn check(&self, path: &Path) -> Result<(), Failure> {
        let file = File::open(path).map_err(Failure::at(path))?;
        let size = file.metadata().map_err(Failure::at(path))?.len();
        if let Some(expected) = self.size.filter(|&expected| expected != size) {
            return Err(Failure::Network(format!("{size} bytes came, and it should have {expected}")));
        }
        if !self.has_hash() {
            return Ok(());
        }
        let hash = match self.blob.len() {
            40 => hash(Sha1::new_with_prefix(format!("blob {size}\0")), file),
            _ => hash(Sha256::new(), file),
        };
        if hash.map_err(Failure::at(path))? != self.blob {
            return Err(Failure::Network("what came does not match the hub's hash".into()));
        }
        Ok(())
    }
}

pub(in crate::store) fn hash(mut digest: impl Digest, mut file: impl Read) -> io::Result<String> {
    let mut piece = vec![0; 1 << 16];
    while let count @ 1.. = file.read(&mut piece)? {
        digest.update(&piece[..count]);
    }
    Ok(digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
