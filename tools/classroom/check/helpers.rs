//! Which of a student's other modules an exercise uses. The rest are never compiled, so a scratch file does no harm.

use std::collections::{BTreeMap, BTreeSet};

use crate::classroom::code::{tokens, uses_module};

const TAKEN: [&str; 14] = [
    "main", "lib", "build", "mod", "crate", "self", "super", "std", "core", "ndarray", "harness", "f32", "f64", "usize",
];

/// The name by which code refers to the file at this path: `a` for `a` and `a/mod`, and `b` for `a/b`.
fn module(path: &str) -> &str {
    path.trim_end_matches("/mod").rsplit('/').next().unwrap_or(path)
}

/// The paths of the helpers that this code names, and of those that they name.
pub fn used_by<'a>(code: &'a str, helpers: &'a BTreeMap<String, String>) -> BTreeSet<&'a str> {
    // The paths become files, so they hold nothing but plain names.
    let is_plain =
        |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let usable = |path: &&String| path.split('/').all(is_plain) && !TAKEN.contains(&module(path));
    let (mut used, mut unread) = (BTreeSet::new(), vec![code]);
    while let Some(code) = unread.pop().filter(|_| !helpers.is_empty()) {
        let tokens = tokens(code);
        for path in helpers.keys().filter(usable).filter(|path| uses_module(&tokens, module(path))) {
            if used.insert(path.as_str()) {
                unread.push(&helpers[path]);
            }
        }
    }
    used
}
