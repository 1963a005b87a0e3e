//! Fetches a model from the Hugging Face hub, into the cache that other tools share.

use std::path::{Path, PathBuf};

use hf_hub::Cache;
use hf_hub::api::Progress;
use hf_hub::api::sync::{Api, ApiBuilder, ApiError};

use crate::error::{Error, Result};
use crate::translate::Translator;

/// `owner/name`, unless it is or could be meant as a path on this machine.
pub(super) fn as_id(model: &Path) -> Option<&str> {
    let (owner, name) = model.to_str()?.split_once('/')?;
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    model.to_str().filter(|_| is_name(owner) && is_name(name) && !Path::new(owner).exists())
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub(super) fn load(id: &str) -> Result<Translator> {
    let caches = variable("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".cache")));
    let home = variable("HF_HOME").map(PathBuf::from).or_else(|| Some(caches?.join("huggingface")));
    let folder = variable("HF_HUB_CACHE").map(PathBuf::from).or_else(|| Some(home?.join("hub")));
    let folder =
        folder.ok_or_else(|| failure(id, "there is no home folder for the model cache; set HF_HOME".into()))?;
    let cache = Cache::new(folder.clone());
    super::t5::load(|file| fetch(&cache, id, file)).map_err(|error| match error {
        Error::File { path, problem } if !problem.contains("not supported") => {
            let cached = folder.join(format!("models--{}", id.replace('/', "--")));
            Error::File { path, problem: format!("{problem}. To start afresh, delete {}", cached.display()) }
        }
        other => other,
    })
}

fn failure(id: &str, problem: String) -> Error {
    Error::Download { model: id.to_owned(), problem }
}

fn fetch(cache: &Cache, id: &str, file: &str) -> Result<PathBuf> {
    if let Some(path) = cache.model(id.to_owned()).get(file) {
        return Ok(path);
    }
    if variable("HF_HUB_OFFLINE")
        .is_some_and(|value| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str()))
    {
        let problem =
            format!("{file} is not in the cache, and HF_HUB_OFFLINE is set; unset it once to download the model");
        return Err(failure(id, problem));
    }
    let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
    let (endpoint, token) = (endpoint.trim_end_matches('/'), variable("HF_TOKEN").or_else(|| cache.token()));
    let api = ApiBuilder::from_cache(cache.clone()).with_endpoint(endpoint.to_owned()).with_token(token.clone());
    let download = |api: Api| api.model(id.to_owned()).download_with_progress(file, Tenths::default());
    let failed = |cause: &dyn std::error::Error| {
        format!(
            "{file} could not be downloaded ({cause}). Try again, which goes on where it stopped; or set HF_ENDPOINT to a \
             mirror or HTTPS_PROXY to a proxy; or name a folder that holds the model"
        )
    };
    let problem = match api.with_retries(2).build().and_then(download) {
        Ok(path) => return Ok(path),
        Err(ApiError::MissingHeader(_)) => {
            let path = super::mirror::download(cache, endpoint, token.as_deref(), (id, file), Tenths::default());
            return path.map_err(|cause| failure(id, failed(&*cause)));
        }
        Err(ApiError::RequestError(error)) if matches!(*error, ureq::Error::Status(401 | 403 | 404, _)) => format!(
            "it is not a folder here, and the hub gives no {file} for that name; check the spelling, as in google-t5/t5-small"
        ),
        Err(ApiError::LockAcquisition(_)) => {
            format!("another program is downloading {file}; try again when it is done")
        }
        Err(cause) => failed(&cause),
    };
    Err(failure(id, problem))
}

/// Reports a large download on standard error in whole lines, which a notebook can show too.
#[derive(Default)]
struct Tenths {
    file: String,
    size: usize,
    received: usize,
}

impl Progress for Tenths {
    fn init(&mut self, size: usize, file: &str) {
        *self = Self { file: file.to_owned(), size, received: 0 };
    }

    fn update(&mut self, bytes: usize) {
        let tenths = |received: usize| 10 * received / self.size.max(1);
        if self.size > 10_000_000 && tenths(self.received + bytes) > tenths(self.received) {
            eprintln!("downloading {}: {}0% of {} MB", self.file, tenths(self.received + bytes), self.size / 1_000_000);
        }
        self.received += bytes;
    }

    fn finish(&mut self) {}
}
