//! Rust and Python, each looked for only when an answer needs it.

use std::sync::OnceLock;

use anyhow::Result;

use super::probe;
use super::python::Python;
use super::toolchain::Toolchain;
use crate::classroom::answer::Dialect;

#[derive(Default)]
pub struct Runners {
    is_confined: bool,
    rust: OnceLock<Toolchain>,
    python: OnceLock<Python>,
}

fn once<T>(stored: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    stored.get().map_or_else(|| make().map(|made| stored.get_or_init(|| made)), Ok)
}

impl Runners {
    pub fn confined() -> Self {
        Self { is_confined: true, ..Self::default() }
    }

    pub fn rust(&self) -> Result<&Toolchain> {
        once(&self.rust, || Toolchain::prepare().and_then(if self.is_confined { probe::confined_rust } else { Ok }))
    }

    pub fn python(&self) -> Result<&Python> {
        once(&self.python, || Python::find().and_then(if self.is_confined { probe::confined_python } else { Ok }))
    }

    pub fn prepare(&self, dialect: Dialect) -> Result<()> {
        match dialect {
            Dialect::Rust => self.rust().map(drop),
            Dialect::Python => self.python().map(drop),
        }
    }
}
