//! A pretrained model's JSON files of settings.

use std::path::PathBuf;

use serde_json::Value;

use super::model_files::{CONFIG, ModelFiles};
use super::origin::Family;
use crate::error::{Error, Result};

pub(super) struct Settings {
    pub json: Value,
    pub path: PathBuf,
}

/// Each `model_type` that runs here, and a model that has it.
const TYPES: [(&str, Family, &str); 4] = [
    ("t5", Family::Translator, "google-t5/t5-small"),
    ("gpt2", Family::Writer, "openai-community/gpt2"),
    ("llama", Family::Writer, "HuggingFaceTB/SmolLM2-135M-Instruct"),
    ("bert", Family::Filler, "google-bert/bert-base-chinese"),
];

impl Settings {
    pub fn read(path: PathBuf) -> Result<Self> {
        let json = serde_json::from_slice(&std::fs::read(&path).map_err(Error::io(&path))?);
        let json =
            json.map_err(|cause| Error::file(&path, format!("damaged ({cause}); delete it and fetch it again")))?;
        Ok(Self { json, path })
    }

    /// The `config.json` of a model of this family, or of any.
    pub fn of(files: &dyn ModelFiles, wanted: Option<Family>) -> Result<(Self, Family)> {
        let settings = Self::read(files.fetch(CONFIG)?)?;
        let (name, is_wanted) = (&settings.json["model_type"], |family| wanted.is_none_or(|wanted| wanted == family));
        let mend = match TYPES.iter().find(|(known, ..)| name == known) {
            Some(&(_, family, _)) if is_wanted(family) => return Ok((settings, family)),
            Some((_, family, _)) => format!(" here; {}", family.advice()),
            None => {
                let types = TYPES.iter().filter(|(_, family, _)| is_wanted(*family));
                let types: Vec<String> = types.map(|(known, _, model)| format!("{known:?}, as in {model}")).collect();
                format!("; expected {}", types.join("; or "))
            }
        };
        Err(Error::file(&settings.path, format!("model_type = {name} is not supported{mend}")))
    }

    /// An absent setting has the default that transformers gives it.
    pub fn get<T: serde::de::DeserializeOwned>(&self, name: &str, default: T, expected: &str) -> Result<T> {
        match &self.json[name] {
            Value::Null => Ok(default),
            value => T::deserialize(value).map_err(|_| self.unsupported(name, expected)),
        }
    }

    pub fn number(&self, name: &str, default: usize) -> Result<usize> {
        self.get(name, default, "a whole number")
    }

    pub fn unsupported(&self, name: &str, supported: impl std::fmt::Display) -> Error {
        Error::file(&self.path, format!("{name} = {} is not supported; only {supported} is", self.json[name]))
    }

    /// Each of these settings is absent, or has the one value that is implemented.
    pub fn require(&self, required: &[(&str, Value)]) -> Result<()> {
        // JSON tells 1 from 1.0, and Python does not.
        let is_same = |a: &Value, b: &Value| a == b || a.as_f64().is_some_and(|a| b.as_f64() == Some(a));
        let other =
            required.iter().find(|(name, value)| !self.json[name].is_null() && !is_same(&self.json[name], value));
        other.map_or(Ok(()), |(name, value)| Err(self.unsupported(name, value)))
    }
}
