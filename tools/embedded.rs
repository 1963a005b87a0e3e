//! The files that the binary carries, so that it works away from the repository. `build.rs` lists them.

/// Each file's path in the repository, and its content.
pub static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// One of them that is known to be there, and to be text.
pub fn text(path: &str) -> &'static str {
    let found = FILES.iter().find(|(name, _)| *name == path);
    found.and_then(|(_, bytes)| str::from_utf8(bytes).ok()).unwrap_or_else(|| panic!("{path} is not embedded"))
}
