//! The one folder in which this program keeps what it installs and builds.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::locale::t;

pub fn folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("TRANSFORMER_STEPS_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let folder = chosen.or_else(|| Some(dirs::data_local_dir()?.join("transformer-steps")));
    Ok(std::path::absolute(folder.context(t!("there is no home folder; set TRANSFORMER_STEPS_HOME"))?)?)
}
