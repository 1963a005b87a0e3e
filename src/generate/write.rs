//! Writing: read the text so far, draw a token, and go round again.

use std::ops::ControlFlow;

use ndarray::s;

use super::inspection::{Inspection, check_length, check_tokens};
use super::stream::Stream;
use super::template::{NO_TEMPLATE, Template};
use super::{Sampling, Source};
use crate::engine::check;
use crate::error::{Error, Result};
use crate::limits::{MAX_WRITTEN_TOKENS, from_one_to};
use crate::models::Gpt;
use crate::parts::{AttentionKind, Head, Mask, Pass};
use crate::text::byte_pairs::vocabulary::Vocabulary;
use crate::text::pretrained::Pretrained;
use crate::text::{Encoded, Message, Tokenizer};

/// A [`Gpt`] and its tokenizer. Train one with [`Trainer::language_model`](crate::train::Trainer::language_model), or
/// [`load`](Self::load) one.
///
/// ```no_run
/// # use transformer_steps::{generate::*, prelude::*};
/// let gpt2 = Writer::load("openai-community/gpt2")?;
/// let writing = Writing::at_most(20).sampling(Sampling::at_temperature(0.8).seed(1));
/// println!("{}", gpt2.write("Once upon a time", &writing)?.text);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Writer {
    /// The model.
    pub model: Gpt,
    /// Its tokenizer.
    pub tokenizer: Tokenizer,
    /// Ids that end the text.
    pub(crate) ends: Vec<usize>,
    /// What an empty prompt stands for.
    pub(crate) start: Option<usize>,
    pub(crate) template: Option<Template>,
    /// Whether a prompt is a question, and goes into the template.
    pub(crate) answers: bool,
    pub(crate) name: Option<String>,
    pub(crate) source: Source,
}

/// The tokens that a model has read, and a pass that has their keys and values.
#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    read: Vec<usize>,
    pass: Pass,
}

/// A vocabulary that was learned here has no end token, so the control byte "end of text" ends an answer.
const END_OF_TEXT: u8 = 3;

/// How much to write, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct Writing {
    /// The most tokens to write, an end token counted.
    pub max_tokens: usize,
    /// How each is chosen.
    pub sampling: Sampling,
    /// Keep earlier tokens' keys and values. A model without the causal mask never does.
    pub cache: bool,
    /// Heads to switch off.
    pub heads_off: Vec<Head>,
}

impl Writing {
    /// This many tokens at most: greedily, with the cache and every head on.
    pub fn at_most(max_tokens: usize) -> Self {
        Self { max_tokens, sampling: Sampling::greedy(), cache: true, heads_off: Vec::new() }
    }

    /// Chooses the tokens in this way.
    #[must_use]
    pub fn sampling(self, sampling: Sampling) -> Self {
        Self { sampling, ..self }
    }

    /// Switches these heads off.
    #[must_use]
    pub fn without_heads(self, heads: &[Head]) -> Self {
        Self { heads_off: heads.to_vec(), ..self }
    }
}

/// What a [`Writer`] wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Written {
    /// The new text, without the prompt.
    pub text: String,
    /// Its token ids, the end token among them if it was reached.
    pub ids: Vec<usize>,
    /// The prompt's ids, and its characters that the model does not know.
    pub prompt: Encoded,
    /// Why it stopped.
    pub stop: Stop,
}

/// Why a [`Writer`] stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// It wrote its end token.
    End,
    /// It wrote as many tokens as it was allowed.
    MaxTokens,
    /// A pretrained model's context is full. One that was trained here goes on, from the later half of its context.
    ContextFull,
    /// The caller of [`Writer::stream`] said so.
    Asked,
}

impl Writer {
    pub(crate) fn new(model: Gpt, tokenizer: Tokenizer) -> Self {
        Self {
            start: Some(tokenizer.start()),
            model,
            tokenizer,
            ends: Vec::new(),
            template: None,
            answers: false,
            name: None,
            source: Source::default(),
        }
    }

    pub(crate) fn set_template(&mut self, jinja: &str) {
        let (roles, end) = match self.tokenizer.kind::<Pretrained>() {
            Some(tokenizer) => (tokenizer.roles.clone(), tokenizer.end),
            None => ([("eos_token".into(), char::from(END_OF_TEXT).into())].into(), END_OF_TEXT.into()),
        };
        self.template = Some(Template::new(jinja, roles));
        if self.ends.is_empty() && self.source.is_tuned {
            self.ends.push(end);
        }
    }

    /// Whether it has a chat template, which [`load_chat`](Self::load_chat) uses.
    pub fn can_chat(&self) -> bool {
        self.template.is_some()
    }

    /// The tokens that steer the model, such as `<|im_end|>`, which this text spells out.
    pub fn special_tokens_in(&self, text: &str) -> Vec<String> {
        let added = self.tokenizer.kind::<Pretrained>().map(|pretrained| pretrained.inner.get_added_tokens_decoder());
        let special = added.into_iter().flatten().filter(|(_, token)| token.special && text.contains(&token.content));
        std::collections::BTreeSet::from_iter(special.map(|(_, token)| token.content)).into_iter().collect()
    }

    /// Goes on from `prompt`; or answers it, if the model came from [`load_chat`](Self::load_chat). An empty prompt is
    /// the start token. Of a prompt that is longer than its context, a model that was trained here reads the end.
    pub fn write(&self, prompt: &str, writing: &Writing) -> Result<Written> {
        self.stream(prompt, writing, |_| ControlFlow::Continue(()))
    }

    /// Like [`write`](Self::write), and calls `show` after each token with the new text, which is empty while a
    /// character is unfinished.
    pub fn stream(
        &self,
        prompt: &str,
        writing: &Writing,
        show: impl FnMut(&str) -> ControlFlow<()>,
    ) -> Result<Written> {
        let slides = self.tokenizer.kind::<Vocabulary>().is_some();
        let prompt = if slides { self.encode_any_length(prompt)? } else { self.encode(prompt)? };
        Ok(self.go_on(prompt, writing, &mut Memory::default(), show)?.0)
    }

    /// Also says how many of the prompt's tokens were in the cache.
    pub(super) fn go_on(
        &self,
        prompt: Encoded,
        writing: &Writing,
        Memory { read, pass }: &mut Memory,
        mut show: impl FnMut(&str) -> ControlFlow<()>,
    ) -> Result<(Written, usize)> {
        from_one_to("the most tokens to write", writing.max_tokens, MAX_WRITTEN_TOKENS)?;
        let (context, slides) = (self.model.config().context, self.tokenizer.kind::<Vocabulary>().is_some());
        let before = std::mem::replace(read, prompt.ids[prompt.ids.len().saturating_sub(context)..].to_vec());
        pass.rewind(before.iter().zip(&read[..read.len() - 1]).take_while(|(old, new)| old == new).count());
        if pass.decoded() == 0 || !writing.cache || pass.heads_off() != writing.heads_off {
            *pass = self.fresh_pass(writing);
        }
        let cached = pass.decoded();
        let (mut ids, mut text, mut stream) = (Vec::new(), String::new(), Stream::after(&prompt.ids, &self.tokenizer));
        let stop = loop {
            let mut logits = self.next_logits(read, pass)?;
            self.tokenizer.rule_out(&mut logits, &ids);
            let id = writing.sampling.draw(&logits, ids.len())?;
            read.push(id);
            ids.push(id);
            let stop = match () {
                () if self.ends.contains(&id) => Some(Stop::End),
                () if ids.len() == writing.max_tokens => Some(Stop::MaxTokens),
                () if read.len() > context && !slides => Some(Stop::ContextFull),
                () => None,
            };
            let new = if slides && stop == Some(Stop::End) { String::new() } else { stream.push(id) };
            let new = if stop.is_some() { new + &self.tokenizer.whole_characters(stream.rest()) } else { new };
            text += &new;
            if let Some(stop) = stop.or(show(&new).is_break().then_some(Stop::Asked)) {
                break stop;
            }
            if read.len() > context {
                // The kept tokens move to other positions, so their keys and values are made again.
                (*read, *pass) = (read.split_off(read.len() - context.div_ceil(2)), self.fresh_pass(writing));
            }
        };
        Ok((Written { text, ids, prompt, stop }, cached))
    }

    fn fresh_pass(&self, writing: &Writing) -> Pass {
        let mut pass = Pass::new().without_heads(&writing.heads_off).without_working();
        // Without the mask a new token changes the earlier ones' keys, so nothing can be kept.
        if writing.cache && self.model.stack.blocks.iter().all(|block| block.self_attention.mask == Mask::Causal) {
            pass.start_cache();
        }
        pass
    }

    /// The model is given only the tokens that its cache lacks.
    fn next_logits(&self, ids: &[usize], pass: &mut Pass) -> Result<Vec<f32>> {
        let new = &ids[pass.decoded()..];
        let s = self.model.read(new, pass)?.s;
        pass.advance(new.len());
        let logits = self.model.output.forward(&self.model.embedding, &s.slice(s![.., -1..]))?;
        check::finite("writing", "the matrix of logits", &logits)?;
        Ok(logits.into_raw_vec_and_offset().0)
    }

    /// The ids that the model reads for this prompt, inside the chat template if there is one.
    pub fn encode(&self, prompt: &str) -> Result<Encoded> {
        let encoded = self.encode_any_length(prompt)?;
        check_tokens("the prompt", &encoded.ids, self.model.config()).map(|()| encoded)
    }

    fn encode_any_length(&self, prompt: &str) -> Result<Encoded> {
        check_length("the prompt", prompt)?;
        let mut encoded = match self.answers {
            true => self.encode_turns(&[Message::new("user", prompt)], true)?,
            false => self.tokenizer.0.encode(prompt)?,
        };
        if encoded.ids.is_empty() {
            let problem = "the prompt is empty, and this model has no start token; give it a text to go on from";
            encoded.ids.push(self.start.ok_or_else(|| Error::Setting(problem.into()))?);
        }
        Ok(encoded)
    }

    /// A conversation in the template, which writes any special tokens itself.
    pub(crate) fn encode_turns(&self, messages: &[Message], is_open: bool) -> Result<Encoded> {
        let template = self.template.as_ref().ok_or_else(|| Error::Setting(NO_TEMPLATE.into()))?;
        let text = template.render(messages, is_open)?;
        let pretrained = self.tokenizer.kind::<Pretrained>();
        pretrained.map_or_else(|| self.tokenizer.0.encode(&text), |tokenizer| tokenizer.encode_framed(&text, false))
    }

    /// Reads `text`, and keeps every head's weights and the likeliest tokens after each token.
    pub fn inspect(&self, text: &str) -> Result<Inspection> {
        self.inspect_with(text, &Writing::at_most(0))
    }

    /// The same for `text` and what the model writes after it, which may be 0 tokens.
    pub fn inspect_with(&self, text: &str, writing: &Writing) -> Result<Inspection> {
        let mut encoded = self.encode(text)?;
        Inspection::check_size(encoded.ids.len().saturating_add(writing.max_tokens))?;
        let written = (writing.max_tokens > 0).then(|| self.write(text, writing)).transpose()?;
        encoded.ids.extend(written.iter().flat_map(|written| &written.ids[..written.ids.len() - 1]));
        check_tokens("the text and what was written after it", &encoded.ids, self.model.config())?;
        let working = self.model.forward_with(&encoded.ids, &mut Pass::new().without_heads(&writing.heads_off))?;
        let (p, kind) = (working.probabilities()?, AttentionKind::Decoder);
        Ok(Inspection {
            model_name: self.name.clone(),
            output: written.map(|written| written.text),
            heads_off: writing.heads_off.clone(),
            ..Inspection::new(kind, text, encoded, &self.tokenizer, working.blocks, &p)
        })
    }
}
