//! Grading a class: from a platform's export and roster, to marks that the platform imports.

mod copies;
pub mod dates;
pub mod entries;
pub mod export;
pub mod gradebook;
pub mod import;
mod label;
mod owner;
pub mod roster;
mod spreadsheet;
mod words;
