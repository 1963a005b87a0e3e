//! Folders that transformers and peft open.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use ndarray::{Axis, concatenate, s};
use serde_json::{Value, json};

use super::opened::{GENERATION, TEMPLATE};
use super::own;
use super::weights::Architecture;
use crate::config::Config;
use crate::engine::Matrix;
use crate::error::{Error, Result};
use crate::generate::{Classifier, Source, Writer};
use crate::parameters::Parameters;
use crate::steps::Encoder;
use crate::store::checkpoint::is_adapter;
use crate::store::model_files::{CONFIG, WHOLE};
use crate::store::settings::Settings;
use crate::store::tensors::Tensors;
use crate::store::tokenizer::TOKENIZER_CONFIG;
use crate::store::torch::add_parameters;
use crate::text::Tokenizer;

/// What an exported folder holds, besides the tokenizer and any chat template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    /// The whole model with any LoRA merged, for `from_pretrained` of transformers.
    Whole,
    /// Only what LoRA trained, for peft.
    Adapter,
}

impl Writer {
    /// Writes a folder for transformers or for peft. It must be new, or empty.
    pub fn export(&self, folder: impl AsRef<Path>, export: Export) -> Result<()> {
        let (model, ends) = (&self.model, Some(&self.ends).filter(|ends| !ends.is_empty()));
        let mut files = Files::of(&self.source, &model.config, &self.tokenizer, &self.ends)?;
        files.template = self.template.as_ref().map(|template| &*template.jinja);
        files.json.insert(GENERATION.into(), json!({"bos_token_id": self.start, "eos_token_id": ends}));
        files.write(model.clone(), |gpt| &mut gpt.stack, folder.as_ref(), export)
    }
}

impl Classifier {
    /// Writes a folder for transformers or for peft. It must be new, or empty.
    pub fn export(&self, folder: impl AsRef<Path>, export: Export) -> Result<()> {
        let files =
            Files { labels: &self.labels, ..Files::of(&self.source, &self.model.config, &self.tokenizer, &[])? };
        files.write(self.model.clone(), |sorter| &mut sorter.stack, folder.as_ref(), export)
    }
}

struct Files<'a> {
    json: BTreeMap<String, Value>,
    source: &'a Source,
    template: Option<&'a str>,
    labels: &'a [String],
}

impl<'a> Files<'a> {
    fn of(source: &'a Source, config: &Config, tokenizer: &Tokenizer, ends: &[usize]) -> Result<Self> {
        let parsed = |(name, text): (&String, &String)| (name.clone(), serde_json::from_str(text).unwrap_or_default());
        let own = tokenizer.kind().map(|vocabulary| own::files(config, vocabulary, ends.first().copied()));
        let mut json = own.unwrap_or_else(|| Ok(source.files.iter().map(parsed).collect()))?;
        json.entry(CONFIG.into()).or_default()["tie_word_embeddings"] = config.tied_output.into();
        Ok(Self { json, source, template: None, labels: &[] })
    }

    fn write<M: Parameters>(
        mut self,
        mut model: M,
        stack: fn(&mut M) -> &mut Encoder,
        folder: &Path,
        export: Export,
    ) -> Result<()> {
        if fs::read_dir(folder).map_or(folder.exists(), |mut entries| entries.next().is_some()) {
            return Err(Error::file(folder, "it is not an empty folder; choose a new one"));
        }
        let mut config = self.json.remove(CONFIG).unwrap_or_default();
        let architecture = Architecture::of(&Settings::new(config.clone(), CONFIG.into()))?;
        let [family, writer, tokenizer] = match architecture.prefix {
            "transformer." => ["GPT2", "LMHeadModel", "GPT2Tokenizer"],
            "model." => ["Llama", "ForCausalLM", "PreTrainedTokenizerFast"],
            _ => ["Bert", "", "BertTokenizer"],
        };
        let own = self.json.entry(TOKENIZER_CONFIG.into()).or_default();
        own["tokenizer_class"] =
            own["tokenizer_class"].as_str().or(config["tokenizer_class"].as_str()).unwrap_or(tokenizer).into();
        let (mut tensors, rank) = (Tensors::default(), stack(&mut model).rank());
        let weights = if export == Export::Whole {
            let class = if self.labels.is_empty() { writer } else { "ForSequenceClassification" };
            // Were it left at the base model's 16 bits, transformers would round what was learned.
            (config["dtype"], config["architectures"]) = ("float32".into(), json!([format!("{family}{class}")]));
            let stale = ["torch_dtype", "id2label", "label2id", "num_labels", "_num_labels", "problem_type"];
            config.as_object_mut().into_iter().for_each(|all| all.retain(|name, _| !stale.contains(&&**name)));
            for (id, label) in self.labels.iter().enumerate() {
                (config["id2label"][id.to_string()], config["label2id"][label]) = (json!(label), json!(id));
            }
            stack(&mut model).renew_lora(0, 0);
            add_parameters(&mut tensors, model.weights(), |ours| architecture.place(ours, &[]));
            self.json.insert(CONFIG.into(), config);
            WHOLE
        } else if rank > 0 && self.source.is_tuned {
            self.json.insert("adapter_config.json".into(), self.adapter(&model, rank, &architecture, &mut tensors));
            self.json.extend((!self.labels.is_empty()).then(|| ("labels.json".into(), json!(self.labels))));
            "adapter_model.safetensors"
        } else {
            return Err(Error::Setting("this model has no LoRA, and so no adapter; export it whole".into()));
        };
        let mut files = vec![(weights, tensors.to_bytes(&[("format", "pt".into())], folder)?)];
        files.extend(self.json.iter().map(|(name, json)| (&**name, format!("{json:#}\n").into_bytes())));
        files.extend(self.template.map(|jinja| (TEMPLATE, jinja.into())));
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        files.iter().try_for_each(|(name, bytes)| fs::write(folder.join(name), bytes)).map_err(|cause| {
            files.iter().for_each(|(name, _)| drop(fs::remove_file(folder.join(name))));
            Error::io(folder)(cause)
        })
    }

    /// GPT-2 has W_Q, W_K and W_V in one matrix. To peft their three pairs are one of thrice the rank: the As stacked,
    /// and the Bs along a diagonal.
    fn adapter(&self, model: &impl Parameters, rank: usize, theirs: &Architecture, tensors: &mut Tensors) -> Value {
        let (mut modules, mut whole) = (BTreeMap::<String, Vec<&Matrix>>::new(), model.weights());
        for (ours, weights) in &whole {
            if let Some((layer, _)) = ours.split_once(".lora.") {
                let module = theirs.place(&format!("{layer}.w"), &[]).name.replace(".weight", "");
                modules.entry(module).or_default().push(weights.matrix());
            }
        }
        for (module, pairs) in &modules {
            let a =
                concatenate(Axis(0), &Vec::from_iter(pairs.iter().step_by(2).map(|a| a.view()))).expect("one width");
            let (rows, count) = (pairs[1].nrows(), pairs.len() / 2);
            let mut b = Matrix::zeros((count * rows, count * rank));
            for (n, pair) in pairs.chunks(2).enumerate() {
                b.slice_mut(s![n * rows..(n + 1) * rows, n * rank..(n + 1) * rank]).assign(pair[1]);
            }
            for (letter, matrix) in [('A', a), ('B', b)] {
                tensors.insert(
                    format!("base_model.model.{module}.lora_{letter}.weight"),
                    matrix.shape().to_vec(),
                    &matrix,
                );
            }
        }
        whole.retain(|(ours, _)| is_adapter(ours) && !ours.contains(".lora."));
        add_parameters(tensors, whole, |ours| theirs.place(ours, &[]).after("base_model.model."));
        let (is_gpt2, is_bert) = (theirs.prefix == "transformer.", theirs.prefix == "bert.");
        let joined = |rank: usize| if is_gpt2 { json!({"c_attn": 3 * rank}) } else { json!({}) };
        json!({
            "peft_type": "LORA", "task_type": if self.labels.is_empty() { "CAUSAL_LM" } else { "SEQ_CLS" },
            "base_model_name_or_path": self.source.base.model.to_string_lossy(), "revision": self.source.base.commit,
            "r": rank, "lora_alpha": 2 * rank, "rank_pattern": joined(rank), "alpha_pattern": joined(2 * rank),
            "target_modules": Vec::from_iter(modules.keys()), "fan_in_fan_out": is_gpt2,
            "modules_to_save": is_bert.then_some(["pooler"]),
        })
    }
}
