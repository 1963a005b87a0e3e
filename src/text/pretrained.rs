//! The tokenizer of a pretrained model, through the `tokenizers` crate.

use std::collections::BTreeMap;

use super::byte_pairs::label;
use super::encoded::{Encoded, Tokens};
use crate::error::{Error, Result};

#[derive(Debug)]
pub(crate) struct Pretrained {
    pub(crate) inner: tokenizers::Tokenizer,
    /// Its special tokens by name, such as `eos_token`.
    #[cfg_attr(not(feature = "language-models"), expect(dead_code))]
    pub(crate) roles: BTreeMap<String, String>,
    pub(crate) start: usize,
    pub(crate) end: usize,
    /// Whether decoding drops the space before a full stop and its like.
    pub(crate) tidies: bool,
}

/// GPT-2's files spell each byte as one visible character: itself if it is one, or else the next from U+0100 on.
pub(crate) fn spelling_of_bytes() -> Vec<char> {
    let mut stand_ins = '\u{100}'..;
    let is_visible = |byte| matches!(byte, 0x21..=0x7e | 0xa1..=0xac | 0xae..=0xff);
    (0..=u8::MAX).filter_map(|byte| if is_visible(byte) { Some(byte.into()) } else { stand_ins.next() }).collect()
}

impl Pretrained {
    fn is_byte_level(&self) -> bool {
        matches!(self.inner.get_decoder(), Some(tokenizers::DecoderWrapper::ByteLevel(_)))
    }

    /// `framed` adds the tokens that the model expects around a text, such as BERT's `[CLS]` and `[SEP]`.
    pub(crate) fn encode_framed(&self, text: &str, framed: bool) -> Result<Encoded> {
        let encoding = self.inner.encode(text, framed);
        let encoding = encoding.map_err(|cause| Error::Setting(format!("the text cannot be tokenized: {cause}")))?;
        let unknown = ["[UNK]", "<unk>"].map(|token| self.inner.token_to_id(token));
        let mut encoded = Encoded::default();
        for (&id, &(from, to)) in encoding.get_ids().iter().zip(encoding.get_offsets()) {
            if unknown.contains(&Some(id)) {
                encoded.note_unknown(text.get(from..to).unwrap_or("[UNK]").trim());
            }
            encoded.ids.push(id as usize);
        }
        if self.is_byte_level() {
            // A byte that has no token is dropped without a trace.
            let spelling = spelling_of_bytes();
            let is_lost = |byte: u8| self.inner.token_to_id(&spelling[usize::from(byte)].to_string()).is_none();
            let characters = text.chars().map(String::from).filter(|character| character.bytes().any(is_lost));
            characters.for_each(|character| encoded.note_unknown(&label(character.as_bytes())));
        }
        Ok(encoded)
    }
}

impl Tokens for Pretrained {
    fn encode(&self, text: &str) -> Result<Encoded> {
        self.encode_framed(text, true)
    }

    fn size(&self) -> usize {
        self.inner.get_vocab_size(true)
    }

    fn ends(&self) -> (usize, usize) {
        (self.start, self.end)
    }

    fn decode(&self, ids: &[usize]) -> String {
        let ids: Vec<u32> = ids.iter().filter_map(|&id| u32::try_from(id).ok()).collect();
        let text = self.inner.decode(&ids, true).unwrap_or_default();
        let glued = [".", "?", "!", ",", "' ", "n't", "'m", "'s", "'ve", "'re"].into_iter().filter(|_| self.tidies);
        glued.fold(text, |text, ending| text.replace(&format!(" {ending}"), ending.trim_end()))
    }

    fn shown(&self, id: usize) -> Option<String> {
        self.inner.id_to_token(u32::try_from(id).ok()?)
    }

    /// `␣cat` for `Ġcat`, and `中` for `ä¸Ń`.
    fn label(&self, token: String) -> String {
        let spelling = spelling_of_bytes();
        let byte = |c: char| u8::try_from(spelling.iter().position(|&spelt| spelt == c)?).ok();
        let bytes: Option<Vec<u8>> = token.chars().map(byte).collect();
        bytes.filter(|_| self.is_byte_level()).map_or(token, |bytes| label(&bytes))
    }
}
