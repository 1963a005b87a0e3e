//! The files that the binary carries, so that it works away from the repository. `build.rs` lists them.

/// Each file's path in the repository, and its content.
pub static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));
