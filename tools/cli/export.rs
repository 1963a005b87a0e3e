//! `export`: a folder for transformers or for peft.

use std::path::PathBuf;

use anyhow::{Result, bail};
use transformer_steps::generate::{Classifier, Writer};
use transformer_steps::store::{Export, Family};

use super::say;

/// Write a GPT or a classifier as a folder that transformers opens with from_pretrained
#[derive(clap::Args)]
pub struct Arguments {
    /// The folder that `train` made
    #[arg(long, value_name = "DIR")]
    model: PathBuf,
    /// A new folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Write only what LoRA trained, for peft
    #[arg(long)]
    adapter: bool,
}

pub fn run(Arguments { model, out, adapter }: Arguments) -> Result<()> {
    let export = if adapter { Export::Adapter } else { Export::Whole };
    let task = match Family::of(&model)? {
        Family::Writer => Writer::load(&model)?.export(&out, export).map(|()| "CausalLM")?,
        Family::Classifier => Classifier::load(&model)?.export(&out, export).map(|()| "SequenceClassification")?,
        Family::Filler => bail!("{} is a BERT as transformers has it already", model.display()),
        Family::Translator => bail!(
            "{} is a translator, and transformers has no class for it; docs/checkpoints.md shows how PyTorch opens it",
            model.display()
        ),
    };
    if adapter {
        return say(format!(
            "{} is written; peft opens it beside its base model, as docs/tuning.md shows",
            out.display()
        ));
    }
    say(format!(
        "{} is written; transformers' AutoModelFor{task}.from_pretrained opens it, as docs/tuning.md shows",
        out.display()
    ))
}
