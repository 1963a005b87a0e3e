//! A chat model's own template, which sets a question out as the conversations that it was trained on.

use minijinja::{Environment, ErrorKind};
use serde_json::{Map, Value, json};

use crate::error::{Error, Result};

/// A template is a program, and one that loops for ever is stopped after this many steps.
const MOST_STEPS: u64 = 1_000_000;

#[derive(Clone, Debug)]
pub(crate) struct Template {
    pub jinja: String,
    /// `bos_token` and its like.
    pub special_tokens: Map<String, Value>,
}

impl Template {
    /// The user's turn, and the start of the model's.
    pub fn prompt(&self, question: &str) -> Result<String> {
        let mut environment = Environment::new();
        // As transformers sets them.
        environment.set_trim_blocks(true);
        environment.set_lstrip_blocks(true);
        environment.set_fuel(Some(MOST_STEPS));
        environment.add_function("raise_exception", |message: String| {
            Err::<String, _>(minijinja::Error::new(ErrorKind::InvalidOperation, message))
        });
        let mut values = self.special_tokens.clone();
        values.insert("messages".into(), json!([{"role": "user", "content": question}]));
        values.insert("add_generation_prompt".into(), true.into());
        let prompt = environment.render_str(&self.jinja, values);
        prompt.map_err(|cause| Error::Setting(format!("the model's chat_template cannot be applied: {cause}")))
    }
}
