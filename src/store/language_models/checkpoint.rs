//! A language model's checkpoint.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::engine::random::Init;
use crate::error::Result;
use crate::generate::Writer;
use crate::models::Gpt;
use crate::store::checkpoint::{Json, NEWEST_FORMAT, Saved, check_belongs, read_model, save, weights_in};
use crate::store::folder::Folder;
use crate::store::origin::Family;
use crate::store::torch::{Form, Place, refuse_leftovers};
use crate::text::Tokenizer;
use crate::text::byte_pairs::vocabulary::{MergeList, Vocabulary};

#[derive(Serialize, Deserialize)]
struct Description {
    format: u64,
    config: Config,
    vocabulary: MergeList,
}

pub(super) fn open(folder: &Path) -> Result<Writer> {
    let json = Json::of(folder)?;
    let Description { config, vocabulary, .. } = json.parse(Family::Writer)?;
    config.validate().map_err(|cause| json.damaged(cause))?;
    let vocabulary = Vocabulary::from_list(vocabulary).ok_or_else(|| json.damaged("its merges do not fit together"))?;
    let (tokenizer, mut weights) = (Tokenizer::of(vocabulary), weights_in(folder)?);
    weights.verify()?;
    let mut writer = Writer::new(Gpt::build(&config, tokenizer.size(), &mut Init::zeros())?, tokenizer);
    check_belongs(&weights, &writer)?;
    read_model::<Writer>(&mut writer.model, &mut weights, "")?;
    refuse_leftovers(&weights, |_| true).map(|()| writer)
}

impl Writer {
    /// Saves a model that was trained here, into a folder that holds no model yet.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        save(&Folder::claim(folder.as_ref(), false)?, self, &self.model, None)
    }
}

impl Saved for Writer {
    type Model = Gpt;

    fn reopen(folder: &Path) -> Result<Self> {
        open(folder)
    }

    fn model(&self) -> &Gpt {
        &self.model
    }

    fn model_mut(&mut self) -> &mut Gpt {
        &mut self.model
    }

    fn blank(&self) -> Result<Gpt> {
        Gpt::build(self.model.config(), self.tokenizer.size(), &mut Init::zeros())
    }

    fn tokenizers(&self) -> Vec<&Tokenizer> {
        vec![&self.tokenizer]
    }

    fn description(&self) -> Option<impl Serialize> {
        let (config, vocabulary) = (self.model.config().clone(), self.tokenizer.kind::<Vocabulary>()?.list.clone());
        Some(Description { format: NEWEST_FORMAT, config, vocabulary })
    }

    /// Our own names, with PyTorch's shapes.
    fn place(ours: &str) -> Place {
        let form = match ours.rsplit('.').next() {
            Some("w") => Form::Matrix,
            Some("table") => Form::Transposed,
            _ => Form::Vector,
        };
        Place { name: ours.to_owned(), form }
    }
}
