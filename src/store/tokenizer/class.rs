//! transformers 5 takes only the vocabulary from `tokenizer.json`. The tokenizer's class decides all the other steps.

use serde_json::{Value, json};

use crate::error::Result;
use crate::store::settings::Settings;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    /// The one class that follows the file.
    Plain,
    Gpt2,
    Llama,
    Bert,
    T5,
}

impl Class {
    pub fn of(own: &Settings, model: &Settings, is_byte_level: bool) -> Result<Self> {
        let naming = if own.value("tokenizer_class").is_null() { model } else { own };
        let named = naming.value("tokenizer_class").as_str().map(|name| name.trim_end_matches("Fast"));
        Ok(match (named, model.value("model_type").as_str()) {
            (Some("GPT2Tokenizer"), _) | (None, Some("gpt2")) => Self::Gpt2,
            (Some("BertTokenizer"), _) | (None, Some("bert")) => Self::Bert,
            (Some("T5Tokenizer"), _) | (None, Some("t5")) => Self::T5,
            (Some("LlamaTokenizer"), _) if !is_byte_level => Self::Llama,
            (Some("LlamaTokenizer" | "PreTrainedTokenizer" | "TokenizersBackend") | None, _) => Self::Plain,
            _ => {
                let known = "GPT2Tokenizer, LlamaTokenizer, BertTokenizer, T5Tokenizer or PreTrainedTokenizerFast";
                return Err(naming.unsupported("tokenizer_class", known));
            }
        })
    }

    /// Those that it has unless the settings name others.
    pub fn special_tokens(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Plain => &[],
            Self::Gpt2 => {
                &[("bos_token", "<|endoftext|>"), ("eos_token", "<|endoftext|>"), ("unk_token", "<|endoftext|>")]
            }
            Self::Llama => &[("bos_token", "<s>"), ("eos_token", "</s>"), ("unk_token", "<unk>")],
            Self::T5 => &[("eos_token", "</s>"), ("unk_token", "<unk>"), ("pad_token", "<pad>")],
            Self::Bert => &[
                ("unk_token", "[UNK]"),
                ("sep_token", "[SEP]"),
                ("pad_token", "[PAD]"),
                ("cls_token", "[CLS]"),
                ("mask_token", "[MASK]"),
            ],
        }
    }

    /// Rewrites the content of a `tokenizer.json` as this class builds it, without any added token.
    pub fn rebuild(self, file: &mut Value, own: &Settings, unknown: Option<&str>) -> Result<()> {
        let flag = |name, default| own.get(name, default, "true or false");
        let metaspace =
            |scheme, split| json!({"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": split});
        let (mut model, normalizer, pre_tokenizer, decoder) = match self {
            Self::Plain => return Ok(()),
            Self::Gpt2 => {
                let bytes = json!({"type": "ByteLevel", "add_prefix_space": flag("add_prefix_space", false)?, "trim_offsets": true});
                (json!({"type": "BPE"}), Value::Null, bytes.clone(), bytes)
            }
            Self::Llama => {
                let (spaces, is_legacy) = (flag("add_prefix_space", true)?, flag("legacy", false)?);
                let decoders = json!([
                    {"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
                    {"type": "ByteFallback"},
                    {"type": "Fuse"},
                    {"type": "Strip", "content": " ", "start": usize::from(spaces), "stop": 0},
                ]);
                let scheme = if !spaces {
                    "never"
                } else if is_legacy {
                    "always"
                } else {
                    "first"
                };
                let model = json!({"type": "BPE", "fuse_unk": true, "byte_fallback": true});
                (model, Value::Null, metaspace(scheme, false), json!({"type": "Sequence", "decoders": decoders}))
            }
            Self::Bert => (
                json!({"type": "WordPiece", "unk_token": unknown, "continuing_subword_prefix": "##", "max_input_chars_per_word": 100}),
                json!({
                    "type": "BertNormalizer",
                    "clean_text": true,
                    "handle_chinese_chars": flag("tokenize_chinese_chars", true)?,
                    "strip_accents": own.get("strip_accents", None::<bool>, "true or false")?,
                    "lowercase": flag("do_lower_case", true)?,
                }),
                json!({"type": "BertPreTokenizer"}),
                json!({"type": "WordPiece", "prefix": "##", "cleanup": true}),
            ),
            Self::T5 => {
                let mut steps =
                    file["normalizer"]["normalizers"].as_array().into_iter().flatten().chain([&file["normalizer"]]);
                let normalizer = steps.find(|step| step["type"] == "Precompiled").cloned().unwrap_or_default();
                let cuts = json!({"type": "Sequence", "pretokenizers": [{"type": "WhitespaceSplit"}, metaspace("always", true)]});
                (json!({"type": "Unigram", "unk_id": 2}), normalizer, cuts, metaspace("always", true))
            }
        };
        if !file["model"]["type"].is_null() && file["model"]["type"] != model["type"] {
            return Err(
                own.unsupported("tokenizer_class", format!("one for tokenizer.json's {} model", file["model"]["type"]))
            );
        }
        for (part, value) in file["model"].as_object_mut().into_iter().flatten() {
            if ["vocab", "merges"].contains(&part.as_str()) {
                model[part] = value.take();
            }
        }
        (file["model"], file["added_tokens"]) = (model, json!([]));
        (file["normalizer"], file["pre_tokenizer"], file["decoder"]) = (normalizer, pre_tokenizer, decoder);
        Ok(())
    }
}
