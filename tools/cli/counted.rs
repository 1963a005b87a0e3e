//! The options that say which exercises count.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::from_one_to;
use crate::classroom::assignment::Assignment;
use crate::classroom::catalogue::{SETS, THE_SETS};
use crate::classroom::{SETTINGS, edition};
use crate::locale::Language;

#[derive(clap::Args)]
pub struct Counted {
    /// The assignment.toml, or its folder, that says which exercises count and for how many points
    #[arg(long, value_name = "FILE")]
    assignment: Option<PathBuf>,
    #[arg(long, alias = "sets", value_name = "N", value_delimiter = ',', conflicts_with = "assignment")]
    #[arg(value_parser = from_one_to(SETS.len()), help = format!(
        "Count these sets, with their usual points: {THE_SETS} [default: what assignment.toml lists, or else 1,2,3,4]"
    ))]
    set: Vec<usize>,
}

impl Counted {
    /// That of `--assignment`, or else of `folder`.
    pub fn language(&self, folder: &Path) -> Option<Language> {
        edition::remembered(self.assignment.as_deref().unwrap_or(folder))
    }

    /// That of `--assignment`, or else the current one.
    pub fn folder(&self) -> &Path {
        let folder = self.assignment.as_deref().and_then(|path| if path.is_dir() { Some(path) } else { path.parent() });
        folder.unwrap_or(Path::new("."))
    }

    /// Without either option: the settings in `folder` if it has them, or else the default sets.
    pub fn read(&self, folder: &Path) -> Result<Assignment> {
        let nearby = Some(folder.join(SETTINGS)).filter(|path| self.set.is_empty() && path.exists());
        self.assignment
            .clone()
            .or(nearby)
            .map_or_else(|| Ok(Assignment::of_sets(&self.set)), |path| Assignment::read(&path))
    }
}
