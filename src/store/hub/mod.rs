//! Fetches a model from the Hugging Face hub, into the cache that other tools share.

mod cache;
mod client;
mod download;
mod failure;
mod proxy;
mod remote;

use std::path::{Path, PathBuf};

use self::cache::Cache;
use self::client::Client;
use self::failure::Failure;
use self::remote::Remote;
use super::model_files::{CONFIG, ModelFiles};
use crate::error::{Error, Result};

/// Well-known models that are mostly named without their owner.
const WELL_KNOWN: [&str; 6] = [
    "google-t5/t5-small",
    "openai-community/gpt2",
    "distilbert/distilgpt2",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-chinese",
];

/// `owner/name`, unless it is or could be meant as a path on this machine.
pub(super) fn as_id(model: &Path) -> Option<&str> {
    let has_name = |id: &&str| id.split_once('/').is_some_and(|(_, name)| model.as_os_str().eq_ignore_ascii_case(name));
    if let Some(id) = WELL_KNOWN.into_iter().find(has_name).filter(|_| !model.exists()) {
        return Some(id);
    }
    let (owner, name) = model.to_str()?.split_once('/')?;
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    model.to_str().filter(|_| is_name(owner) && is_name(name) && !Path::new(owner).exists())
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn home() -> Option<PathBuf> {
    let caches = variable("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".cache")));
    variable("HF_HOME").map(PathBuf::from).or_else(|| Some(caches?.join("huggingface")))
}

fn failure(id: &str, problem: impl Into<String>) -> Error {
    Error::Download { model: id.to_owned(), problem: problem.into() }
}

pub(super) struct Hub<'a> {
    id: &'a str,
    cache: Cache,
}

impl<'a> Hub<'a> {
    pub(super) fn new(id: &'a str) -> Result<Self> {
        let folder = variable("HF_HUB_CACHE").map(PathBuf::from).or_else(|| Some(home()?.join("hub")));
        let folder = folder.ok_or_else(|| failure(id, "there is no home folder for the model cache; set HF_HOME"))?;
        Ok(Self { id, cache: Cache::new(&folder, id) })
    }

    fn client(&self, file: &str) -> Result<Client> {
        let offline = variable("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        if ["1", "on", "yes", "true"].contains(&offline.as_str()) {
            let state = if self.cache.find(file).is_some() { "is damaged in" } else { "is not in" };
            let problem = format!("{file} {state} the cache, and HF_HUB_OFFLINE is set; unset it once to download it");
            return Err(failure(self.id, problem));
        }
        Client::from_environment().map_err(|cause| self.explain(file, cause))
    }

    fn explain(&self, file: &str, cause: Failure) -> Error {
        let problem = match cause {
            Failure::Status(401 | 403 | 404) if self.cache.find(CONFIG).is_none() => format!(
                "it is not a folder here, and the hub gives no {file} for that name; check the spelling, as in \
                 google-t5/t5-small. A private model needs HF_TOKEN, and a mirror may lack a model"
            ),
            Failure::Status(404) => format!("the hub has this model, but no {file} for it"),
            Failure::Status(status @ (401 | 403)) => {
                format!("the hub refuses {file} (status {status}); set HF_TOKEN to a token that may read the model")
            }
            Failure::Here(problem) => problem,
            cause => format!(
                "{file} could not be downloaded ({cause}). Try again, which goes on where it stopped; or set \
                 HF_ENDPOINT to a mirror or HTTPS_PROXY to a proxy; or name a folder that holds the model"
            ),
        };
        failure(self.id, problem)
    }
}

impl ModelFiles for Hub<'_> {
    fn fetch(&self, file: &str) -> Result<PathBuf> {
        if let Some(path) = self.cache.find(file).filter(|path| cache::is_whole(path)) {
            return Ok(path);
        }
        let client = self.client(file)?;
        let remote = Remote::describe(&client, self.id, file);
        let stored = remote.and_then(|remote| self.cache.store(&remote, &client));
        stored.map_err(|cause| self.explain(file, cause))
    }

    fn first_of(&self, files: &[&'static str]) -> Result<Option<&'static str>> {
        if let Some(cached) = files.iter().find(|file| self.cache.find(file).is_some()) {
            return Ok(Some(cached));
        }
        for file in files {
            match Remote::describe(&self.client(file)?, self.id, file) {
                Ok(_) => return Ok(Some(file)),
                Err(Failure::Status(404)) => {}
                Err(cause) => return Err(self.explain(file, cause)),
            }
        }
        Ok(None)
    }

    /// A file's absence is noted in the cache, so that the next load needs no network.
    #[cfg(feature = "language-models")]
    fn optional(&self, file: &'static str) -> Result<Option<PathBuf>> {
        let note = self.cache.note_of_absence(file);
        if note.as_ref().is_some_and(|note| note.exists()) {
            return Ok(None);
        }
        if self.first_of(&[file])?.is_some() {
            return self.fetch(file).map(Some);
        }
        // A cache that cannot be written only costs another question.
        note.and_then(|note| std::fs::create_dir_all(note.parent()?).and_then(|()| std::fs::write(&note, "")).ok());
        Ok(None)
    }

    fn lack(&self, problem: &str) -> Error {
        failure(self.id, problem)
    }
}
