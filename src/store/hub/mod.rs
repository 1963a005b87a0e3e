//! Fetches a model from the Hugging Face hub, into the cache that other tools share.

mod cache;
mod client;
mod download;
mod failure;
mod proxy;
mod remote;
mod settings;

use std::cell::{Cell, OnceCell};
use std::path::{Path, PathBuf};

use self::cache::Cache;
use self::client::Client;
use self::failure::{Failure, MAX_TRIES};
use self::remote::Remote;
#[cfg(feature = "language-models")]
pub(super) use self::remote::hash;
use super::model_files::{CONFIG, INDEX, ModelFiles, WHOLE};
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

fn failure(id: &str, problem: impl Into<String>) -> Error {
    Error::Download { model: id.to_owned(), problem: problem.into() }
}

/// Loads from one commit: the `wanted` one, or that in the cache; or the newest, if a file is missing and the hub no longer has that one.
pub(super) fn open<T>(id: &str, wanted: Option<&str>, load: impl Fn(&Hub) -> Result<T>) -> Result<T> {
    let folder =
        settings::cache().ok_or_else(|| failure(id, "there is no home folder for the model cache; set HF_HOME"))?;
    let cache = &Cache::new(&folder, id);
    let at = |commit: Option<String>| {
        let commit = commit.map_or_else(OnceCell::new, OnceCell::from);
        Hub { id, cache, commit, link: OnceCell::new(), has_moved: Cell::new(false) }
    };
    let cached = at(wanted.map(String::from).or_else(|| cache.main()));
    let loaded = load(&cached);
    if !cached.has_moved.get() {
        return loaded;
    }
    let newest = at(None);
    let loaded = load(&newest)?;
    // Until now the old commit has gone on working offline.
    if let Some(commit) = newest.commit.get().filter(|_| newest.has_weights()) {
        cache.set_main(commit).map_err(|cause| newest.explain(CONFIG, cause))?;
    }
    Ok(loaded)
}

pub(super) struct Hub<'a> {
    id: &'a str,
    cache: &'a Cache,
    commit: OnceCell<String>,
    /// The client, and the name by which the hub gives that commit.
    link: OnceCell<Result<(Client, String), Failure>>,
    has_moved: Cell<bool>,
}

impl Hub<'_> {
    fn cached(&self, file: &str) -> Option<PathBuf> {
        self.cache.find(self.commit.get()?, file)
    }

    fn has_weights(&self) -> bool {
        self.cached(WHOLE).or_else(|| self.cached(INDEX)).is_some()
    }

    fn connect(&self) -> Result<(Client, String), Failure> {
        if let Some(variable) = settings::switched_on(&["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"]) {
            return Err(Failure::Offline(variable));
        }
        // A model that can do without the network does not wait long for it.
        let (client, tries) = (Client::from_environment()?, if self.has_weights() { 1 } else { MAX_TRIES });
        let commit_of = |revision: &str| {
            Remote::describe(&client, client.address(self.id, revision, CONFIG), CONFIG, tries).map(|file| file.commit)
        };
        let newest = match commit_of("main") {
            Err(Failure::Status(401)) if client.has_sent_a_token() => Err(Failure::Here(
                "the hub refuses it with your token too: the name is misspelt, or the token has expired or may not read it".into(),
            )),
            newest => newest,
        }?;
        let commit = self.commit.get_or_init(|| newest.clone());
        if self.cache.main().is_none() {
            self.cache.set_main(commit)?;
        }
        // Some mirrors know a model by its branch alone.
        let revision = match *commit == newest {
            true => "main",
            false if commit_of(commit).is_ok_and(|served| served == *commit) => commit,
            false => return Err(Failure::Moved),
        };
        Ok((client, revision.to_owned()))
    }

    fn describe(&self, file: &str) -> Result<(Remote, &Client), Failure> {
        let (client, revision) = self.link.get_or_init(|| self.connect()).as_ref().map_err(Clone::clone)?;
        let remote = Remote::describe(client, client.address(self.id, revision, file), file, MAX_TRIES)?;
        if self.commit.get() == Some(&remote.commit) { Ok((remote, client)) } else { Err(Failure::Moved) }
    }

    fn explain(&self, file: &str, cause: Failure) -> Error {
        self.has_moved.set(self.has_moved.get() || matches!(cause, Failure::Moved));
        let token = "HF_TOKEN, which is sent only over https; a saved token is not sent to a mirror";
        let problem = match cause {
            Failure::Status(401 | 403 | 404) if self.cached(CONFIG).is_none() => format!(
                "it is not a folder here, and the hub gives no {file} for that name; check the spelling, as in \
                 google-t5/t5-small. A mirror may lack a model, and a private one needs {token}"
            ),
            Failure::Status(404) => format!("the hub has this model, but no {file} for it"),
            Failure::Status(status @ (401 | 403)) => {
                format!("the hub refuses {file} (status {status}); it needs {token}")
            }
            Failure::Offline(_) => {
                let state = if self.cached(file).is_some() { "is damaged in" } else { "is not in" };
                format!("{file} {state} the cache, and {cause}; unset it once to download it")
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
        if let Some(path) = self.cached(file).filter(|path| cache::is_whole(path)) {
            return Ok(path);
        }
        let stored = self.describe(file).and_then(|(remote, client)| self.cache.store(&remote, client));
        stored.map_err(|cause| self.explain(file, cause))
    }

    fn first_of(&self, files: &[&'static str]) -> Result<Option<&'static str>> {
        if let Some(cached) = files.iter().find(|file| self.cached(file).is_some()) {
            return Ok(Some(cached));
        }
        for file in files {
            match self.describe(file) {
                Ok(_) => return Ok(Some(file)),
                Err(Failure::Status(404)) => {}
                Err(cause) => return Err(self.explain(file, cause)),
            }
        }
        Ok(None)
    }

    /// A file's absence is noted in the cache, so that the next load needs no network.
    fn optional(&self, file: &'static str) -> Result<Option<PathBuf>> {
        let note = self.commit.get().map(|commit| self.cache.note_of_absence(commit, file));
        if self.cached(file).is_some() {
            return self.fetch(file).map(Some);
        }
        // As in Python, a cached model is whole as it is when the hub cannot be asked.
        let is_cut_off = || {
            let failure = self.link.get_or_init(|| self.connect()).as_ref().err();
            failure.is_some_and(|cause| !matches!(cause, Failure::Moved))
        };
        if note.as_ref().is_some_and(|note| note.exists()) || (self.has_weights() && is_cut_off()) {
            return Ok(None);
        }
        if self.first_of(&[file])?.is_some() {
            return self.fetch(file).map(Some);
        }
        // A cache that cannot be written only costs another question.
        note.and_then(|note| std::fs::create_dir_all(note.parent()?).and_then(|()| std::fs::write(&note, "")).ok());
        Ok(None)
    }

    #[cfg(feature = "language-models")]
    fn id_and_commit(&self) -> Option<(&str, String)> {
        self.commit.get().map(|commit| (self.id, commit.clone()))
    }

    fn lack(&self, problem: &str) -> Error {
        failure(self.id, problem)
    }
}
