//! Fetching a model, from a mock hub on localhost.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;

use super::*;

/// Answers each request, given as its lines, on localhost. Returns the address.
fn serve(answer: fn(&[String]) -> Vec<u8>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let request: Vec<String> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            // The client hangs up early when it only wants the headers.
            drop(stream.write_all(&answer(&request)));
        }
    });
    address
}

/// Serves the tiny T5 fixture as `mock/t5`.
fn mock_hub() -> String {
    serve(|request| {
        let name = request[0].split(' ').nth(1).unwrap().strip_prefix("/mock/t5/resolve/main/");
        let body =
            name.map(|name| std::fs::read(repository("tests/fixtures/t5").join(name)).unwrap()).unwrap_or_default();
        let (status, size) = (if name.is_some() { 200 } else { 404 }, body.len());
        let head = format!(
            "HTTP/1.1 {status} -\r\nConnection: close\r\nETag: \"{size}\"\r\nX-Repo-Commit: abc\r\n\
                 Content-Range: bytes 0-0/{size}\r\nContent-Length: {size}\r\n\r\n"
        );
        [head.as_bytes(), &body].concat()
    })
}

#[test]
fn downloads_once_into_the_shared_cache_and_names_the_mend_for_each_failure() {
    let (desk, hub) = (Desk::new(), mock_hub());
    let translate = |model: &str, endpoint: &str, offline: &str| {
        let mut command = desk.command(&format!("translate --model {model} --max-tokens 3 cat"));
        command
            .env_clear()
            .env("HF_HOME", desk.folder.join("hf"))
            .env("HF_ENDPOINT", endpoint)
            .env("HF_HUB_OFFLINE", offline);
        finish(&mut command, b"")
    };
    let closed = format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    translate("mock/t5", &hub, "1").ends(1, &["HF_HUB_OFFLINE"]);
    translate("mock/t5", &closed, "").ends(1, &["HF_ENDPOINT", "HTTPS_PROXY"]);
    translate("mock/other", &hub, "").ends(1, &["mock/other", "check the spelling"]);
    let first = translate("mock/t5", &hub, "").ends(0, &[]).out;
    assert_eq!(translate("mock/t5", &closed, "1").ends(0, &[]).out, first);

    desk.write("hf/hub/models--mock--t5/snapshots/abc/model.safetensors", "");
    translate("mock/t5", &hub, "").ends(1, &["model.safetensors", "0 bytes", "delete", "models--mock--t5"]);
}

/// A mirror that names the commit only to a HEAD, and drops its first download of the weights half way.
fn mock_mirror() -> String {
    serve(|request| {
        let name = request[0].split(' ').nth(1).unwrap().rsplit('/').next().unwrap();
        let file = std::fs::read(repository("tests/fixtures/t5").join(name)).unwrap();
        let range = request.iter().find_map(|line| line.strip_prefix("Range: bytes=")?.split_once('-'));
        let first: usize = range.map_or(0, |(first, _)| first.parse().unwrap());
        let last = if name.ends_with("safetensors") && first == 0 { file.len() / 2 } else { file.len() };
        let (status, body) = match range {
            None => ("200 -\r\nX-Repo-Commit: abc", &[][..]),
            Some(_) => ("206 -", &file[first..last]),
        };
        let head = format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", file.len() - first);
        [head.as_bytes(), body].concat()
    })
}

#[test]
fn a_sparing_mirror_works_and_a_cut_download_goes_on() {
    let (desk, mirror) = (Desk::new(), mock_mirror());
    let translate = |offline: &str| {
        let mut command = desk.command("translate --model mock/t5 --max-tokens 3 cat");
        command.env_clear().env("HF_HOME", &desk.folder).env("HF_ENDPOINT", &mirror).env("HF_HUB_OFFLINE", offline);
        finish(&mut command, b"")
    };
    translate("").ends(1, &["model.safetensors", "Try again"]);
    translate("").ends(0, &[]);
    translate("1").ends(0, &[]);
    let fetched = std::fs::read(desk.folder.join("hub/models--mock--t5/snapshots/abc/model.safetensors")).unwrap();
    assert!(fetched == std::fs::read(repository("tests/fixtures/t5/model.safetensors")).unwrap());
}
