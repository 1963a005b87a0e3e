//! The Chinese of this program's messages.

use transformer_steps::locale::Catalogue;
pub use transformer_steps::locale::{Language, t};

pub static CATALOGUE: Catalogue = Catalogue::new(&[
    include_str!("../locales/zh/messages/lab.po"),
    include_str!("../locales/zh/messages/classroom.po"),
    include_str!("../locales/zh/messages/assignments.po"),
]);
