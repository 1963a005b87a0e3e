//! From a pretrained model's tensors to our parameters.

use crate::config::Config;
use crate::error::Result;
use crate::parameters::Parameters;
use crate::store::model_files::ModelFiles;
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
    pub unused: &'static [&'static str],
    /// So do these settings, which only this family has.
    pub harmless: &'static str,
}

pub(super) fn read<Model: Parameters>(
    files: &dyn ModelFiles,
    architecture: Architecture,
    build: impl FnOnce(&Config, usize) -> Result<Model>,
) -> Result<Model> {
    let mut shards = files.weights()?;
    let stored: Vec<String> = shards.iter().flat_map(TensorFile::unread).map(String::from).collect();
    let place = |ours: &str| architecture.place(ours, &stored);
    let [table, output] = ["embedding.table", "output.table"].map(|ours| place(ours).name);
    let mut config = architecture.config.clone();
    // As in transformers, a stored output layer with other numbers is not tied, whatever the settings say.
    if config.tied_output && stored.contains(&output) {
        let shape = [architecture.vocabulary, config.width];
        let mut whole = |name| holder(&mut shards, name).read(name, &shape);
        config.tied_output = whole(&table)? == whole(&output)?;
    }
    let mut model = build(&config, architecture.vocabulary)?;
    fill(&mut model, &mut shards, place)?;
    let matters = |name: &str| !architecture.unused.iter().any(|unused| name.contains(unused));
    shards.iter().try_for_each(|shard| refuse_leftovers(shard, matters)).map(|()| model)
}

impl Architecture {
    fn place(&self, ours: &str, stored: &[String]) -> Place {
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
        let name = names.find(|name| stored.contains(name)).unwrap_or_else(|| format!("{module}.{}", leaves[0]));
        Place { name, form: form.unwrap_or(usual) }
    }
}
