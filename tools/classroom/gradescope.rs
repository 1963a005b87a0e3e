//! The autograder zip. It carries this program's source, and builds it when Gradescope sets up.

use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use transformer_steps::store::write_whole;
use zip::write::SimpleFileOptions;

use super::SETTINGS;
use super::assignment::Assignment;
use super::templates::template;
use crate::embedded::FILES;
use crate::locale::t;

/// `stored` are the files of a teacher's own exercises.
pub fn write(assignment: &Assignment, stored: &[(String, String)], path: &Path) -> Result<()> {
    ensure!(!path.exists(), t!("cannot create {path}: it exists already", path = path.display()));
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, content: &[u8], mode| -> Result<()> {
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode))?;
        Ok(zip.write_all(content)?)
    };
    for script in ["setup.sh", "run_autograder"] {
        add(script, template(script).as_bytes(), 0o755)?;
    }
    add(SETTINGS, assignment.settings().as_bytes(), 0o644)?;
    stored.iter().try_for_each(|(name, text)| add(name, text.as_bytes(), 0o644))?;
    for (name, content) in FILES
        .iter()
        .filter(|(name, _)| !["notebooks/", "images/", "docs/"].iter().any(|folder| name.starts_with(folder)))
    {
        add(&format!("transformer-steps/{name}"), content, 0o644)?;
    }
    write_whole(path, zip.finish()?.into_inner()).with_context(|| t!("cannot create {path}", path = path.display()))
}
