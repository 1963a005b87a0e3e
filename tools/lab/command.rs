//! The command's arguments.

use std::path::PathBuf;

use anyhow::Result;

use super::Lab;
use crate::locale::Language;

/// Write the course folder, install Jupyter and the Rust kernel if they are missing, and open notebook 00
#[derive(clap::Parser)]
pub struct Arguments {
    /// The course folder. Files that you changed there are never replaced
    #[arg(default_value = "course")]
    dir: PathBuf,
    /// The language: en, or zh for 简体中文 [default: en]
    #[arg(long, value_name = "en|zh")]
    language: Option<Language>,
    /// Run every notebook, and fail on a compile error, a panic or an Err
    #[arg(long)]
    check: bool,
    /// With --check: only the notebooks whose names begin like this
    #[arg(long, value_name = "NAME", requires = "check", value_delimiter = ',')]
    only: Vec<String>,
    /// With --check: store the new outputs in the notebooks
    #[arg(long, requires = "check")]
    save: bool,
    /// Install, build and download all that the notebooks need to run without a network, then stop
    #[arg(long, conflicts_with = "check")]
    prepare: bool,
    /// Print the address, but open no browser
    #[arg(long)]
    no_browser: bool,
    /// The port on localhost [default: the first free one from 8888]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    port: Option<u16>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    arguments.language.unwrap_or_default().choose();
    let lab = Lab::new(&arguments.dir)?;
    if arguments.check {
        lab.check(&arguments.only, arguments.save)
    } else if arguments.prepare {
        lab.prepare()
    } else {
        lab.serve(arguments.port, !arguments.no_browser)
    }
}
