//! The tokens that are looked for in a text before it is cut up. Four files may name them.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use tokenizers::AddedToken;

use super::class::Class;
use crate::error::Result;
use crate::store::model_files::ModelFiles;
use crate::store::settings::Settings;

/// In the order in which transformers adds them.
const ROLES: [&str; 7] = ["bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token"];

pub(super) struct Added {
    /// By name, such as `eos_token`.
    pub roles: BTreeMap<String, String>,
    pub tokens: Vec<AddedToken>,
}

/// From its text alone, or from an object with its text and how it is matched.
fn token(json: &Value, is_special: bool) -> Option<AddedToken> {
    let flag = |name: &str, default| json[name].as_bool().unwrap_or(default);
    let is_special = flag("special", is_special);
    let token = AddedToken::from(json.as_str().or(json["content"].as_str())?, is_special);
    let token = token.single_word(flag("single_word", false)).normalized(flag("normalized", !is_special));
    Some(token.lstrip(flag("lstrip", false)).rstrip(flag("rstrip", false)))
}

fn entries(json: &Value) -> impl Iterator<Item = (&String, &Value)> {
    json.as_object().into_iter().flatten()
}

impl Added {
    /// `file` is the content of `tokenizer.json`, and `own` is `tokenizer_config.json`.
    pub fn read(files: &dyn ModelFiles, file: &Value, own: &Settings, class: Class) -> Result<Self> {
        let mut named: Map<_, _> =
            class.special_tokens().iter().map(|&(role, text)| (role.into(), text.into())).collect();
        let mut name = |json| named.extend(entries(json).map(|(name, value)| (name.clone(), value.clone())));
        let mut listed = BTreeMap::new();
        name(&own.json);
        // The newer list, where there is one, stands for the three older sources.
        if let Some(list) = own.json.get("added_tokens_decoder") {
            listed.extend(entries(list).map(|(id, json)| (id.parse().ok(), token(json, false))));
        } else {
            let map = Settings::optional(files, "special_tokens_map.json")?.json;
            named.extend(entries(&map).map(|(name, value)| (name.clone(), value.clone())));
            let plain = Settings::optional(files, "added_tokens.json")?.json;
            listed.extend(entries(&plain).map(|(text, id)| (id.as_u64(), Some(AddedToken::from(text, false)))));
            let own = file["added_tokens"].as_array().into_iter().flatten();
            listed.extend(own.map(|json| (json["id"].as_u64(), token(json, false))));
        }
        let mut tokens: Vec<AddedToken> = listed.into_values().flatten().collect();

        let named = Value::Object(named);
        let others = entries(&named).filter(|(name, _)| name.ends_with("_token") && !ROLES.contains(&name.as_str()));
        let others = others.chain(entries(&named["extra_special_tokens"])).map(|(name, json)| (name.as_str(), json));
        let (mut roles, mut special) = (BTreeMap::new(), Vec::new());
        for (role, json) in ROLES.into_iter().map(|role| (role, &named[role])).chain(others) {
            special.extend(token(json, true).inspect(|token| drop(roles.insert(role.into(), token.content.clone()))));
        }
        tokens.iter_mut().for_each(|token| token.special |= special.iter().any(|other| other.content == token.content));
        let lists = ["extra_special_tokens", "additional_special_tokens"].map(|name| named[name].as_array());
        let extra = lists.into_iter().flatten().find(|list| !list.is_empty());
        special.extend(extra.into_iter().flatten().filter_map(|json| token(json, true)));
        if class == Class::T5 {
            let pieces = file["model"]["vocab"].as_array().into_iter().flatten().filter_map(|piece| piece[0].as_str());
            special.extend(
                pieces.filter(|piece| piece.starts_with("<extra_id_")).map(|piece| AddedToken::from(piece, true)),
            );
        }
        for token in special {
            if tokens.iter().all(|other| other.content != token.content) {
                tokens.push(token);
            }
        }
        Ok(Self { roles, tokens })
    }
}
