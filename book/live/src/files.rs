//! Models and data, which the page fetches when a figure first needs them.

use std::collections::HashMap;

use anyhow::Result;

#[derive(Default)]
pub struct Files {
    given: HashMap<String, &'static [u8]>,
    wanted: String,
}

#[derive(Debug)]
pub struct Missing(pub String);

impl std::fmt::Display for Missing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} has not been fetched", self.0)
    }
}

impl Files {
    pub fn read(&mut self, path: &str) -> Result<&'static [u8]> {
        self.wanted = path.to_owned();
        self.given.get(path).copied().ok_or_else(|| anyhow::Error::msg(Missing(path.to_owned())))
    }

    pub fn give(&mut self, content: Vec<u8>) {
        self.given.insert(self.wanted.clone(), content.leak());
    }
}
