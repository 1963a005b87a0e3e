//! What a user can say about a corpus file.

/// Settles what a corpus file leaves in doubt. By default all is judged from the file.
///
/// The command line's `--columns`, `--encoding`, `--header` and `--no-header`, which messages name, are these.
///
/// ```no_run
/// use transformer_steps::text::{Corpus, Reading};
/// let corpus = Corpus::read_with("pairs.csv", &Reading::default().columns("Chinese", "2").encoding("big5"))?;
/// # Ok::<(), transformer_steps::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    pub(super) columns: Option<[String; 2]>,
    pub(super) encoding: Option<String>,
    pub(super) header: Option<bool>,
}

impl Reading {
    /// The source's column and the target's, each by its number from 1 or by its heading. In JSON a heading is a
    /// field's name, and in TMX a language.
    #[must_use]
    pub fn columns(self, source: &str, target: &str) -> Self {
        Self { columns: Some([source.into(), target.into()]), ..self }
    }

    /// The encoding, by a name such as `gb18030`, `big5` or `utf-16le`. A byte-order mark overrules it.
    #[must_use]
    pub fn encoding(self, name: &str) -> Self {
        Self { encoding: Some(name.into()), ..self }
    }

    /// Whether a table, or each of two parallel files, begins with a header.
    #[must_use]
    pub fn header(self, has_one: bool) -> Self {
        Self { header: Some(has_one), ..self }
    }
}
