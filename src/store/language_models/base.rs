//! The model that a tuned one starts from. LoRA's numbers mean something only beside that model's own.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::opened::Opened;
use crate::error::{Error, Result};
use crate::generate::{Base, Source};
use crate::steps::Encoder;
use crate::store::checkpoint::Json;
use crate::store::hub::hash;
use crate::store::model_files::CONFIG;
use crate::store::tokenizer;

/// Its settings, its tokenizer and its weights, one after another. git may change a text's line ends.
fn sha256(source: &Source) -> Result<String> {
    let texts = [CONFIG, tokenizer::FILE].map(|name| source.files.get(name).map_or("", String::as_str));
    let mut all: Box<dyn Read> = Box::new(Cursor::new(texts.concat().replace('\r', "")));
    for path in &source.weights {
        all = Box::new(all.chain(File::open(path).map_err(Error::io(path))?));
    }
    hash(Sha256::new(), all).map_err(Error::io(&source.base.model))
}

/// The base of the checkpoint in `folder`. One that is no longer in its own place may have moved with the checkpoint.
pub(super) fn open(base: Base, folder: &Path) -> Result<Opened> {
    let mut beside = ["..", "../.."].into_iter().filter_map(|up| Some(folder.join(up).join(base.model.file_name()?)));
    let moved = beside.find(|beside| base.commit.is_none() && !base.model.exists() && beside.exists());
    let model = moved.as_ref().unwrap_or(&base.model);
    let name =
        format!("{}{}", base.model.display(), base.commit.as_ref().map_or(String::new(), |at| format!(" at {at}")));
    let refusal = |why: &str| {
        let mend = "put that model beside this folder, or give its place as base.model in model.json";
        Error::file(folder, format!("it holds only LoRA's weights for the base model {name}, {why}; {mend}"))
    };
    let is_plain = Json::of(model).map_or(true, |json| json.value["base"].is_null());
    let commit = base.commit.as_deref().filter(|commit| commit.chars().all(|c| c.is_ascii_hexdigit()));
    let opened = is_plain.then(|| Opened::of(model, commit, None, false)).transpose();
    match opened.map_err(|cause| refusal(&format!("which does not open ({cause})")))? {
        Some(mut opened) if sha256(&opened.source)? == base.sha256 => {
            opened.source.base.sha256 = base.sha256;
            Ok(opened)
        }
        _ => Err(refusal("and the model of that name is now another")),
    }
}

/// The rank of a checkpoint's LoRA, or 8; and whether it is a GPT that was made here, which is small and needs none.
pub(crate) fn usual_rank(model: &Path) -> (usize, bool) {
    let json = Json::of(model).map(|json| json.value).unwrap_or_default();
    let is_own = !json["vocabulary"].is_null();
    (json["lora"].as_u64().map_or(if is_own { 0 } else { 8 }, |rank| rank as usize), is_own)
}

/// A model that has LoRA goes on with it, and so keeps its base; or with a rank of 0, merges it.
pub(crate) fn get_ready(stack: &mut Encoder, source: &mut Source, rank: usize, seed: u64) -> Result<()> {
    match stack.rank() {
        own if own == rank => {}
        own if own == 0 || rank == 0 => stack.renew_lora(rank, seed),
        own => return Err(Error::Setting(format!("this model has LoRA of rank {own}; go on with --lora {own}, or 0"))),
    }
    if rank > 0 && source.base.sha256.is_empty() {
        source.base.sha256 = sha256(source)?;
    }
    source.is_tuned = true;
    Ok(())
}
