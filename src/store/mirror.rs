//! Downloads from a mirror that the hub client cannot read.
//!
//! hf-hub looks for a file's commit in the answer to a GET. Some mirrors give it only to a HEAD, which is what
//! Hugging Face's Python client sends.

use std::error::Error;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::PathBuf;

use hf_hub::api::Progress;
use hf_hub::{Cache, Repo};

pub(super) fn download(
    cache: &Cache,
    endpoint: &str,
    token: Option<&str>,
    (id, file): (&str, &str),
    mut progress: impl Progress,
) -> Result<PathBuf, Box<dyn Error>> {
    let request = |method: &str, redirects: u32| {
        let agent = ureq::builder().try_proxy_from_env(true).redirects(redirects).build();
        let request = agent.request(method, &format!("{endpoint}/{id}/resolve/main/{file}"));
        let request = request.set("Accept-Encoding", "identity");
        token.iter().fold(request, |request, token| request.set("Authorization", &format!("Bearer {token}")))
    };
    let head = request("HEAD", 0).call()?;
    // The commit becomes a folder's name.
    let is_hash = |commit: &&str| !commit.is_empty() && commit.chars().all(|c| c.is_ascii_hexdigit());
    let commit = head.header("x-repo-commit").filter(is_hash).ok_or("the server names no commit")?;
    let size = head.header("x-linked-size").or(head.header("content-length"));
    let size: u64 = size.ok_or("the server names no size")?.parse()?;

    let folder = cache.path().join(Repo::model(id.to_owned()).folder_name()).join("snapshots").join(commit);
    let (path, partial) = (folder.join(file), folder.join(format!("{file}.partial")));
    fs::create_dir_all(&folder)?;
    let lock = File::create(cache.path().join(format!(".{commit}.lock")))?;
    lock.lock()?;
    if !path.exists() {
        let mut out = File::options().create(true).append(true).open(&partial)?;
        let kept = Some(out.metadata()?.len()).filter(|&kept| kept < size).unwrap_or(0);
        let answer = request("GET", 5).set("Range", &format!("bytes={kept}-")).call()?;
        // A server may ignore the range, and send the whole file.
        let kept = if answer.status() == 206 { kept } else { 0 };
        out.set_len(kept)?;
        progress.init(size as usize, file);
        progress.update(kept as usize);
        let (mut body, mut piece) = (answer.into_reader().take(size - kept), vec![0; 1 << 16]);
        while let count @ 1.. = body.read(&mut piece)? {
            out.write_all(&piece[..count])?;
            progress.update(count);
        }
        if body.limit() > 0 {
            return Err(format!("the last {} bytes did not come", body.limit()).into());
        }
        drop(out);
        fs::rename(&partial, &path)?;
    }
    cache.model(id.to_owned()).create_ref(commit)?;
    Ok(path)
}
