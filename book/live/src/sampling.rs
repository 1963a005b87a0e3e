//! Lesson 19: GPT-2's stored logits, under a temperature, top-k and top-p.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use transformer_steps::generate::Sampling;

use crate::files::Files;
use crate::locale::t;

#[derive(Deserialize)]
pub struct Question {
    prompt: usize,
    temperature: f32,
    top_k: Option<usize>,
    top_p: f32,
}

/// An entry of `data/gpt2.json`. Its file of logits is sorted, so `tokens` names the first few.
#[derive(Deserialize)]
struct Stored {
    prompt: String,
    tokens: Vec<String>,
}

pub fn answer(question: &Question, files: &mut Files) -> Result<Value> {
    let all: Vec<Stored> = serde_json::from_slice(files.read("data/gpt2.json")?)?;
    let tokens = &all.get(question.prompt).context(t!("There is no such prompt."))?.tokens;
    let (numbers, _) = files.read(&format!("data/gpt2-{}.f32", question.prompt))?.as_chunks();
    let logits: Vec<f32> = numbers.iter().copied().map(f32::from_le_bytes).collect();

    let mut sampling = Sampling::at_temperature(question.temperature);
    (sampling.top_k, sampling.top_p) = (question.top_k, Some(question.top_p).filter(|&p| p < 1.0));
    let p = sampling.probabilities(&logits)?;
    // A probability can be too small for an f32, and is still above 0. Top-p stops long before those.
    let kept = match sampling.top_p {
        None if question.temperature > 0.0 => question.top_k.unwrap_or(p.len()).min(p.len()),
        _ => p.iter().filter(|&&p| p > 0.0).count(),
    };
    Ok(json!({
        "notes": [], "prompts": all.iter().map(|stored| &stored.prompt).collect::<Vec<_>>(),
        "likeliest": tokens.iter().zip(&p).collect::<Vec<_>>(),
        "kept": kept, "vocabulary": p.len(),
    }))
}
