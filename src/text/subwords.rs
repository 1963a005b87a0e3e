//! T5's own tokenizer, through the `tokenizers` crate.

use std::path::Path;

use super::Encoded;
use crate::error::{Error, Result};

#[derive(Debug)]
pub(crate) struct Subwords {
    inner: tokenizers::Tokenizer,
    pub(super) start: usize,
    pub(super) end: usize,
}

/// A `tokenizer.json`.
pub(crate) fn read_tokenizer(path: &Path) -> Result<tokenizers::Tokenizer> {
    let damaged = |cause| Error::file(path, format!("not a whole tokenizer ({cause}); delete it and fetch it again"));
    let mut inner =
        tokenizers::Tokenizer::from_bytes(std::fs::read(path).map_err(Error::io(path))?).map_err(damaged)?;
    // A file may ask for these, and either would change the text in silence.
    inner.with_padding(None).with_truncation(None).map_err(damaged)?;
    Ok(inner)
}

impl Subwords {
    pub(crate) fn read(path: &Path, start: usize, end: usize) -> Result<Self> {
        Ok(Self { inner: read_tokenizer(path)?, start, end })
    }

    pub(super) fn encode(&self, text: &str) -> Result<Encoded> {
        // transformers splits at spaces first, so runs of them and spaces at the ends count for nothing.
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let encoding = self.inner.encode(text.as_str(), true);
        let encoding = encoding.map_err(|cause| Error::Setting(format!("the text cannot be tokenized: {cause}")))?;
        let unknown = self.inner.token_to_id("<unk>");
        let mut encoded = Encoded::default();
        for (&id, &(from, to)) in encoding.get_ids().iter().zip(encoding.get_offsets()) {
            if Some(id) == unknown {
                encoded.note_unknown(text.get(from..to).unwrap_or("<unk>").trim());
            }
            encoded.ids.push(id as usize);
        }
        Ok(encoded)
    }

    pub(super) fn decode(&self, ids: &[usize]) -> String {
        let ids: Vec<u32> = ids.iter().filter_map(|&id| u32::try_from(id).ok()).collect();
        let text = self.inner.decode(&ids, true).unwrap_or_default();
        // The tidying that transformers applies to T5's output.
        let glued = [".", "?", "!", ",", "' ", "n't", "'m", "'s", "'ve", "'re"];
        glued.iter().fold(text, |text, ending| text.replace(&format!(" {ending}"), ending.trim_end()))
    }

    pub(super) fn token(&self, id: usize) -> Option<String> {
        self.inner.id_to_token(u32::try_from(id).ok()?)
    }

    pub(crate) fn size(&self) -> usize {
        self.inner.get_vocab_size(true)
    }
}
