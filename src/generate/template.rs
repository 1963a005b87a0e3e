//! A chat model's own template, which sets a question out as the conversations that it was trained on. It runs in
//! surroundings like those that transformers gives it.

use std::collections::BTreeMap;

use minijinja::value::{Kwargs, ValueKind};
use minijinja::{Environment, ErrorKind, State, Value, context};
use minijinja_contrib::pycompat;

use crate::error::{Error, Result};
use crate::text::Message;

/// A template is a program, and one that loops for ever is stopped after this many steps.
const MOST_STEPS: u64 = 1_000_000;

pub(crate) const NO_TEMPLATE: &str =
    "it has no chat template, so it only goes on with a text; `train --chat --from` teaches it to answer";

/// For a model that has none of its own.
pub(crate) const PLAIN: &str = "{% for turn in messages %}{{ turn.role | capitalize ~ ':\\n' ~ turn.content }}\
    {{ eos_token if turn.role == 'assistant' else '' }}{{ '\\n' }}{% endfor %}\
    {% if add_generation_prompt %}{{ 'Assistant:\\n' }}{% endif %}";

type Outcome<T> = std::result::Result<T, minijinja::Error>;

#[derive(Clone, Debug)]
pub(crate) struct Template {
    pub jinja: String,
    /// `bos_token` and its like.
    special_tokens: BTreeMap<String, String>,
}

impl Template {
    pub fn new(jinja: &str, special_tokens: BTreeMap<String, String>) -> Self {
        // `generation` only marks the model's turns for training, so a plain scope can stand for it.
        let tags = jinja.split("{%").map(|part| match part.split_once("%}") {
            Some((tag, _)) if ["generation", "endgeneration"].contains(&tag.trim_matches([' ', '-', '+'])) => {
                part.replacen("generation", "with", 1)
            }
            _ => part.to_owned(),
        });
        Self { jinja: Vec::from_iter(tags).join("{%").replace("\r\n", "\n").replace('\r', "\n"), special_tokens }
    }

    /// These turns; and if `is_open`, the start of the model's.
    pub fn render(&self, messages: &[Message], is_open: bool) -> Result<String> {
        let mut environment = Environment::new();
        environment.set_trim_blocks(true);
        environment.set_lstrip_blocks(true);
        environment.set_fuel(Some(MOST_STEPS));
        environment.set_unknown_method_callback(python_method);
        environment.set_formatter(|out, _, value| Ok(out.write_str(&as_text(value)?)?));
        environment.add_filter("string", as_text);
        environment.add_filter("tojson", to_json);
        // minijinja's own differ from Jinja's.
        ["indent", "escape", "e", "pprint", "round"].into_iter().for_each(|filter| environment.remove_filter(filter));
        for test in ["iterable", "sequence"] {
            environment.add_test(test, |value: &Value| {
                !matches!(value.kind(), ValueKind::None | ValueKind::Bool | ValueKind::Number)
            });
        }
        environment.add_function("raise_exception", refuse::<String>);
        // Were it undefined, a template would put another date into the prompt in silence.
        environment.add_function("strftime_now", |_: String| refuse::<String>("strftime_now is not supported".into()));
        let values = context! {
            messages => Value::from_serialize(messages),
            add_generation_prompt => is_open,
            tools => (),
            documents => (),
            ..Value::from_serialize(&self.special_tokens)
        };
        let prompt = environment.render_str(&self.jinja, values);
        prompt.map_err(|cause| Error::Setting(format!("the model's chat_template cannot be applied: {cause}")))
    }
}

fn refuse<T>(why: String) -> Outcome<T> {
    Err(minijinja::Error::new(ErrorKind::InvalidOperation, why))
}

/// Python spells a list or a dictionary otherwise.
fn as_text(value: &Value) -> Outcome<String> {
    match value.kind() {
        ValueKind::Seq | ValueKind::Map | ValueKind::Iterable => {
            refuse("it prints a list or a dictionary without tojson".into())
        }
        _ => Ok(value.to_string()),
    }
}

/// minijinja-contrib's methods, but for those whose results are not Python's.
fn python_method(state: &State, value: &Value, method: &str, arguments: &[Value]) -> Outcome<Value> {
    let theirs = || pycompat::unknown_method_callback(state, value, method, arguments);
    let Some(text) = value.as_str() else { return theirs() };
    match method {
        "find" | "rfind" => {
            theirs().map(|byte| byte.as_usize().map_or(byte, |byte| text[..byte].chars().count().into()))
        }
        "title" => {
            let words = text.split_inclusive(|c: char| !c.is_lowercase() && !c.is_uppercase());
            Ok(words.map(|word| crate::text::pieces::capitalised(&word.to_lowercase())).collect::<String>().into())
        }
        "islower" | "isupper" => Err(ErrorKind::UnknownMethod.into()),
        "count" if arguments == [Value::from("")] => Ok((text.chars().count() + 1).into()),
        "isspace" | "isdigit" | "isnumeric" | "isalnum" | "isalpha" if text.is_empty() => Ok(false.into()),
        _ => theirs(),
    }
}

/// As Python's `json.dumps` writes it.
fn to_json(value: Value, options: Kwargs) -> Outcome<String> {
    let indent: Option<usize> = options.get("indent")?;
    if options.get::<Option<bool>>("ensure_ascii")? == Some(true) || indent > Some(16) {
        return refuse("tojson is supported without ensure_ascii, and with an indent of up to 16".into());
    }
    options.assert_all_used().and_then(|()| written(&value, indent))
}

fn written(value: &Value, indent: Option<usize>) -> Outcome<String> {
    let entry = |key: Value| {
        Ok(format!("{}: {}", written(&key.to_string().into(), None)?, written(&value.get_item(&key)?, indent)?))
    };
    let (items, [open, close]): (Vec<String>, _) = match value.kind() {
        ValueKind::Map => (value.try_iter()?.map(entry).collect::<Outcome<_>>()?, ['{', '}']),
        ValueKind::Seq => (value.try_iter()?.map(|item| written(&item, indent)).collect::<Outcome<_>>()?, ['[', ']']),
        _ => return serde_json::to_string(value).or_else(|cause| refuse(cause.to_string())),
    };
    Ok(match indent.filter(|_| !items.is_empty()) {
        Some(indent) => {
            let inside = format!("\n{}", items.join(",\n")).replace('\n', &format!("\n{}", " ".repeat(indent)));
            format!("{open}{inside}\n{close}")
        }
        None => format!("{open}{}{close}", items.join(", ")),
    })
}
