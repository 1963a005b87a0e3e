//! A hub on localhost that holds the tiny T5 as `mock/t5`, and misbehaves as each test tells it to.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use sha2::Digest;

use super::*;

pub const WEIGHTS: &str = "model.safetensors";

pub type Files = BTreeMap<String, Vec<u8>>;

pub fn t5_files() -> Files {
    let read = |name| std::fs::read(repository("tests/fixtures/t5").join(name)).unwrap();
    ["config.json", "tokenizer.json", WEIGHTS].map(|name| (name.to_owned(), read(name))).into()
}

#[derive(Clone)]
pub struct Request {
    pub is_get: bool,
    pub path: String,
    pub file: String,
    pub from_byte: usize,
    pub token: Option<String>,
    /// How many GETs of this file came before it.
    pub earlier_gets: usize,
}

pub struct Answer {
    pub status: u16,
    pub headers: BTreeMap<&'static str, String>,
    pub body: Vec<u8>,
    /// After the body, the connection stays open and silent.
    pub stalls: bool,
}

impl Answer {
    pub fn plain(status: u16, body: &[u8]) -> Self {
        Self { status, headers: [("Content-Length", body.len().to_string())].into(), body: body.into(), stalls: false }
    }

    pub fn with(mut self, header: &'static str, value: impl ToString) -> Self {
        self.headers.insert(header, value.to_string());
        self
    }

    /// As the hub itself would answer.
    pub fn right(request: &Request, files: &Files) -> Self {
        let Some(file) = files.get(&request.file).filter(|_| request.path.contains("/mock/t5/")) else {
            return Self::plain(404, b"");
        };
        let hash = match request.file.ends_with(".json") {
            true => format!("{:x}", sha1::Sha1::digest([format!("blob {}\0", file.len()).as_bytes(), file].concat())),
            false => format!("{:x}", sha2::Sha256::digest(file)),
        };
        let (first, size) = (request.from_byte, file.len());
        let answer = match first {
            0 => Self::plain(200, file),
            _ => Self::plain(206, &file[first..]).with("Content-Range", format!("bytes {first}-{}/{size}", size - 1)),
        };
        answer.with("ETag", format!("\"{hash}\"")).with("X-Repo-Commit", "abc")
    }
}

pub struct Mock {
    pub address: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    /// `alter` is given each request and its right answer.
    pub fn serving(files: Files, alter: impl Fn(&Request, Answer) -> Answer + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { address: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = Arc::clone(&mock.requests);
        std::thread::spawn(move || {
            let mut stalled = Vec::new();
            for mut stream in listener.incoming().map(Result::unwrap) {
                accept_socks(&mut stream);
                let request = read(&stream, &requests.lock().unwrap());
                requests.lock().unwrap().push(request.clone());
                let answer = alter(&request, Answer::right(&request, &files));
                let headers: String =
                    answer.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
                let head = format!("HTTP/1.1 {} -\r\nConnection: close\r\n{headers}\r\n", answer.status);
                // The client hangs up early when it only wants the headers.
                stream.write_all(&[head.as_bytes(), if request.is_get { &answer.body } else { &[] }].concat()).ok();
                stalled.extend(answer.stalls.then_some(stream));
            }
        });
        mock
    }

    pub fn honest() -> Self {
        Self::serving(t5_files(), |_, answer| answer)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// The byte at which each download of the file began.
    pub fn downloads_of(&self, file: &str) -> Vec<usize> {
        self.requests().iter().filter(|seen| seen.is_get && seen.file == file).map(|seen| seen.from_byte).collect()
    }
}

fn read(stream: &TcpStream, earlier: &[Request]) -> Request {
    let lines: Vec<String> = BufReader::new(stream).lines().map(Result::unwrap).take_while(|l| !l.is_empty()).collect();
    let after = |start: &str| lines.iter().find_map(|line| line.strip_prefix(start));
    let path = lines[0].split(' ').nth(1).unwrap().to_owned();
    let file = path.rsplit('/').next().unwrap().to_owned();
    Request {
        is_get: lines[0].starts_with("GET"),
        from_byte: after("Range: bytes=").map_or(0, |range| range.trim_end_matches('-').parse().unwrap()),
        token: after("Authorization: Bearer ").map(String::from),
        earlier_gets: earlier.iter().filter(|seen| seen.is_get && seen.file == file).count(),
        path,
        file,
    }
}

/// Plays a SOCKS5 proxy too, which is asked for a host by name and then answers in that host's place.
fn accept_socks(stream: &mut TcpStream) {
    let mut first = [0];
    stream.peek(&mut first).unwrap();
    if first != [5] {
        return;
    }
    let take = |stream: &mut TcpStream, count: u8| {
        let mut bytes = vec![0; count.into()];
        stream.read_exact(&mut bytes).unwrap();
        bytes
    };
    let methods = take(stream, 2)[1];
    take(stream, methods);
    stream.write_all(&[5, 0]).unwrap();
    let connect = take(stream, 5);
    assert_eq!(connect[3], 3, "the host is not given by name");
    take(stream, connect[4] + 2);
    stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
}
