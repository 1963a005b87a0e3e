//! The options that say which exercises count.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::from_one_to;
use crate::classroom::assignment::{Assignment, SETTINGS};

#[derive(clap::Args)]
pub struct Counted {
    /// The assignment.toml, or its folder, that says which exercises count and for how many points
    #[arg(long, value_name = "FILE")]
    assignment: Option<PathBuf>,
    /// Count these sets, with their usual points
    #[arg(long, alias = "sets", value_name = "N", value_delimiter = ',', value_parser = from_one_to(4), conflicts_with = "assignment")]
    set: Vec<usize>,
}

impl Counted {
    /// Without either option: the settings in `folder` if it has them, or else every set.
    pub fn read(&self, folder: &Path) -> Result<Assignment> {
        let nearby = Some(folder.join(SETTINGS)).filter(|path| self.set.is_empty() && path.exists());
        self.assignment
            .clone()
            .or(nearby)
            .map_or_else(|| Ok(Assignment::of_sets(&self.set)), |path| Assignment::read(&path))
    }
}
