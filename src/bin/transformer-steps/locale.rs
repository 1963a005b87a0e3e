//! The Chinese of this program's messages.

pub use transformer_steps::_translated as t;
use transformer_steps::internal::Catalogue;
pub use transformer_steps::internal::Language;

pub static CATALOGUE: Catalogue = Catalogue::new(&[
    include_str!("../../../locales/zh/messages/lab.po"),
    include_str!("../../../locales/zh/messages/classroom.po"),
    include_str!("../../../locales/zh/messages/assignments.po"),
]);
