//! The one folder in which this program keeps what it installs and builds.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::locale::t;

pub fn folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("TRANSFORMER_STEPS_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    // What the Microsoft Store's Python writes under AppData goes to a private copy, which no other program sees.
    let (parent, name) = if cfg!(windows) {
        (dirs::home_dir(), ".transformer-steps")
    } else {
        (dirs::data_local_dir(), "transformer-steps")
    };
    let folder = chosen.or(parent.map(|parent| parent.join(name)));
    Ok(std::path::absolute(folder.context(t!("there is no home folder; set TRANSFORMER_STEPS_HOME"))?)?)
}
