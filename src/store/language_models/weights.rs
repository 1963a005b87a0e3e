//! From a model's tensors to our parameters.

use super::opened::Opened;
use super::{bert, gpt2, llama};
use crate::config::Config;
use crate::engine::random::Init;
use crate::error::{Error, Result};
use crate::parameters::Parameters;
use crate::steps::Encoder;
use crate::store::checkpoint::is_adapter;
use crate::store::origin::Family;
use crate::store::settings::Settings;
use crate::store::tensors::{TensorFile, holder};
use crate::store::torch::{Form, Place, fill, refuse_leftovers};

/// What a family's file says of a model.
pub(super) struct Architecture {
    pub config: Config,
    pub vocabulary: usize,
    /// The module that holds one of our parameters, whose name is given in pieces; and its form, if unusual.
    pub module: fn(&[&str]) -> (String, Option<Form>),
    /// Some files put this before the names.
    pub prefix: &'static str,
    /// Tensors whose names hold one of these play no part.
    pub unused: Vec<&'static str>,
    /// So do these settings, which only this family has.
    pub harmless: &'static str,
}

impl Opened {
    /// With `new_labels`, a classifier's last layer stays as `build` made it.
    pub fn read<Model: Parameters>(
        &mut self,
        build: impl FnOnce(&Config, usize, &mut Init) -> Result<Model>,
        stack: fn(&mut Model) -> &mut Encoder,
        new_labels: bool,
    ) -> Result<Model> {
        let Self { architecture, shards, adapter, .. } = self;
        let stored: Vec<String> = shards.iter().flat_map(TensorFile::unread).map(String::from).collect();
        let is_ours = stored.iter().any(|name| name == "embedding.table");
        let place = |ours: &str| if is_ours { own_place(ours) } else { architecture.place(ours, &stored) };
        let [table, output] = ["embedding.table", "output.table"].map(|ours| place(ours).name);
        let mut config = architecture.config.clone();
        // As in transformers, a stored output layer with other numbers is not tied, whatever the settings say.
        if config.tied_output && stored.contains(&output) {
            let shape = [architecture.vocabulary, config.width];
            let mut whole = |name| holder(shards, name).read(name, &shape);
            config.tied_output = whole(&table)? == whole(&output)?;
        }
        // Whether there is room has been asked.
        let mut model = build(&config, architecture.vocabulary, &mut Init { generator: None, bytes_each: 0 })?;
        let is_new =
            |ours: &str| ours.starts_with("head.") || (is_adapter(ours) && !stored.contains(&place(ours).name));
        let mut wanted = model.weights_mut();
        wanted.retain(|(ours, _)| !((new_labels || adapter.is_some()) && is_new(ours)));
        fill(wanted, shards, place)?;
        let matters = |name: &str| !architecture.unused.iter().any(|unused| name.contains(unused));
        shards.iter().try_for_each(|shard| refuse_leftovers(shard, matters))?;
        if let Some((rank, file)) = adapter {
            stack(&mut model).renew_lora(*rank, 0);
            model.freeze(|ours| !is_adapter(ours));
            let mut wanted = model.weights_mut();
            wanted.retain(|(ours, _)| is_adapter(ours) && !(new_labels && ours.starts_with("head.")));
            fill(wanted, std::slice::from_mut(file), own_place)?;
        }
        Ok(model)
    }
}

/// Our own names, with PyTorch's shapes.
pub(super) fn own_place(ours: &str) -> Place {
    let form = match ours.rsplit('.').next() {
        Some(leaf) if leaf == "w" || ours.contains(".lora.") => Form::Matrix,
        Some("table") => Form::Transposed,
        _ => Form::Vector,
    };
    Place { name: ours.to_owned(), form }
}

impl Architecture {
    pub fn of(settings: &Settings) -> Result<Self> {
        match settings.json["model_type"].as_str() {
            Some("gpt2") => gpt2::architecture(settings),
            Some("llama") => llama::architecture(settings),
            Some("bert") => bert::architecture(settings),
            _ => Err(Error::file(&settings.path, Family::Translator.advice())),
        }
    }

    /// The name that `stored` has for a parameter; or else the one that transformers writes.
    pub fn place(&self, ours: &str, stored: &[String]) -> Place {
        let path: Vec<&str> = ours.split('.').collect();
        // Early BERT files call a norm's two parts gamma and beta.
        let (leaves, usual): (&[&str], _) = match path[path.len() - 1] {
            "w" => (&["weight"], Form::Matrix),
            "table" => (&["weight"], Form::Transposed),
            "gain" => (&["weight", "gamma"], Form::Vector),
            _ => (&["bias", "beta"], Form::Vector),
        };
        let (module, form) = (self.module)(&path);
        let mut names =
            leaves.iter().flat_map(|leaf| ["", self.prefix].map(|prefix| format!("{prefix}{module}.{leaf}")));
        let prefix = if stored.is_empty() && !["output", "head"].contains(&path[0]) { self.prefix } else { "" };
        let name = names.find(|name| stored.contains(name)).unwrap_or(format!("{prefix}{module}.{}", leaves[0]));
        Place { name, form: form.unwrap_or(usual) }
    }
}
