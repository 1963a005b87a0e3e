//! The two small models that come with the crate.

use std::path::Path;

use super::checkpoint::Json;
use super::tensors::TensorFile;
use super::translator::assemble;
use crate::error::Result;
use crate::text::Direction;
use crate::translate::Translator;

macro_rules! files {
    ($folder:literal) => {
        (
            $folder,
            &include_bytes!(concat!("../../models/", $folder, "/model.json"))[..],
            &include_bytes!(concat!("../../models/", $folder, "/model.safetensors"))[..],
        )
    };
}

impl Translator {
    /// A small model that was trained on the generated [`Phrasebook`](crate::text::Phrasebook).
    /// It knows only that book's words and patterns, and needs no download.
    pub fn phrasebook(direction: Direction) -> Result<Self> {
        let (name, json, weights) = match direction {
            Direction::ChineseToEnglish => files!("zh-en"),
            Direction::EnglishToChinese => files!("en-zh"),
        };
        Self::from_bytes(name, json, weights)
    }

    /// From the `model.json` and `model.safetensors` of a checkpoint, for a program that has no files to open.
    pub fn from_bytes(name: &str, json: &[u8], weights: &'static [u8]) -> Result<Self> {
        let translator = assemble(&Json::new(json, Path::new(name))?, || TensorFile::embedded(name, weights))?;
        Ok(Self { name: Some(name.into()), ..translator })
    }
}
