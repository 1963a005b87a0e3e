//! A pretrained model's JSON files of settings.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::model_files::{CONFIG, ModelFiles};
use super::origin::Family;
use crate::engine::random::Init;
use crate::error::{Error, Result};

#[derive(Clone)]
pub(super) struct Settings {
    pub json: Value,
    pub path: PathBuf,
    /// The names that have been asked for, and so are honoured.
    asked: RefCell<BTreeSet<String>>,
}

/// In any model's `config.json`: names and notes, how it is stored, what it reports, and what only training uses.
const HARMLESS: &str = "architectures name_or_path dtype torch_dtype transformers.js_config tokenizer_class \
    task_specific_params finetuning_task problem_type id2label label2id num_labels prefix return_dict torchscript \
    use_bfloat16 tf_legacy_loss chunk_size_feed_forward attn_implementation gradient_checkpointing initializer_* \
    *dropout* *_pdrop loss_type unsloth_fixed";

/// Each `model_type` that runs here, and a model that has it.
const TYPES: [(&str, Family, &str); 4] = [
    ("t5", Family::Translator, "google-t5/t5-small"),
    ("gpt2", Family::Writer, "openai-community/gpt2"),
    ("llama", Family::Writer, "HuggingFaceTB/SmolLM2-135M-Instruct"),
    ("bert", Family::Filler, "google-bert/bert-base-chinese"),
];

impl Settings {
    pub fn read(files: &dyn ModelFiles, path: PathBuf) -> Result<Self> {
        let json = serde_json::from_str(&files.read(&path)?);
        let json =
            json.map_err(|cause| Error::file(&path, format!("damaged ({cause}); delete it and fetch it again")))?;
        Ok(Self::new(json, path))
    }

    /// For a model that is about to be read. A weight takes a byte more than it has, for reading it and running it.
    pub fn unread(&self) -> Init {
        let is_narrow =
            ["dtype", "torch_dtype"].iter().any(|name| self.json[name].as_str().is_some_and(|t| t.ends_with("16")));
        Init { generator: None, bytes_each: if is_narrow { 3 } else { 5 } }
    }

    pub fn new(json: Value, path: PathBuf) -> Self {
        Self { json, path, asked: RefCell::default() }
    }

    /// A file that a model need not have reads as one with no settings.
    pub fn optional(files: &dyn ModelFiles, file: &'static str) -> Result<Self> {
        files.optional(file)?.map_or(Ok(Self::new(Value::Null, file.into())), |path| Self::read(files, path))
    }

    pub fn value(&self, name: &str) -> &Value {
        self.asked.borrow_mut().insert(name.into());
        &self.json[name]
    }

    /// The `config.json` of a model of this family, or of any.
    pub fn of(files: &dyn ModelFiles, wanted: Option<Family>) -> Result<(Self, Family)> {
        let settings = Self::read(files, files.fetch(CONFIG)?)?;
        let (name, is_wanted) = (settings.value("model_type"), |family| wanted.is_none_or(|wanted| wanted == family));
        let sorts = name != "t5" && settings.json["architectures"].to_string().contains("ForSequenceClassification");
        let family = TYPES.iter().find(|(known, ..)| name == known).map(|&(_, family, _)| family);
        let mend = match family.map(|family| if sorts { Family::Classifier } else { family }) {
            Some(family) if is_wanted(family) => return Ok((settings, family)),
            Some(family) if sorts || wanted == Some(Family::Classifier) => {
                return Err(Error::file(&settings.path, family.advice_in_place_of(wanted)));
            }
            Some(family) => format!(" here; {}", family.advice()),
            None => {
                let can_sort = |family| wanted == Some(Family::Classifier) && family != Family::Translator;
                let types = TYPES.iter().filter(|(_, family, _)| is_wanted(*family) || can_sort(*family));
                let types: Vec<String> = types.map(|(known, _, model)| format!("{known:?}, as in {model}")).collect();
                format!("; expected {}", types.join("; or "))
            }
        };
        Err(Error::file(&settings.path, format!("model_type = {name} is not supported{mend}")))
    }

    /// An absent setting has the default that transformers gives it.
    pub fn get<T: serde::de::DeserializeOwned>(&self, name: &str, default: T, expected: &str) -> Result<T> {
        match self.value(name) {
            Value::Null => Ok(default),
            value => T::deserialize(value).map_err(|_| self.unsupported(name, expected)),
        }
    }

    pub fn number(&self, name: &str, default: usize) -> Result<usize> {
        self.get(name, default, "a whole number")
    }

    /// A setting that is one id or a list of them.
    pub fn ids(&self, name: &str) -> Result<Vec<usize>> {
        self.value(name)
            .as_u64()
            .map_or_else(|| self.get(name, Vec::new(), "an id or a list"), |id| Ok(vec![id as usize]))
    }

    pub fn unsupported(&self, name: &str, supported: impl std::fmt::Display) -> Error {
        Error::file(&self.path, format!("{name} = {} is not supported; only {supported} is", self.json[name]))
    }

    /// Each of these settings is absent, or has the one value that is implemented.
    pub fn require(&self, required: &[(&str, Value)]) -> Result<()> {
        // JSON tells 1 from 1.0, and Python does not.
        let is_same = |a: &Value, b: &Value| a == b || a.as_f64().is_some_and(|a| b.as_f64() == Some(a));
        let other =
            required.iter().find(|(name, value)| !self.value(name).is_null() && !is_same(&self.json[name], value));
        other.map_or(Ok(()), |(name, value)| Err(self.unsupported(name, value)))
    }

    /// Refuses a setting that has not been asked for, unless it is in these lists. A `*` there stands for any letters.
    pub fn refuse_others(&self, harmless: &[&str]) -> Result<()> {
        let is_harmless = |name: &str| {
            let mut patterns = harmless.iter().flat_map(|list| list.split(' ')).chain(["_*", "*_version"]);
            patterns.any(|pattern| match pattern.split('*').collect::<Vec<_>>()[..] {
                ["", part, ""] => name.contains(part),
                [start, end] => name.starts_with(start) && name.ends_with(end),
                _ => name == pattern,
            })
        };
        let mut set = self.json.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        set.find(|(name, _)| !self.asked.borrow().contains(*name) && !is_harmless(name)).map_or(
            Ok(()),
            |(name, value)| {
                let mend =
                    "it may change the output. If you know that it does not, delete it in a copy of the model's folder";
                Err(Error::file(
                    &self.path,
                    format!("{name} = {:.200} is not supported, and {mend}", value.to_string()),
                ))
            },
        )
    }

    /// The same for a `config.json`, in which transformers 4 wrote out every model's defaults.
    pub fn refuse_other_settings_of_a_model(&self, harmless: &[&str]) -> Result<()> {
        let is_t5 = self.json["model_type"] == "t5";
        self.require(&[
            ("is_encoder_decoder", json!(is_t5)),
            ("add_cross_attention", json!(false)),
            ("tie_encoder_decoder", json!(false)),
            ("pruned_heads", json!({})),
        ])?;
        self.refuse_others(&[harmless, &[HARMLESS]].concat())
    }
}
