//! This crate's side of the benchmarks that have no command. `benches/compare.py` runs it.
//!
//! `cargo bench --bench work -- forward TOKENS | t5 SENTENCES_FILE BEAM | long`

use std::error::Error;
use std::time::Instant;

use serde_json::json;
use transformer_steps::prelude::*;
use transformer_steps::with_threads;

type Outcome = Result<serde_json::Value, Box<dyn Error + Send + Sync>>;

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let result = with_threads(2, || match arguments[..] {
        ["forward", tokens] => forward(tokens.parse()?),
        ["t5", sentences, beam] => t5(sentences, beam.parse()?),
        ["long"] => long(),
        _ => Ok(json!("run benches/compare.py")),
    })??;
    println!("{result}");
    Ok(())
}

/// The median of seven runs, after one that is not timed.
fn median_milliseconds<T>(mut work: impl FnMut() -> transformer_steps::Result<T>) -> transformer_steps::Result<f64> {
    let mut times = Vec::new();
    for _ in 0..8 {
        let started = Instant::now();
        drop(work()?);
        times.push(started.elapsed().as_secs_f64() * 1e3);
    }
    times[1..].sort_by(f64::total_cmp);
    Ok(times[4])
}

fn forward(tokens: usize) -> Outcome {
    let (encoder, decoder) = (Encoder::seeded(&Config::paper(), 0)?, Decoder::seeded(&Config::paper(), 1)?);
    let (x, x_prime) = (random_matrix(512, tokens, 2)?, random_matrix(512, tokens, 3)?);
    let milliseconds = median_milliseconds(|| {
        let encoded = encoder.forward(&x)?;
        Ok((decoder.forward(&encoded.u, &x_prime)?, encoded))
    })?;
    Ok(json!({ "milliseconds": milliseconds }))
}

fn t5(sentences: &str, beam: usize) -> Outcome {
    let t5 = Translator::load("google-t5/t5-small")?;
    let lines = std::fs::read_to_string(sentences)?;
    let prompts: Vec<String> =
        lines.lines().map(|line| format!("translate English to German: {}", line.trim())).collect();
    let mut decoding = Decoding::beam(beam);
    (decoding.batch, decoding.max_tokens) = (1, Some(128));
    t5.translate_with(&prompts[0], &decoding)?;
    let started = Instant::now();
    let tokens: usize = t5.translate_all(&prompts, &decoding)?.iter().map(|translation| translation.ids.len()).sum();
    Ok(json!({ "tokens": tokens, "tokens_per_second": tokens as f64 / started.elapsed().as_secs_f64() }))
}

/// What a token costs near the start of a long output, and near the 200th.
fn long() -> Outcome {
    let t5 = Translator::load("google-t5/t5-small")?;
    let prompt = "translate English to German: the old man reads a book";
    // t5-small ends sooner unless it cannot see what it wrote. A head that is off is still worked out in full.
    let blind = t5.model.heads(AttentionKind::Decoder);
    let mut times = Vec::new();
    for tokens in [1, 21, 190, 210] {
        let mut decoding = Decoding::greedy().without_heads(&blind);
        decoding.max_tokens = Some(tokens);
        if !t5.translate_with(prompt, &decoding)?.cut_short {
            return Err(format!("the output ended before token {tokens}").into());
        }
        times.push(median_milliseconds(|| t5.translate_with(prompt, &decoding))?);
    }
    Ok(json!({ "early": (times[1] - times[0]) / 20.0, "late": (times[3] - times[2]) / 20.0 }))
}
