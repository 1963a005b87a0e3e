//! The environment variables, with the meanings that they have in Python's `huggingface_hub`.

use std::path::PathBuf;

pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The first of these that is set, if it is set to a word for yes.
pub(super) fn switched_on(names: &[&'static str]) -> Option<&'static str> {
    let (name, value) = names.iter().find_map(|&name| Some((name, variable(name)?)))?;
    ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str()).then_some(name)
}

/// With `~` and `$NAME` expanded.
fn path(name: &str) -> Option<PathBuf> {
    let home = || dirs::home_dir()?.into_os_string().into_string().ok();
    Some(shellexpand::full_with_context_no_errors(&variable(name)?, home, variable).into_owned().into())
}

fn home() -> Option<PathBuf> {
    let caches = || path("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
    path("HF_HOME").or_else(|| Some(caches()?.join("huggingface")))
}

pub(super) fn cache() -> Option<PathBuf> {
    path("HF_HUB_CACHE").or_else(|| path("HUGGINGFACE_HUB_CACHE")).or_else(|| Some(home()?.join("hub")))
}

pub(super) fn given_token() -> Option<String> {
    variable("HF_TOKEN").or_else(|| variable("HUGGING_FACE_HUB_TOKEN"))
}

pub(super) fn saved_token() -> Option<String> {
    let token = std::fs::read_to_string(path("HF_TOKEN_PATH").or_else(|| Some(home()?.join("token")))?).ok()?;
    Some(token.trim().to_owned()).filter(|token| !token.is_empty())
}
