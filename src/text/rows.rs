//! What a pretrained model is taught from: texts with labels, and conversations.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::engine::shuffled;

/// A text, and the label that it should get.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Labelled {
    /// The text.
    pub text: String,
    /// Its label.
    pub label: String,
}

/// One turn of a conversation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    /// `system`, `user` or `assistant`.
    pub role: String,
    /// What is said.
    pub content: String,
}

/// Turns, in order. A model learns the assistant's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversation(pub Vec<Message>);

impl Message {
    /// A turn.
    pub fn new(role: &str, content: &str) -> Self {
        Self { role: role.into(), content: content.into() }
    }
}

impl Labelled {
    /// A row.
    pub fn new(text: &str, label: &str) -> Self {
        Self { text: text.into(), label: label.into() }
    }

    /// Rows to learn from, and a tenth of each label's to hold out; at most about 500.
    pub fn split(rows: &[Self]) -> [Vec<Self>; 2] {
        split(rows, |row| (&row.label, &row.text), |texts| (texts + 5) / 10.max(rows.len() / 500))
    }
}

impl Conversation {
    /// One question and its answer.
    pub fn new(question: &str, answer: &str) -> Self {
        Self(vec![Message::new("user", question), Message::new("assistant", answer)])
    }

    /// The longest thing that the user says.
    pub fn question(&self) -> &str {
        let said = self.0.iter().filter(|turn| turn.role == "user").map(|turn| turn.content.as_str());
        said.max_by_key(|text| text.len()).unwrap_or_default()
    }

    /// Those to learn from, and a twentieth to hold out; at most 50. Of under 60 questions, every one is needed.
    pub fn split(rows: &[Self]) -> [Vec<Self>; 2] {
        split(rows, |row| ("", row.question()), |texts| if texts < 60 { 0 } else { (texts / 20).min(50) })
    }
}

/// `key` gives a row's kind and its text. All rows with one text land on one side.
fn split<T: Clone>(rows: &[T], key: fn(&T) -> (&str, &str), quota: impl Fn(usize) -> usize) -> [Vec<T>; 2] {
    let (mut kinds, mut seen) = (BTreeMap::<_, Vec<_>>::new(), HashSet::new());
    for (kind, text) in shuffled(rows.iter().map(key), 0).into_iter().filter(|&(_, text)| seen.insert(text)) {
        kinds.entry(kind).or_default().push(text);
    }
    let held_out: HashSet<&str> = kinds.values().flat_map(|texts| &texts[..quota(texts.len())]).copied().collect();
    rows.iter().cloned().partition(|row| !held_out.contains(key(row).1)).into()
}
